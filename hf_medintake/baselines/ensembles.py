"""Making several predictors, and making one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from transformers import set_seed

from .trial import Predictor, Trial


def reseeded(trial: Trial, count: int) -> Iterator[Trial]:
    """A trial for each member of an ensemble, with its own seed already set."""
    for seed in np.random.default_rng(trial.seed).integers(2**31, size=count).tolist():
        set_seed(seed)
        yield replace(trial, seed=seed)


def average(members: Sequence[Predictor]) -> Predictor:
    return lambda texts: np.mean([member(texts) for member in members], axis=0)


def vote(members: Sequence[Predictor]) -> Predictor:
    """Each class's share of the votes. A tie goes to the earlier class."""

    def ballot(member: Predictor) -> Predictor:
        def cast(texts: list[str]) -> np.ndarray:
            scores = member(texts)
            return np.eye(scores.shape[1])[scores.argmax(axis=1)]

        return cast

    return average([ballot(member) for member in members])
