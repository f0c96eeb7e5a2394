"""The drugs of each post, each once, and which of their mentions are the author's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...data import Posts, as_text_array
from ...data.formats.arrays import number_array, numbers_of, string_array
from ...drugs import Drug, DrugFinder
from ...model.marking_drug_use import Span
from ...runtime.passages import Marks
from ...runtime.threads import map_blocks

# What best shows that a post is about a drug, best first
_OWN_WORDS, _TOPIC, _QUOTED = range(3)
_BYTES_WORTH_A_SEARCH = 550_000


class PostDrugs(NamedTuple):
    """The posts that have a wanted drug. Each array has an item for each post and wanted drug."""

    posts: Posts
    own_words: list[str]  # Each post's text, with blanks for what is someone else's
    marks: Marks  # Of every drug, wanted or not, so that a filter changes no row
    which: np.ndarray  # The post
    numbers: np.ndarray  # The drug's number in `marks`
    is_quoted: np.ndarray  # Whether it is only in someone else's words
    columns: dict[str, pa.Array]


def post_drugs(posts: Posts, finder: DrugFinder, threads: int | None) -> PostDrugs:
    found = _found(posts, finder, threads)
    rows, starts, ends = (numbers_of(found[name]) for name in ("row", "start", "end"))
    names = found["drug"].dictionary_encode()
    is_wanted = np.array([finder.is_wanted(Drug(d)) for d in names.dictionary.to_pylist()], bool)
    codes = numbers_of(names.indices)
    chosen = np.unique(rows[is_wanted[codes]])
    kept = np.flatnonzero(np.isin(rows, chosen))
    kept = kept[np.lexsort([ends[kept], rows[kept]])]
    which, starts, ends, codes = (
        chosen.searchsorted(rows[kept]),
        starts[kept],
        ends[kept],
        codes[kept],
    )

    some = posts.take(chosen)
    own_words, evidence = some.text.to_pylist(), np.where(ends == 0, _TOPIC, _OWN_WORDS)
    for post, spans in enumerate(some.quoted):
        if spans:
            own_words[post] = _blanked(own_words[post], spans)
            inside = slice(*which.searchsorted([post, post + 1]))
            # A mention that is even partly in a quotation has lost letters to the blanks.
            firsts, lasts = np.array(spans).T
            is_quoted = firsts.searchsorted(ends[inside]) > lasts.searchsorted(
                starts[inside], "right"
            )
            evidence[inside][is_quoted | own_words[post].isspace()] = _QUOTED

    # Drugs are numbered in the order of the mentions that stand for them.
    _, groups = np.unique(which * len(is_wanted) + codes, return_inverse=True)
    best = _first_of_each(groups, evidence)
    drugs, best = best.argsort().argsort()[groups], np.sort(best)
    has_no_brand = numbers_of(found["brand"].is_null().cast(pa.int8()))[kept]
    branded = _first_of_each(drugs, evidence, has_no_brand, evidence == _QUOTED)
    is_mark = evidence == _OWN_WORDS
    is_mark[best[evidence[best] == _TOPIC]] = True
    marks = Marks(which[is_mark], starts[is_mark], ends[is_mark], drugs[is_mark])

    numbers = np.flatnonzero(is_wanted[codes[best]])
    best, branded = best[numbers], branded[numbers]
    columns = {
        n: found[n].take(number_array(kept[best])) for n in ("mention", "drug", "drug_class")
    }
    columns["brand"] = found["brand"].take(number_array(kept[branded]))
    columns["start"] = number_array(starts[best], ends[best] > 0)
    columns["end"] = number_array(ends[best], ends[best] > 0)
    return PostDrugs(
        some, own_words, marks, which[best], numbers, evidence[best] == _QUOTED, columns
    )


def _found(posts: Posts, finder: DrugFinder, threads: int | None) -> dict[str, pa.Array]:
    """Every mention; and from 0 to 0, the drug that a column says each post is about."""
    texts = as_text_array(posts.text)

    def mentions(start: int, stop: int) -> pa.Table:
        table = finder.mentions(texts.slice(start, stop - start))
        return table.set_column(0, "row", number_array(numbers_of(table["row"]) + start))

    tables = map_blocks(mentions, texts, threads, smallest=_BYTES_WORTH_A_SEARCH)
    if posts.drug is not None:
        tables.append(_topics(posts, finder))
    table = pa.concat_tables(tables, promote_options="default")
    return {name: table[name].combine_chunks() for name in table.column_names}


def _topics(posts: Posts, finder: DrugFinder) -> pa.Table:
    assert posts.drug is not None
    values = posts.drug.dictionary_encode(null_encoding="encode")
    named = [finder.drug_named(value) for value in values.dictionary.to_pylist()]
    is_drug = np.array([drug is not None for drug in named], bool)[numbers_of(values.indices)]
    rows = np.flatnonzero(is_drug & numbers_of(posts.text.is_valid().cast(pa.int8())))
    zeros, picks = number_array(np.zeros_like(rows)), values.indices.take(number_array(rows))
    drugs = [
        string_array([drug and getattr(drug, field) for drug in named]).take(picks)
        for field in Drug._fields
    ]
    return pa.table(
        [number_array(rows), zeros, zeros, pa.nulls(len(rows), pa.string()), *drugs],
        names=["row", "start", "end", "mention", *Drug._fields],
    )


def _first_of_each(drugs: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """For each drug, the index of its mention that is least by the last key, then by the others."""
    order = np.lexsort([*keys, drugs])
    return order[np.flatnonzero(np.diff(drugs[order], prepend=-1))]


def _blanked(text: str, spans: Sequence[Span]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*parts, text[done:]])
