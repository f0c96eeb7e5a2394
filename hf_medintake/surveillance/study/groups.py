"""Grouping rows by their keys. Arrow's own `group_by` imports pandas."""

import numpy as np


class Groups:
    """Rows that agree on every key. Groups are numbered in the order of their keys."""

    def __init__(self, *keys: np.ndarray) -> None:
        self._order = np.lexsort(keys[::-1])
        is_start = np.arange(len(self._order)) == 0
        for key in keys:
            in_order = key[self._order]
            is_start[1:] |= in_order[1:] != in_order[:-1]
        self._starts = np.flatnonzero(is_start)
        self.first = self._order[self._starts]  # Each group's first row
        self.of_row = np.empty_like(self._order)  # Each row's group
        self.of_row[self._order] = is_start.cumsum() - 1

    def __len__(self) -> int:
        return len(self.first)

    def min(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values[self._order], self._starts)

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values[self._order], self._starts)

    def count(self, flags: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_row[flags], minlength=len(self))
