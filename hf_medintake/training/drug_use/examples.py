"""Labelled posts as the probabilities that a per-drug model should give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ...data import LABELS
from ...model.decoding_drug_use import BEGIN, INSIDE, OUTSIDE, SPAN_KINDS, STATUSES, TAG_COUNT
from ...model.marking_drug_use import NO_DRUG, MarkedPost, mark_post
from .labels import LabelledPost, Phrases


class Targets(NamedTuple):
    """Probabilities, in the order of `DrugUseLogits`. What is not known is all zeros."""

    status: np.ndarray  # (drugs, statuses)
    label: np.ndarray  # (drugs, SMM4H labels)
    reaction: np.ndarray  # (drugs, 2)
    tags: np.ndarray  # (drugs, words, span kinds, tags)


class Example(NamedTuple):
    post: MarkedPost
    targets: Targets
    states: np.ndarray | None = None  # (words, size) the teacher's

    @property
    def drugs(self) -> list[int]:
        """Those of which something is known."""
        known = sum(part.sum(axis=1) for part in self.targets[:3])
        return np.flatnonzero(known).tolist()


def example_of(tokenizer: Tokenizer, labelled: LabelledPost) -> Example:
    drugs = labelled.drugs
    post = mark_post(tokenizer, labelled.text, [drug.at for drug in drugs])
    tags = [[_tags(post, getattr(drug, kind)) for kind in SPAN_KINDS] for drug in drugs]
    return Example(
        post,
        Targets(
            _one_hot([drug.status for drug in drugs], STATUSES),
            _one_hot([drug.label for drug in drugs], LABELS),
            _one_hot([drug.has_reaction for drug in drugs], (False, True)),
            np.array(tags, np.float16).transpose(0, 2, 1, 3),
        ),
    )


def _one_hot(values: Sequence[object], choices: Sequence[object]) -> np.ndarray:
    return np.array([[value == choice for choice in choices] for value in values], np.float32)


def _tags(post: MarkedPost, phrases: Phrases | None) -> np.ndarray:
    tags = np.zeros((len(post.spans), TAG_COUNT))
    if phrases is None:
        return tags
    tags[:, OUTSIDE] = 1
    for start, end in (place for places in phrases for place in places):
        overlaps = (post.spans[:, 0] < end) & (post.spans[:, 1] > start)
        if len(words := np.flatnonzero(overlaps & (post.drugs == NO_DRUG))):
            tags[words] = np.eye(TAG_COUNT)[[BEGIN] + [INSIDE] * (len(words) - 1)]
    return tags
