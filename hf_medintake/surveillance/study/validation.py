"""Measuring an intake model's error rates on labelled posts."""

from itertools import compress
from pathlib import Path

import numpy as np

from ...data import LABELS, Labelled
from ...data.corpus.seen import fingerprints, load_seen
from ...errors import MedIntakeError, listing
from ...metric.scores import confusion_matrix
from ...runtime import Classifier
from .rates import ErrorRates

_FEWEST_IN_A_CLASS = 10
# The determinant is 1 for a perfect model and 0 for one that guesses. Corrections divide by it.
_SMALLEST_DETERMINANT = 0.02


def held_out_predictions(data: Labelled, model: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The posts that the model was not trained on, and their predicted and true `LABELS` ids."""
    classifier = Classifier.from_pretrained(model)
    for owner, labels in (("the model's", classifier.labels), ("`validation=`'s", data.labels)):
        if sorted(labels) != sorted(LABELS):
            raise MedIntakeError(f"{owner} labels are {listing(labels)}, not {listing(LABELS)}.")
    split = next((name for name in ("validation", "all", "test") if name in data.splits), None)
    if split is None:
        raise MedIntakeError("`validation=` has only a train split; name posts that were held out.")
    texts = data.splits[split]["text"].to_pylist()
    true = np.array([LABELS.index(data.labels[i]) for i in data.splits[split]["label"].to_pylist()])
    predicted = np.array([LABELS.index(str(label)) for label in classifier.predict(texts)])
    is_new = ~np.isin(fingerprints(texts), load_seen(model))
    return list(compress(texts, is_new)), predicted[is_new], true[is_new]


def measure_error_rates(data: Labelled, model: Path) -> ErrorRates:
    _, predicted, true = held_out_predictions(data, model)
    errors = ErrorRates(LABELS, confusion_matrix(predicted, true))
    for label, posts in zip(LABELS, errors.counts.sum(axis=1), strict=True):
        if posts < _FEWEST_IN_A_CLASS:
            raise MedIntakeError(
                f"`validation=` has {posts} {label} posts that the model was not trained on; "
                f"error rates need at least {_FEWEST_IN_A_CLASS} of each class."
            )
    if np.linalg.det(errors.shares) < _SMALLEST_DETERMINANT:
        raise MedIntakeError(
            "The model does no better than guessing on `validation=`, so its errors cannot be "
            "corrected; check the labels, and `label_names=`."
        )
    return errors
