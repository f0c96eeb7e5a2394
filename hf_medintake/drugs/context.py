"""Whether an ambiguous or misspelt name is a drug: logistic regression on hashed features."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from .classes import main_class
from .keys import joined, slots
from .lexicon import Lexicon, Matches
from .words import Words

WEIGHTS = Path(__file__).with_name("context.npy")
BITS = 18
_REACH = 8  # Words on each side
NEARBY = 2 * _REACH  # This many of the last context features are words, in no order.
_EDGE, _NUMBER, _DRUG = 1, 2, 3  # In place of words' keys
_PUNCTUATION = np.array([b * (b < 128 and not chr(b).isalnum()) for b in range(256)], np.uint64)
_MARGINS = np.array([0, 0, 1, 2])  # By distance from the listed spelling
_SHORT_POST = 50  # Words
_SHORT_POST_MARGIN = 0.5
_STEPS = np.arange(1, _REACH + 1)


@cache
def bundled_weights() -> np.ndarray:
    return np.load(WEIGHTS).astype(np.float32)


def context_features(words: Words, spans: Matches, sure: Matches) -> np.ndarray:
    """(spans, features): what is around each span. Every sure name there reads as one word."""
    rows = words.rows(spans.first)[:, None]
    places = np.hstack([spans.first[:, None] - _STEPS, spans.last[:, None] + _STEPS])
    is_outside = (places < words.first_words[rows]) | (places >= words.first_words[rows + 1])
    is_drug = np.zeros(len(words.keys), bool)
    is_drug[sure.first] = is_drug[sure.last] = True
    near = words.keys.take(places, mode="clip")
    near[words.bytes[words.starts.take(places, mode="clip")] <= ord("9")] = _NUMBER
    near[is_drug.take(places, mode="clip")] = _DRUG
    near[is_outside] = _EDGE

    before, after = near[:, :_REACH].T, near[:, _REACH:].T
    mark_before, mark_after = _marks(words, spans, is_outside[:, 0])
    features = [
        *before[:3],
        *after[:2],
        joined(before[0], before[1]),
        joined(after[0], after[1]),
        joined(before[0], after[0]),
        joined(before[0], mark_before),
        joined(after[0], mark_after),
        mark_before,
        mark_after,
    ]
    return np.hstack([_slots(features, salt=0), slots(near, BITS)])


def name_features(words: Words, spans: Matches, sure: Matches, lexicon: Lexicon) -> np.ndarray:
    """(spans, features): the name, how it is written, and what else its post names."""
    entry, rows, sure_rows = spans.entry, words.rows(spans.first), words.rows(sure.first)
    is_listed = spans.distance == 0
    name = lexicon.keys[entry] * is_listed
    commonness, size = lexicon.commonness[entry], np.minimum(spans.end - spans.start, 12)
    kind = lexicon.kinds[entry]
    origin = np.where(is_listed, 2 * kind + lexicon.is_written[entry], 99 + kind)

    drug, sure_drug = lexicon.drug_numbers[entry], lexicon.drug_numbers[sure.entry]
    drug_class = np.array([_class_key(lexicon.drugs[at]) for at in drug.tolist()], int) * is_listed
    count = len(lexicon.drugs)
    has_same = _counts(sure_rows * count + sure_drug, rows * count + drug).clip(0, 1)
    others = _counts(sure_rows, rows).clip(0, 3)

    is_first = spans.first == words.first_words[rows]
    is_last = spans.last + 1 == words.first_words[rows + 1]
    before = np.where(is_first, _EDGE, words.keys[spans.first - 1])
    after = np.where(is_last, _EDGE, words.keys.take(spans.last + 1, mode="clip"))
    mark_before, mark_after = _marks(words, spans, is_first)
    capitals = [words.bytes[at] - ord("A") < 26 for at in (spans.start, spans.end - 1)]
    case = 2 * capitals[0] + capitals[1]
    popularity = np.log1p(lexicon.uses[entry]).astype(np.int64) // 2

    pairs = [
        *((name, other) for other in (0, before, after, case, has_same, mark_before, mark_after)),
        *((drug_class, other) for other in (0, before, after)),
        *((origin, other) for other in (0, commonness, size, case, has_same, others, popularity)),
        *((spans.distance, other) for other in (0, size, has_same, popularity, others, case)),
    ]
    firsts, seconds = np.zeros((2, len(pairs), len(entry)), np.uint64)
    for at, (first, second) in enumerate(pairs):
        firsts[at], seconds[at] = first, second
    return _slots(joined(firsts, seconds), salt=100)


@lru_cache(maxsize=1 << 16)
def _class_key(drug: str) -> int:
    return crc32(str(main_class(drug)).encode())


def _marks(words: Words, spans: Matches, is_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The punctuation on each side, and 0 for none."""
    before = words.bytes[spans.start - 1 - (words.bytes[spans.start - 1] == ord(" "))]
    before = np.where(is_first & (before <= ord(" ")), ord("\n"), before)
    marks = np.array([before, words.bytes[spans.end]])
    return tuple(_PUNCTUATION[marks])


def _counts(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    values = np.sort(values)
    return values.searchsorted(wanted, "right") - values.searchsorted(wanted)


def _slots(features: Sequence[np.ndarray] | np.ndarray, *, salt: int) -> np.ndarray:
    keys = np.asarray(features).T
    return slots(joined(keys, np.arange(salt, salt + keys.shape[1], dtype=np.uint64)), BITS)


def are_drugs(
    words: Words, spans: Matches, sure: Matches, lexicon: Lexicon, weights: np.ndarray
) -> np.ndarray:
    features = context_features(words, spans, sure), name_features(words, spans, sure, lexicon)
    scores = weights.take(np.hstack(features)).sum(axis=1, dtype=np.float64)
    # A name mostly has one sense in a post, so its clearest use there speaks for the others too.
    rows = words.rows(spans.first)
    _, use = np.unique(rows * len(lexicon.keys) + spans.entry, return_inverse=True)
    best = np.full(len(scores), -np.inf)
    np.maximum.at(best, use, scores)
    # The labelled posts have few of the odd words that fill timelines, so far slips must be clear.
    margins = _MARGINS.take(spans.distance, mode="clip")
    # Short posts name a drug far less often in a timeline than among the labelled ones.
    is_short = words.first_words[rows + 1] - words.first_words[rows] <= _SHORT_POST
    is_alone = _counts(words.rows(sure.first), rows) == 0
    margins = np.maximum(margins, _SHORT_POST_MARGIN * (is_short & is_alone))
    return (scores + best[use]) / 2 > margins
