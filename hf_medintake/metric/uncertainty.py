"""How far a score, and a model's probabilities, can be trusted."""

from collections.abc import Sequence

import numpy as np

from .scores import micro_average

_RESAMPLES = 10_000
_CONFIDENCE_BINS = 15


def f1_interval(confusion: np.ndarray, positives: Sequence[int]) -> tuple[float, float]:
    """The 95% percentile bootstrap interval.

    Resampling posts is a multinomial draw of the matrix's cells, whatever the number of posts.
    """
    total = confusion.sum()
    draws = np.random.default_rng(0).multinomial(total, confusion.ravel() / total, _RESAMPLES)
    f1 = micro_average(draws.reshape(-1, *confusion.shape), positives)["f1"]
    low, high = np.percentile(f1, [2.5, 97.5])
    return float(low), float(high)


def calibration_error(probabilities: np.ndarray, references: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    confidence = probabilities.max(axis=1)
    correct = probabilities.argmax(axis=1) == references
    bins = np.minimum((confidence * _CONFIDENCE_BINS).astype(int), _CONFIDENCE_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(references))
