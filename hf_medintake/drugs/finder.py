"""`DrugFinder`: the lexicon proposes mentions, and context settles those that are in doubt."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..data import as_text_array
from ..data.formats.arrays import number_array, string_array
from .classes import DrugFilter, main_class
from .context import are_drugs, bundled_weights
from .lexicon import Lexicon, Matches
from .names import bundled_names, combination, ordinary_words
from .own_names import Names, own_entries, table_of
from .words import Words

_BYTES_AT_A_TIME = 1 << 21  # Bounds the memory, and is enough to spread NumPy's cost for each call
_MOST_REMEMBERED = 100_000
_FORUM = re.compile(r"^(?:.*/)?r/|/$")
_LIST = re.compile("[/+]| and ")
_MENTIONS = pa.schema(
    [
        *((name, pa.int64()) for name in ("row", "start", "end")),
        *((name, pa.string()) for name in ("mention", "drug", "drug_class", "brand")),
    ]
)


class Drug(NamedTuple):
    drug: str
    drug_class: str | None = None
    brand: str | None = None


class Mention(NamedTuple):
    """`text` is `post[start:end]`, and `drug` is its ingredients, or the class that it names."""

    text: str
    start: int
    end: int
    drug: str
    drug_class: str | None = None
    brand: str | None = None


class DrugFinder:
    """`names` adds to the bundled names, and `drugs` keeps only these drugs and classes."""

    def __init__(self, *, names: Names | None = None, drugs: Iterable[str] | None = None) -> None:
        self.own_entries = [] if names is None else own_entries(names)
        if self.own_entries:
            table = pa.concat_tables([table_of(self.own_entries), bundled_names()])
            self.lexicon = Lexicon(table.combine_chunks(), ordinary_words())
        else:
            self.lexicon = _bundled_lexicon()
        own_names = {entry.name: entry.drug for entry in self.own_entries if entry.drug}
        self.wanted = None if drugs is None else DrugFilter(drugs, own_names=own_names).drugs
        self._any_vaccine = self.lexicon.drugs.index("vaccine")
        self._named: dict[str, Drug | None] = {}

    def find(self, texts: Iterable[str | None]) -> list[list[Mention]]:
        """The mentions in each post, in order."""
        posts = as_text_array(texts)
        found: list[list[Mention]] = [[] for _ in range(len(posts))]
        for row, mentions in _by_post(self.mentions(posts)):
            found[row] = mentions if self.wanted is None else [*filter(self.is_wanted, mentions)]
        return found

    def is_wanted(self, mention: Mention | Drug) -> bool:
        return self.wanted is None or mention.drug in self.wanted

    def mentions(self, texts: pa.Array | pa.ChunkedArray) -> pa.Table:
        """A row for every mention, wanted or not, in order."""
        posts = as_text_array(texts)
        parts = [
            self._mentions(posts.slice(first, last - first), first)
            for first, last in pairwise(_cuts(posts))
        ]
        return pa.Table.from_batches([part for part in parts if part], _MENTIONS).combine_chunks()

    def _mentions(self, posts: pa.Array, first_row: int) -> pa.RecordBatch | None:
        words = Words(posts)
        matches = self.lexicon.match(words)
        if not len(matches.entry):
            return None
        if len(doubts := np.flatnonzero(self.lexicon.are_doubtful(matches))):
            spans, sure = matches.take(doubts), matches.take(self.lexicon.are_sure(matches))
            is_kept = np.ones(len(matches.entry), bool)
            is_kept[doubts] = are_drugs(words, spans, sure, self.lexicon, bundled_weights())
            matches = matches.take(is_kept)
        matches = self._longest(matches)
        if not len(matches.entry):
            return None

        rows = words.rows(matches.first)
        written, starts, ends = words.as_written(rows, matches.start, matches.end)
        numbers = self._with_vaccines_named(self.lexicon.drug_numbers[matches.entry], rows)
        distinct, copies = np.unique(numbers, return_inverse=True)
        names = [self.lexicon.drugs[number] for number in distinct.tolist()]
        drugs, classes = (
            string_array(values).take(number_array(copies))
            for values in (names, [*map(main_class, names)])
        )
        brands = (
            self.lexicon.table["brand"].chunk(0).take(number_array(matches.entry)).cast(pa.string())
        )
        places = map(number_array, (rows + first_row, starts, ends))
        return pa.record_batch([*places, written, drugs, classes, brands], schema=_MENTIONS)

    def _with_vaccines_named(self, drugs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """In a post that names one vaccine, "the vaccine" and "my booster" are that one."""
        for row in np.unique(rows[drugs == self._any_vaccine]).tolist():
            in_post = drugs[rows.searchsorted(row) : rows.searchsorted(row, "right")]
            named = {n for n in in_post.tolist() if self.lexicon.drugs[n].endswith(" vaccine")}
            if len(named) == 1:
                in_post[in_post == self._any_vaccine] = named.pop()
        return drugs

    def _longest(self, matches: Matches) -> Matches:
        """The longest name at each place, unless it is a phrase that is no drug."""
        kept, done = [], 0
        spans = zip(matches.start.tolist(), matches.end.tolist(), strict=True)
        for index, (start, end) in enumerate(spans):
            if start >= done:
                kept.append(index)
                done = end
        places = np.array(kept, np.int64)
        return matches.take(places[self.lexicon.is_drug[matches.entry[places]]])

    def drug_named(self, label: str | None) -> Drug | None:
        """The drug that a label names: a review's drug, or a forum such as "r/WegovyWeightLoss"."""
        if not label:
            return None
        try:
            return self._named[label]
        except KeyError:
            if len(self._named) > _MOST_REMEMBERED:
                self._named.clear()
            name = _FORUM.sub("", label.strip())
            # A forum's name runs on as a hashtag does.
            self._named[label] = drug = self._drug_named(name) or self._drug_named(f"#{name}")
            return drug

    def _drug_named(self, label: str) -> Drug | None:
        """A label has no context, so a name in doubt must be all of it, or one part of a list."""
        words = Words(as_text_array([label]))
        matches = self.lexicon.match(words)
        is_list = bool(_LIST.search(label))
        is_all = (matches.first == 0) & (matches.last == len(words.keys) - 1)
        sizes = matches.end - matches.start
        is_likely = np.where(
            matches.distance == 0,
            self.lexicon.is_likely[matches.entry] & (sizes > 3),
            (matches.distance <= 2) & (sizes > 6),
        )
        is_named = self.lexicon.are_sure(matches) | (is_likely & (is_all | is_list))
        matches = self._longest(matches.take(is_named))
        entries = self.lexicon.table.take(number_array(matches.entry)).to_pylist()
        if not entries:
            return None
        # "Codeine / paracetamol" is a combination; in "Zoloft (sertraline)" the first name tells.
        drug = entries[0]["drug"]
        if is_list:
            drug = combination("/".join(entry["drug"] for entry in entries))
        brand = next((e["brand"] for e in entries if e["brand"] and e["drug"] == drug), None)
        return Drug(drug, main_class(drug), brand)


@cache
def _bundled_lexicon() -> Lexicon:
    return Lexicon(bundled_names(), ordinary_words())


def _cuts(posts: pa.Array) -> list[int]:
    """Where to cut the posts into parts of about `_BYTES_AT_A_TIME`."""
    if posts.get_total_buffer_size() <= _BYTES_AT_A_TIME:
        return [0, len(posts)] if len(posts) else []
    offsets = np.frombuffer(posts.buffers()[1], np.int64)[posts.offset :][: len(posts)]
    parts = (offsets + 2 * np.arange(len(posts))) // _BYTES_AT_A_TIME
    return [*np.flatnonzero(np.diff(parts, prepend=-1)).tolist(), len(posts)]


def _by_post(table: pa.Table) -> Iterator[tuple[int, list[Mention]]]:
    fields = ("mention", "start", "end", "drug", "drug_class", "brand")
    mentions = list(map(Mention, *(table[name].to_pylist() for name in fields)))
    rows = table["row"].to_pylist()
    for row, places in groupby(range(len(rows)), rows.__getitem__):
        yield row, [mentions[place] for place in places]
