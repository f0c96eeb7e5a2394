"""The accurate setting: the small model passes what it doubts to a teacher.

Doubt is a fixed threshold, so a post's result does not depend on its neighbours. The thresholds and
shares were chosen on the validation posts. Torch is imported only when a teacher is loaded.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..data import LABELS
from ..errors import MedIntakeError, listing
from ..model.decoding_drug_use import Probabilities
from ..model.marking_drug_use import MarkedPost
from ..pretrained import teacher_path

if TYPE_CHECKING:
    from ..teachers.drug_use_teacher import DrugUseTeacher
    from ..teachers.post_teacher import PostTeacher

SURE_OF_LABEL, LABEL_SHARE = 0.78, 0.5
SURE_OF_STATUS, SURE_OF_NO_REACTION, DRUG_USE_SHARE = 0.9, 0.85, 0.5

# True for the bundled teacher, or the folder of another adapter
Accurate = bool | str | Path


class _SecondOpinion:
    task: str

    def __init__(self, accurate: Accurate, threads: int | None) -> None:
        self.accurate, self._threads = accurate, threads
        _ = self._teacher  # A base that cannot be had should stop the run before it starts.

    @property
    def folder(self) -> Path:
        return Path(teacher_path(self.task) if self.accurate is True else str(self.accurate))

    @property
    def _teacher(self) -> Any:
        return _load(self.task, self.folder, self._threads)


@cache
def _load(task: str, folder: Path, threads: int | None) -> "PostTeacher | DrugUseTeacher":
    """Once a process: a teacher is too large to be pickled, or loaded for each Spark task."""
    import torch

    from ..teachers.drug_use_teacher import DrugUseTeacher
    from ..teachers.post_teacher import PostTeacher

    if threads is not None:
        torch.set_num_threads(threads)
    return PostTeacher(folder) if task == "intake" else DrugUseTeacher(folder)


class IntakeOpinion(_SecondOpinion):
    task = "intake"

    def __init__(self, accurate: Accurate, threads: int | None, labels: Sequence[str]) -> None:
        if sorted(labels) != sorted(LABELS):
            raise MedIntakeError(
                f"`accurate=True` needs a model of {listing(LABELS)}, not {listing(labels)}"
            )
        super().__init__(accurate, threads)
        self._order = [self._teacher.labels.index(label) for label in labels]

    def revised(self, probabilities: np.ndarray, posts: pa.Array) -> np.ndarray:
        """A post that is too long for the teacher keeps the small model's answer."""
        doubted = np.flatnonzero(probabilities.max(axis=1) < SURE_OF_LABEL)
        taught = self._teacher.predict_proba(posts.take(doubted).to_pylist())[:, self._order]
        own = probabilities[doubted]
        probabilities[doubted] = np.where(np.isnan(taught), own, _mix(own, taught, LABEL_SHARE))
        return probabilities


class DrugUseOpinion(_SecondOpinion):
    task = "drug_use"

    @staticmethod
    def doubted(probabilities: Probabilities) -> np.ndarray:
        """Any reading that may have a reaction is one, since the teacher places spans better."""
        return np.flatnonzero(
            (probabilities.status.max(axis=1) < SURE_OF_STATUS)
            | (probabilities.reaction[:, 0] < SURE_OF_NO_REACTION)
        )

    def revise(
        self,
        probabilities: Probabilities,
        lengths: np.ndarray,
        passages: Sequence[tuple[MarkedPost, dict[int, int]]],
    ) -> None:
        """In place. Each passage comes with its doubted drugs, and the reading of each."""
        firsts = lengths.cumsum() - lengths
        posts, drugs = [post for post, _ in passages], [list(doubts) for _, doubts in passages]
        for index, taught, _ in self._teacher.read(posts, drugs):
            for column, reading in enumerate(passages[index][1].values()):
                words = slice(firsts[reading], firsts[reading] + lengths[reading])
                places = (reading, reading, reading, words)
                for own, teachers, at in zip(probabilities, taught, places, strict=True):
                    own[at] = _mix(own[at], teachers[column], DRUG_USE_SHARE)


def _mix(own: np.ndarray, teachers: np.ndarray, share: float) -> np.ndarray:
    return (1 - share) * own + share * teachers
