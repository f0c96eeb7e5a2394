"""The columns of a scan that say what a post tells of a drug."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...data import LABELS, as_text_array
from ...data.formats.arrays import number_array, string_array
from ...model.decoding_drug_use import STATUSES
from ...reactions import ReactionTerms
from ...runtime import Classifier
from ...runtime.drug_use import DrugUseReader, Judgements
from ...runtime.passages import Marks
from ...runtime.threads import map_blocks
from .post_drugs import PostDrugs

# Of someone else's words, `text` has this many characters on each side of the mention.
_QUOTED_MARGIN = 300
_BYTES_WORTH_A_READING = 30_000


def judge(drugs: PostDrugs, reader: DrugUseReader, threads: int | None) -> Judgements:
    """Someone else's words are not read: they tell of no use and no reaction."""
    count, no_spans = len(drugs.which), np.empty((0, 3), np.int64)
    starts = np.array([start or 0 for start in drugs.columns["start"].to_pylist()], np.int64)
    judged = Judgements(
        status=np.full(count, STATUSES.index("general")),
        p_used=np.zeros(count, np.float32),
        label=np.tile(np.eye(len(LABELS), dtype=np.float32)[-1], (count, 1)),
        p_adr=np.zeros(count, np.float32),
        passage=(starts[:, None] + [-_QUOTED_MARGIN, _QUOTED_MARGIN]).clip(0),
        reactions=no_spans,
        reasons=no_spans,
    )
    own = np.flatnonzero(~drugs.is_quoted)
    posts_of_own = drugs.which[own]

    def read(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        rows = own[slice(*posts_of_own.searchsorted([start, stop]))]
        if not len(rows):
            return no_spans, no_spans
        inside = slice(*drugs.marks.post.searchsorted([start, stop]))
        marks = Marks(drugs.marks.post[inside] - start, *(part[inside] for part in drugs.marks[1:]))
        *answers, reactions, reasons = reader.read(
            drugs.own_words[start:stop], marks, drugs.numbers[rows]
        )
        for column, answer in zip(judged, answers, strict=False):
            column[rows] = answer
        for spans in (reactions, reasons):
            spans[:, 0] = rows[spans[:, 0]]
        return reactions, reasons

    # A teacher spreads its own work over the cores.
    parts = map_blocks(
        read,
        as_text_array(drugs.posts.text),
        1 if reader.opinion else threads,
        smallest=_BYTES_WORTH_A_READING,
    )
    reactions, reasons = (np.concatenate(kind) for kind in zip(*parts, strict=True))
    return judged._replace(reactions=reactions, reasons=reasons)


def judgement_columns(
    drugs: PostDrugs, judged: Judgements, terms: ReactionTerms, intake: Classifier | None
) -> dict[str, pa.Array]:
    """`intake`, a model of whole posts, gives `label` in place of the per-drug model."""
    whole = drugs.posts.text.to_pylist() if drugs.is_quoted.any() else []
    places = zip(drugs.which.tolist(), drugs.is_quoted.tolist(), strict=True)
    posts = [(whole if is_quoted else drugs.own_words)[post] for post, is_quoted in places]
    texts, text_starts = _passages(posts, judged.passage)
    if intake is not None and len(own := np.flatnonzero(~drugs.is_quoted)):
        order = [intake.labels.index(label) for label in LABELS]
        distinct = texts.take(number_array(own)).dictionary_encode()
        by_text = intake.predict_proba(distinct.dictionary)[:, order]
        judged.label[own] = by_text[distinct.indices.to_pylist()]

    def lists(spans: np.ndarray, values: pa.Array) -> pa.Array:
        offsets = spans[:, 0].searchsorted(np.arange(len(posts) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(number_array(offsets), values)

    reactions, reasons = (_phrases(posts, spans) for spans in (judged.reactions, judged.reasons))
    firsts = _first_of_each_phrase(judged.reasons[:, 0], reasons)
    named = [term or words for term, words in zip(terms.match(reactions), reactions, strict=True)]
    return {
        "retweet": number_array(drugs.is_quoted.view(np.int8)).cast(pa.bool_()),
        "status": string_array(STATUSES).take(number_array(judged.status)),
        "p_used": number_array(judged.p_used),
        "label": string_array(LABELS).take(number_array(judged.label.argmax(axis=1))),
        **{f"p_{name}": number_array(p) for name, p in zip(LABELS, judged.label.T, strict=True)},
        "p_adr": number_array(judged.p_adr),
        "reactions": lists(judged.reactions, string_array(named)),
        "reaction_mentions": lists(judged.reactions, string_array(reactions)),
        "reaction_starts": lists(judged.reactions, number_array(judged.reactions[:, 1])),
        "reaction_ends": lists(judged.reactions, number_array(judged.reactions[:, 2])),
        "reasons": lists(judged.reasons[firsts], string_array([reasons[i] for i in firsts])),
        "text": texts,
        "text_start": number_array(text_starts),
    }


def _first_of_each_phrase(rows: np.ndarray, phrases: Sequence[str]) -> list[int]:
    """A reason has no offsets, so the same words again in a row would tell nothing."""
    firsts: dict[tuple[int, str], int] = {}
    for index, (row, phrase) in enumerate(zip(rows.tolist(), phrases, strict=True)):
        firsts.setdefault((row, phrase.casefold()), index)
    return list(firsts.values())


def _passages(posts: Sequence[str], spans: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Each without the blanks around it, and where it then starts."""
    cut = [
        post[start:end].rstrip() for post, (start, end) in zip(posts, spans.tolist(), strict=True)
    ]
    stripped = list(map(str.lstrip, cut))
    blanks = np.array(list(map(len, cut)), np.int64) - np.array(list(map(len, stripped)), np.int64)
    return string_array(stripped), spans[:, 0] + blanks


def _phrases(posts: Sequence[str], spans: np.ndarray) -> list[str]:
    """A semicolon would split a phrase in a flat file's list."""
    return [posts[row][start:end].replace(";", ",") for row, start, end in spans.tolist()]
