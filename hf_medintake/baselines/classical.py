"""The parts of the scikit-learn systems."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from .trial import Predictor, Trial
from .words import load_vectors, repeated


def train_best(trial: Trial, features: Any, classifiers: Iterable[Any]) -> Predictor:
    """Fit each of `classifiers` on `features`, and keep the one with the best validation F1."""
    train, validation = (
        features.fit_transform(trial.texts),
        features.transform(trial.validation_texts),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = (classifier.fit(train, trial.classes) for classifier in classifiers)
        best = max(fitted, key=lambda each: trial.validation_f1(each.predict(validation)))
    return lambda texts: np.eye(len(trial.labels))[best.predict(features.transform(texts))]


def linear_svms(trial: Trial, costs: Iterable[float] = (0.01, 0.03, 0.1, 0.3, 1)) -> list[Any]:
    return [LinearSVC(C=cost, random_state=trial.seed) for cost in costs]


def bag(features_of: Callable[[Any], Iterable[str]]) -> CountVectorizer:
    """Whether a post has each feature."""
    # One constant, because scikit-learn refuses a bag that no training post has anything in.
    return CountVectorizer(
        analyzer=lambda post: ["", *features_of(post)], binary=True, dtype=np.float32
    )


class PooledVectors(TransformerMixin, BaseEstimator):
    """The sum of the vectors of a post's words, or their mean."""

    def __init__(self, source: str | None, *, mean: bool) -> None:
        self.source, self.mean = source, mean

    def fit(self, posts: list[list[str]], classes: None = None) -> Self:
        self.vocabulary_, vectors = load_vectors(self.source, repeated(posts))
        self.vectors_ = vectors.numpy()
        return self

    def transform(self, posts: list[list[str]]) -> np.ndarray:
        pooled = np.zeros((len(posts), self.vectors_.shape[1]), np.float32)
        for row, ids in enumerate(self.vocabulary_.ids(posts)):
            found = self.vectors_[ids][~np.isnan(self.vectors_[ids, 0])]
            pooled[row] = found.sum(axis=0) / (max(len(found), 1) if self.mean else 1)
        return pooled
