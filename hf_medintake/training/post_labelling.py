"""A classifier teacher's view of posts, as examples for the student."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..teachers.post_teacher import PostTeacher
from ..teachers.text import tidy
from .labelling import Labeller, Read
from .student import DistillationExample

TEMPERATURE = 1.5


class PostLabeller:
    """`teacher` is an adapter or a tuned classifier. `sample` is of posts like those to label."""

    def __init__(
        self, teacher: str | Path, cache: Path, *, labels: Sequence[str], sample: Sequence[str]
    ) -> None:
        load = partial(_load, teacher, labels)
        self._labeller = Labeller(load, cache, sample=list(map(tidy, sample)))

    def examples(
        self, texts: Sequence[str], gold: Sequence[int] | None = None
    ) -> list[DistillationExample]:
        """A gold label counts for as much as the teacher's opinion."""
        tidied = list(map(tidy, texts))
        labelled = self._labeller.label(tidied)
        logits = torch.from_numpy(np.array([answers[0] for answers, _ in labelled]))
        probabilities = (logits / TEMPERATURE).softmax(dim=-1).numpy()
        if gold is not None:
            probabilities = (probabilities + np.eye(logits.shape[1], dtype=np.float32)[gold]) / 2
        return list(map(DistillationExample, tidied, probabilities, (s for _, s in labelled)))


def _load(source: str | Path, labels: Sequence[str]) -> Read:
    teacher = PostTeacher(source)
    order = [teacher.labels.index(name) for name in labels]

    def read(texts: Sequence[str]) -> Iterator[tuple[int, list[np.ndarray], Tensor | None]]:
        for index, logits, states in teacher.read(texts):
            yield index, [logits[order].numpy()], states

    return read
