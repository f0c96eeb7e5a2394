"""What a system is: a function from a `Trial` to a `Predictor`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..metric.scores import score
from ..training.splits import Split
from .resources import Resources
from .settings import Settings


@dataclass(frozen=True)
class Trial:
    """All that a system may learn from. The posts that it will be scored on are not here."""

    split: Split
    labels: Sequence[str]
    positives: Sequence[str] | None
    resources: Resources
    seed: int
    scratch: Path

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def texts(self) -> list[str]:
        return self.split.train["text"].to_pylist()

    @property
    def classes(self) -> np.ndarray:
        return self.split.train["label"].to_numpy()

    @property
    def validation_texts(self) -> list[str]:
        return self.split.validation["text"].to_pylist()

    def validation_f1(self, predictions: np.ndarray) -> float:
        return score(predictions, self.split.validation["label"], self.labels, self.positives)["f1"]


# From posts to a score for each class, the highest of which wins: (posts, classes).
Predictor = Callable[[list[str]], np.ndarray]
System = Callable[[Trial], Predictor]
