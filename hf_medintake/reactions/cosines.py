"""Cosine similarity between sets of features, each weighted by its inverse document frequency."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

_NO_ROWS = np.array([], np.intp)


class Cosines:
    def __init__(self, sets: Iterable[Iterable[str]]) -> None:
        rows_with, self._size = defaultdict(list), 0
        for features in sets:
            for feature in features:
                rows_with[feature].append(self._size)
            self._size += 1
        # Features are summed in sorted order, so that ties fall the same way in every process.
        self._rows = {feature: np.array(rows) for feature, rows in sorted(rows_with.items())}
        squares = np.zeros(self._size)
        for rows in self._rows.values():
            squares[rows] += self._squared_weight(len(rows))
        self._norms = np.sqrt(np.maximum(squares, 1))

    def to(self, features: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each set's similarity to `features`, and the share of it that they cover."""
        found = [self._rows.get(feature, _NO_ROWS) for feature in sorted(features)]
        if not found:
            return np.zeros(self._size), np.zeros(self._size)
        counts = [len(rows) for rows in found]
        squares = [self._squared_weight(count) for count in counts]
        products = np.bincount(np.concatenate(found), np.repeat(squares, counts), self._size)
        projections = products / self._norms
        return projections / math.sqrt(sum(squares)), projections / self._norms

    def _squared_weight(self, rows_with_feature: int) -> float:
        return (1 + math.log((1 + self._size) / (1 + rows_with_feature))) ** 2
