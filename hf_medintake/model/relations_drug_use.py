"""Where each word stands to the drug that is being judged.

A post's drugs share one encoding, so this is what tells them apart. The functions use only what
NumPy and PyTorch have in common, and what tracing can follow.
"""

from typing import Any

import numpy as np

from .marking_drug_use import is_mark, is_sentence_end

_DISTANCE_STEPS = (1, 2, 3, 4, 6, 9, 14, 23, 41, 81)
_MARK_COUNTS, _END_COUNTS = 3, 4  # The last of each stands for any more
_PER_DISTANCE = _MARK_COUNTS * _END_COUNTS

OWN_MARK = 1  # The relation of a mention to itself. That of a word with no mention is 0.
# Relations at similar distances share a row of weights.
_steps = np.searchsorted(_DISTANCE_STEPS, np.arange(_DISTANCE_STEPS[-1] + 1), side="right")
ROW_OF_RELATION = np.append(0, 1 + _steps[:, None] * _PER_DISTANCE + np.arange(_PER_DISTANCE))


def relations(ids: Any, is_own: Any, is_first: Any, is_last: Any) -> tuple[Any, Any]:
    """Each word's relation to the drug's mention before it, and to the one after it.

    A relation numbers the words, the other marks and the ends of sentences that lie between.
    Arguments have an item for each word, reading after reading.
    """

    def count(flags: Any) -> Any:
        return flags.cumsum(0, dtype=ids.dtype)

    places, marks, ends = count(ids >= 0) - 1, count(is_mark(ids)), count(is_sentence_end(ids))

    def to(anchors: Any, marks: Any) -> Any:
        distance = abs(places - anchors).clip(max=_DISTANCE_STEPS[-1])
        others = abs(marks - marks[anchors]).clip(max=_MARK_COUNTS - 1)
        sentences = abs(ends - ends[anchors]).clip(max=_END_COUNTS - 1)
        relation = OWN_MARK + distance * _PER_DISTANCE + others * _END_COUNTS + sentences
        return relation * is_own[anchors]

    # A reading's edges are anchors too, so that no word looks into another reading.
    opens, closes = is_own | is_first, is_own | is_last
    return (
        to(places[opens][count(opens) - 1], marks),
        to(places[closes][count(closes) - 1 + ~closes], marks + ~is_mark(ids)),
    )
