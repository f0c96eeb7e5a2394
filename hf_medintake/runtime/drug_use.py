"""`DrugUseReader`: what posts say about each of their drugs."""

from typing import Any, NamedTuple

import numpy as np

from ..model.decoding_drug_use import Answers, Probabilities, WordSpans, decode
from ..model.marking_drug_use import is_mark
from .accurate import Accurate, DrugUseOpinion
from .checkpoint import Checkpoint
from .networks import DrugUseNetwork
from .passages import MarkedWords, Marks, Passages

_WORDS_AT_A_TIME = 1 << 17


class Judgements(NamedTuple):
    """A row for each drug. Spans are rows of (drug's position here, start, end), in order."""

    status: np.ndarray  # Indices into `STATUSES`
    p_used: np.ndarray
    label: np.ndarray  # (drugs, SMM4H labels)
    p_adr: np.ndarray
    passage: np.ndarray  # (drugs, 2) the characters that decided the status
    reactions: np.ndarray
    reasons: np.ndarray


class DrugUseReader:
    """It can be shared between threads, and pickled."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        *,
        accurate: Accurate = False,
        threads: int | None = None,
    ) -> None:
        opinion = DrugUseOpinion(accurate, threads) if accurate else None
        self.__setstate__({"_checkpoint": checkpoint, "opinion": opinion})

    def __getstate__(self) -> dict[str, Any]:
        return {"_checkpoint": self._checkpoint, "opinion": self.opinion}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._checkpoint: Checkpoint = state["_checkpoint"]
        self.opinion: DrugUseOpinion | None = state["opinion"]
        self._network = DrugUseNetwork(self._checkpoint)

    def read(self, texts: list[str], marks: Marks, drugs: np.ndarray) -> Judgements:
        """Judge `drugs`, which are sorted, and are at least one of those in `marks`."""
        words = MarkedWords(self._network, texts, marks)
        passages = words.passages(drugs)
        sizes = (passages.stop - passages.first).cumsum() // _WORDS_AT_A_TIME
        groups = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(sizes)) + 1)
        parts = [self._read(words, passages, group) for group in groups]
        by_passage = Judgements(*map(np.concatenate, zip(*parts, strict=True)))
        if len(passages.drug) == len(drugs):
            return by_passage
        return _merged(by_passage, drugs.searchsorted(passages.drug))

    def _read(self, words: MarkedWords, every: Passages, group: np.ndarray) -> Judgements:
        passages = Passages(*(part[group] for part in every))
        encoded, readings, numbers = words.encode(passages)
        probabilities: Probabilities = self._network.run(encoded, readings)
        if self.opinion is not None:
            doubts: dict[tuple[int, int], dict[int, int]] = {}
            for reading in self.opinion.doubted(probabilities).tolist():
                drug, first, stop = (int(part[reading]) for part in passages)
                doubts.setdefault((first, stop), {})[drug] = reading
            doubted = [(words.marked_post(*place), drugs) for place, drugs in doubts.items()]
            self.opinion.revise(probabilities, readings.lengths, doubted)
        answers: Answers = decode(probabilities, readings.lengths, is_mark(readings.ids))

        def in_characters(found: WordSpans) -> np.ndarray:
            edges = words.spans(numbers[np.concatenate([found.first, found.last])])
            starts, ends = edges[: len(found.first), 0], edges[len(found.first) :, 1]
            return np.stack([group[found.reading], starts, ends], axis=1)

        return Judgements(
            answers.status,
            answers.p_used,
            probabilities.label,
            answers.p_adr,
            words.characters(passages.first, passages.stop),
            in_characters(answers.reactions),
            in_characters(answers.reasons),
        )


def _merged(by_passage: Judgements, drugs: np.ndarray) -> Judgements:
    """Of a drug's passages, the one whose status is first in `STATUSES`, with the spans of all."""
    firsts = np.flatnonzero(np.diff(drugs, prepend=-1))
    best = np.lexsort([-by_passage.p_used, by_passage.status, drugs])[firsts]
    for spans in (by_passage.reactions, by_passage.reasons):
        spans[:, 0] = drugs[spans[:, 0]]
    p_used = by_passage.p_used[best]
    return by_passage._replace(
        status=by_passage.status[best],
        p_used=p_used,
        label=by_passage.label[best],
        p_adr=np.minimum(np.maximum.reduceat(by_passage.p_adr, firsts), p_used),
        passage=by_passage.passage[best],
    )
