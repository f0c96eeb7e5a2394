"""The per-drug teacher's view of posts, joined with whatever labels they have."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from ...model.marking_drug_use import MarkedPost
from ...teachers.drug_use_teacher import DrugUseTeacher
from ..labelling import Labeller, Read
from .examples import Example, Targets

_LABEL_SHARE = 0.8


def with_teacher(
    examples: Sequence[Example], adapter: Path, cache: Path, sample: Sequence[Example] = ()
) -> list[Example]:
    """What is not labelled is the teacher's answer, and what is labelled is softened by it.

    Calls with the same `sample` give states that can be learnt together.
    """
    posts, for_axes = ([x.post for x in group] for group in (examples, sample or examples))
    labeller = Labeller(partial(_load, adapter), cache, sample=for_axes, describe=_describe)
    return [
        Example(example.post, Targets(*map(_blend, example.targets, answers)), states)
        for example, (answers, states) in zip(examples, labeller.label(posts), strict=True)
    ]


def _load(adapter: Path) -> Read:
    teacher = DrugUseTeacher(adapter)

    def read(posts: Sequence[MarkedPost]) -> Iterator[tuple[int, list[np.ndarray], Tensor]]:
        return teacher.read(posts, [range(post.drugs.max() + 1) for post in posts])

    return read


def _describe(post: MarkedPost) -> str:
    return f"{post.text}{post.drugs.tobytes()!r}"


def _blend(labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
    share = _LABEL_SHARE * labels.sum(axis=-1, keepdims=True)
    return (_LABEL_SHARE * labels + (1 - share) * answers).astype(labels.dtype)
