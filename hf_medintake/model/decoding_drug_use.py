"""From the per-drug model's probabilities to a status and spans, for every interface."""

from typing import NamedTuple

import numpy as np

STATUSES = ("taking", "stopped", "planned", "not_taken", "other_person", "general")
USED = STATUSES[:2]
LABEL_COUNT = 3
SPAN_KINDS = ("reactions", "reasons")
OUTSIDE, BEGIN, INSIDE = range(TAG_COUNT := 3)

# A word is in a span if it is at least this likely to be. Chosen on the validation posts.
_SPAN_THRESHOLDS = np.array([0.42, 0.3], np.float32)
_STATUSES_WITH_REASON = 3


class Probabilities(NamedTuple):
    """Each reading is of one drug in one post. Their words follow each other, with no padding."""

    status: np.ndarray  # (readings, statuses)
    label: np.ndarray  # (readings, SMM4H labels)
    reaction: np.ndarray  # (readings, 2): none, some
    tags: np.ndarray  # (words, span kinds, tags)


class WordSpans(NamedTuple):
    """In order of place. `first` and `last` count through the words of all readings."""

    reading: np.ndarray
    first: np.ndarray
    last: np.ndarray


class Answers(NamedTuple):
    status: np.ndarray  # (readings) indices into `STATUSES`
    p_used: np.ndarray
    p_adr: np.ndarray
    reactions: WordSpans
    reasons: WordSpans


def decode(probabilities: Probabilities, lengths: np.ndarray, is_mark: np.ndarray) -> Answers:
    """Answers that agree with each other.

    A drug was used if `p_used` is at least 0.5, and has reactions if `p_adr` is, which is never
    the higher of the two. No word is both a reaction and a reason. `lengths` has each reading's
    number of words, at least one.
    """
    by_status = probabilities.status
    p_used = by_status[:, : len(USED)].sum(axis=1).clip(max=1)
    status = np.where(
        p_used >= 0.5,
        by_status[:, : len(USED)].argmax(axis=1),
        by_status[:, len(USED) :].argmax(axis=1) + len(USED),
    )
    p_adr = np.minimum(probabilities.reaction[:, 1], p_used)

    tags, firsts = probabilities.tags, lengths.cumsum() - lengths
    chances = np.where(is_mark[:, None], -1, 1 - tags[..., OUTSIDE])
    # Where there is a reaction and no word is likely enough, the likeliest names it.
    likeliest = np.maximum.reduceat(chances[:, 0], firsts).clip(0, _SPAN_THRESHOLDS[0])
    is_reaction = chances[:, 0] >= np.where(p_adr >= 0.5, likeliest, np.inf).repeat(lengths)
    is_reason = (chances[:, 1] >= _SPAN_THRESHOLDS[1]) & ~is_reaction
    is_reason &= (status < _STATUSES_WITH_REASON).repeat(lengths)
    reactions, reasons = (
        _spans(np.flatnonzero(is_chosen), tags[:, kind], firsts)
        for kind, is_chosen in enumerate((is_reaction, is_reason))
    )
    return Answers(status, p_used, p_adr, reactions, reasons)


def _spans(words: np.ndarray, tags: np.ndarray, firsts: np.ndarray) -> WordSpans:
    reading = firsts.searchsorted(words, side="right") - 1
    begins = tags[words, BEGIN] > tags[words, INSIDE]
    begins |= (np.diff(words, prepend=-2) > 1) | (words == firsts[reading])
    return WordSpans(reading[begins], words[begins], words[np.roll(begins, -1)])
