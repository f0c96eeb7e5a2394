"""Shares with 95% intervals, in which people and not posts are independent.

Every interval is Wilson's, for the number of independent posts that would give the same variance
(Korn and Graubard's effective sample size). So none leaves 0 to 1, or shrinks to a point.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .frames import Groups

Z = NormalDist().inv_cdf(0.975)
FEWEST_LABELS = 20
# A few dozen labels often show no error at all, which must not pass for certainty.
_UNSEEN_ERRORS = 0.5


class Rate(NamedTuple):
    """One of each for every line of a table; NaN where there is too little data."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Lines:
    """The line of a table, and the person, that each counted post belongs to."""

    def __init__(self, line: np.ndarray, person: np.ndarray, size: int) -> None:
        self.line, self.size = line, size
        people = Groups(line, person)
        self._person, self._line_of_person = (
            people.ids.astype(np.intp),
            people.same(line).astype(np.intp),
        )

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.line, values, self.size).astype(float)

    def by_person(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._person, values).astype(float, copy=False)

    def total_of_people(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._line_of_person, values, self.size).astype(float)

    def ratio(self, parts: np.ndarray, wholes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From people's totals: each line's ratio, and its variance over samples of people."""
        total = self.total_of_people(wholes)
        ratio = self.total_of_people(parts) / total
        residuals = parts - ratio[self._line_of_person] * wholes
        # A prolific author pulls the ratio towards their own, which hides their variance.
        leverage = np.clip(wholes / total[self._line_of_person], 0, 0.99)
        return ratio, self.total_of_people(residuals**2 / (1 - leverage)) / total**2


def wilson(share: np.ndarray, size: np.ndarray) -> Rate:
    with np.errstate(all="ignore"):
        pull = Z**2 / size
        middle = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Rate(share, np.where(share == 0, 0, middle - margin), np.minimum(middle + margin, 1))


@np.errstate(all="ignore")
def counted_share(lines: Lines, part: np.ndarray, whole: np.ndarray) -> Rate:
    """`part` and `whole` are flags, or the weights of a sample's posts."""
    wholes = lines.by_person(whole)
    share, variance = lines.ratio(lines.by_person(part), wholes)
    total = lines.total_of_people(wholes)
    # The truth lies between all posts being independent and each person's being alike.
    posts = total if whole.dtype == bool else total**2 / lines.total(whole**2)
    people = total**2 / lines.total_of_people(wholes**2)
    size = share * (1 - share) / variance * posts / (posts - 1)
    return wilson(share, np.fmin(np.fmax(size, people), posts))


@dataclass(frozen=True)
class Evidence:
    """What is known of one outcome: the model's view of every post, and the labels of some."""

    predictors: np.ndarray  # (posts, predictors)
    truth: np.ndarray  # From 0 to 1; read only where there is a weight


@np.errstate(all="ignore")
def validated_share(
    lines: Lines, weights: np.ndarray, part: Evidence, whole: Evidence | None
) -> Rate:
    """The prediction-powered estimate. `weights` is how many posts each labelled one stands for."""
    is_labelled = weights > 0
    ones = np.ones(len(weights))
    weights = (
        weights * np.nan_to_num(lines.total(ones) / lines.total(weights), posinf=0)[lines.line]
    )
    wholes = _corrected(lines, weights, whole) if whole else ones
    share, variance = lines.ratio(
        lines.by_person(_corrected(lines, weights, part)), lines.by_person(wholes)
    )

    labels = lines.total(np.where(is_labelled, whole.truth if whole else 1, 0))
    error_size = lines.total(weights * np.maximum(weights - 1, 0)) / lines.total(is_labelled)
    variance += _UNSEEN_ERRORS * error_size / lines.total(wholes) ** 2
    share = np.where((labels >= FEWEST_LABELS) & (share > 1e-9) & (share < 1 - 1e-9), share, np.nan)
    return wilson(share, np.fmin(share * (1 - share) / variance, lines.total(wholes)))


def _corrected(lines: Lines, weights: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Each post's prediction, plus the weighted error of the labelled ones.

    A line's total estimates its true total whatever the predictions are: good ones only lessen
    the variance. They are refitted to the labels, so that a useless model costs next to nothing.
    """
    labelled = np.flatnonzero(weights)
    root = np.sqrt(weights[labelled])
    truth = evidence.truth[labelled]
    fit = np.linalg.lstsq(evidence.predictors[labelled] * root[:, None], truth * root, 1e-6)[0]
    predicted = np.clip(evidence.predictors @ fit.astype(np.float32), 0, 1).astype(float)
    errors = np.zeros(len(weights))
    errors[labelled] = truth - predicted[labelled]
    bias = np.nan_to_num(lines.total(weights * errors) / lines.total(weights))[lines.line]
    return predicted + bias + weights * (errors - bias)
