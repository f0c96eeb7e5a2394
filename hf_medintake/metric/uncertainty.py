"""How far a score, and a model's probabilities, can be trusted."""

from collections.abc import Sequence

import numpy as np

from .scores import micro_average

_RESAMPLES = 10_000
_PAIRED_RESAMPLES = 2_000
_CONFIDENCE_BINS = 15


def f1_interval(confusion: np.ndarray, positives: Sequence[int]) -> tuple[float, float]:
    """The 95% percentile bootstrap interval.

    Resampling posts is a multinomial draw of the matrix's cells, whatever the number of posts.
    """
    total = confusion.sum()
    draws = np.random.default_rng(0).multinomial(total, confusion.ravel() / total, _RESAMPLES)
    return interval(micro_average(draws.reshape(-1, *confusion.shape), positives)["f1"])


def small_sample_f1_interval(
    confusion: np.ndarray, positives: Sequence[int]
) -> tuple[float, float]:
    """A 95% Bayesian bootstrap interval, with two posts spread over the cells as its prior.

    The plain bootstrap cannot draw an error that it has not seen, so on 30 posts it may say 1 to 1.
    """
    draws = np.random.default_rng(0).dirichlet(confusion.ravel() + 2 / confusion.size, _RESAMPLES)
    counts = (confusion.sum() + 2) * draws.reshape(-1, *confusion.shape)
    low, high = interval(micro_average(counts, positives)["f1"])
    f1 = float(micro_average(confusion, positives)["f1"])
    return min(low, f1), max(high, f1)


def interval(resampled: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def resampled_f1(
    runs: np.ndarray, references: np.ndarray, *, classes: int, positives: Sequence[int]
) -> np.ndarray:
    """The mean F1 of `runs` (seeds, posts), in each resample of both the seeds and the posts.

    Calls with as many posts draw the same ones, so the difference of two is a paired bootstrap.
    """
    seeds, posts = runs.shape
    cells = (np.arange(seeds)[:, None] * classes + references) * classes + runs
    post_draws, seed_draws = np.random.default_rng(0).spawn(2)
    means = np.empty(_PAIRED_RESAMPLES)
    for index in range(_PAIRED_RESAMPLES):
        drawn = cells[:, post_draws.integers(posts, size=posts)]
        confusions = np.bincount(drawn.ravel(), minlength=seeds * classes**2)
        f1 = micro_average(confusions.reshape(seeds, classes, classes), positives)["f1"]
        means[index] = seed_draws.choice(f1, seeds).mean()
    return means


def p_value(differences: np.ndarray) -> float:
    """Two-sided: how often resampled differences reach zero, from their rarer side."""
    rarer = min((differences <= 0).sum(), (differences >= 0).sum())
    return min(float(2 * (rarer + 1) / (len(differences) + 1)), 1.0)


def calibration_error(probabilities: np.ndarray, references: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    confidence = probabilities.max(axis=1)
    correct = probabilities.argmax(axis=1) == references
    bins = np.minimum((confidence * _CONFIDENCE_BINS).astype(int), _CONFIDENCE_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(references))
