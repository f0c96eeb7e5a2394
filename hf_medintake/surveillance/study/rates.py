"""Rates corrected for a classifier's errors.

If the true classes have the shares p, the predicted labels have the shares q = p M, where M[i, j]
is the chance that a post of class i is labelled j. So p = q M⁻¹: the adjusted count, which for two
classes is the Rogan–Gladen estimator.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...metric.uncertainty import interval

CONFUSION_FILE = "confusion.json"
_DRAWS = 4_000
_PRIOR = 0.5  # Jeffreys': a count of zero does not rule a label out.


@dataclass(frozen=True)
class ErrorRates:
    """A confusion matrix, with a row for each true class and a column for each predicted one."""

    labels: tuple[str, ...]
    counts: np.ndarray

    @classmethod
    def read(cls, folder: str | Path) -> Self:
        saved = json.loads((Path(folder) / CONFUSION_FILE).read_bytes())
        return cls(tuple(saved["labels"]), np.array(saved["counts"]))

    def write(self, folder: str | Path) -> None:
        saved = {"labels": self.labels, "counts": self.counts.tolist()}
        (Path(folder) / CONFUSION_FILE).write_text(json.dumps(saved) + "\n")

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    def flagged(self, label: str) -> tuple[float, float]:
        """The shares of this class's posts, and of all the others, that were given its label."""
        position = self.labels.index(label)
        others = np.delete(self.counts, position, axis=0).sum(axis=0)
        return self.shares[position, position], others[position] / others.sum()

    def correct(self, predicted: np.ndarray, label: str) -> np.ndarray:
        """For each row of counts of predicted labels: the rate of `label`, and its 95% interval.

        The interval comes from draws of both q and M from their Dirichlet posteriors. A row's
        result depends on nothing but its counts, and is NaN if they are all zero.
        """
        column = self.labels.index(label)
        generator = np.random.default_rng(0)
        matrices = np.stack([generator.dirichlet(row + _PRIOR, _DRAWS) for row in self.counts], 1)
        weights = np.linalg.inv(self.shares)[:, column]
        drawn_weights = np.linalg.inv(matrices)[:, :, column]

        distinct, positions = np.unique(predicted, axis=0, return_inverse=True)
        results = [_estimate(counts, weights, drawn_weights) for counts in distinct]
        return np.reshape(results, (-1, 3))[positions.ravel()]


def _estimate(counts: np.ndarray, weights: np.ndarray, drawn_weights: np.ndarray) -> np.ndarray:
    if not counts.any():
        return np.full(3, np.nan)
    estimate = counts @ weights / counts.sum()
    shares = np.random.default_rng(1).dirichlet(counts + _PRIOR, _DRAWS)
    low, high = interval(np.einsum("ij,ij->i", shares, drawn_weights))
    # An estimate below 0 or above 1 takes its interval with it to the edge. Merely cutting the
    # interval off could leave "0% to 0%", just where the error rates fit worst.
    rate = np.clip(estimate, 0, 1)
    low, high = min(low, estimate) + rate - estimate, max(high, estimate) + rate - estimate
    return np.clip([rate, min(low, rate), max(high, rate)], 0, 1)
