"""The project's one scorer. It needs only NumPy, and travels with the `evaluate` module."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

LABELS = ("intake", "possible_intake", "non_intake")
_NEGATIVE = re.compile(
    r"(?i:0|label_0|false|no|none|neg|negative|other|no[nt]?[\W_].+)|[Nn]o[nt]?[A-Z].+"
)


def default_positives(labels: Sequence[str]) -> list[str]:
    """The classes that F1 is averaged over: all but the one named as negative, if there is one."""
    return [name for name in labels if not _NEGATIVE.fullmatch(name)] or list(labels)


def confusion_matrix(
    predictions: ArrayLike, references: ArrayLike, labels: Sequence[str] = LABELS
) -> np.ndarray:
    """Counts, with a row for each true class and a column for each predicted one."""
    predicted, true = np.asarray(predictions), np.asarray(references)
    if predicted.shape != true.shape or predicted.ndim != 1:
        raise ValueError(
            f"expected one prediction for each reference, got {predicted.shape} and {true.shape}"
        )
    size = len(labels)
    for name, ids in (("predictions", predicted), ("references", true)):
        if len(wrong := np.setdiff1d(ids, np.arange(size))):
            raise ValueError(
                f"{name} contain {wrong[0]:g}, but class ids are 0 to {size - 1} "
                f"({', '.join(labels)}); subtract 1 from SMM4H's classes 1, 2, 3"
            )
    cells = true.astype(np.int64) * size + predicted.astype(np.int64)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def micro_average(confusion: np.ndarray, classes: Sequence[int]) -> dict[str, Any]:
    """Precision, recall and F1 over `classes`, for one confusion matrix or a stack of them."""
    classes = list(classes)
    correct = confusion[..., classes, classes].sum(axis=-1)
    predicted = confusion[..., classes].sum(axis=(-2, -1))
    true = confusion[..., classes, :].sum(axis=(-2, -1))
    return {
        "precision": correct / np.maximum(predicted, 1),
        "recall": correct / np.maximum(true, 1),
        "f1": 2 * correct / np.maximum(predicted + true, 1),
    }


def positive_ids(labels: Sequence[str], positives: Sequence[str] | None = None) -> list[int]:
    if unknown := set(positives or ()) - set(labels):
        raise ValueError(f"{min(unknown)!r} is not one of the classes: {', '.join(labels)}")
    chosen = positives or default_positives(labels)
    return [index for index, name in enumerate(labels) if name in chosen]


def score(
    predictions: ArrayLike,
    references: ArrayLike,
    labels: Sequence[str] = LABELS,
    positives: Sequence[str] | None = None,
) -> dict[str, float]:
    """`precision`, `recall` and `f1` over the positive classes, then `f1_intake` and so on."""
    confusion = confusion_matrix(predictions, references, labels)
    scores = micro_average(confusion, positive_ids(labels, positives))
    for index, label in enumerate(labels):
        by_class = micro_average(confusion, [index])
        scores |= {f"{name}_{label}": value for name, value in by_class.items()}
    return {name: float(value) for name, value in scores.items()}
