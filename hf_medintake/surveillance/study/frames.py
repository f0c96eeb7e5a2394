"""Columns of numbers in NumPy, grouped and joined by Arrow."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Frame = dict[str, np.ndarray]
MISSING = -1  # In a column that numbers names


def take(frame: Frame, rows: np.ndarray, names: Sequence[str] | None = None) -> Frame:
    return {name: frame[name][rows] for name in names or frame}


def select(frame: Frame, *names: str) -> Frame:
    return {name: frame[name] for name in names}


def group_by(frame: Frame, keys: Sequence[str], **aggregates: Sequence[str]) -> Frame:
    """`any=["a"], min=["b"]` keeps these two columns, under their own names."""
    wanted = [(name, how) for how, names in aggregates.items() for name in names]
    table = pa.table(select(frame, *keys, *(name for name, _ in wanted)))
    groups = table.group_by(list(keys), use_threads=False).aggregate(wanted)
    return _frame(groups.rename_columns({f"{name}_{how}": name for name, how in wanted}))


def join(left: Frame, right: Frame, *keys: str) -> Frame:
    """A row for each two that agree on the keys."""
    return _frame(pa.table(left).join(pa.table(right), keys, join_type="inner", use_threads=False))


def look_up(frame: Frame, name: str, wanted: Frame, default: int = 0) -> np.ndarray:
    """For each row of keys in `wanted`, the value in the one row of `frame` that has them."""
    size = len(next(iter(wanted.values())))
    found = join(wanted | {"place": np.arange(size)}, select(frame, *wanted, name), *wanted)
    values = np.full(size, default, frame[name].dtype)
    values[found["place"]] = found[name]
    return values


def group_ids(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct pair of two numbers, neither of them negative."""
    pairs = first.astype(np.int64) << 32 | second
    order = np.argsort(pairs, kind="stable")
    ids = np.empty(len(order), np.int32)
    ids[order] = np.cumsum(np.diff(pairs[order], prepend=-1) != 0, dtype=np.int32) - 1
    return ids


class Groups:
    """For rows that are nearly in order, which this groups several times faster than hashing."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self.ids = group_ids(first, second)
        self.size = self.ids.max(initial=-1) + 1

    def same(self, values: np.ndarray) -> np.ndarray:
        """Of values that are the same throughout each group."""
        found = np.empty(self.size, values.dtype)
        found[self.ids] = values
        return found

    def any(self, flags: np.ndarray) -> np.ndarray:
        found = np.zeros(self.size, bool)
        found[self.ids.compress(flags)] = True
        return found

    def max(self, values: np.ndarray) -> np.ndarray:
        np.maximum.at(found := self.same(values), self.ids, values)
        return found

    def min(self, values: np.ndarray) -> np.ndarray:
        np.minimum.at(found := self.same(values), self.ids, values)
        return found


def rank_in_group(groups: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """0 for the row of each group with the lowest `priority`, then 1, and so on."""
    order = np.lexsort((priority, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def count(lines: np.ndarray, size: int, where: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(lines if where is None else lines.compress(where), minlength=size)


def numbered(strings: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each string's place among the distinct ones, sorted so that no order of rows shows."""
    whole = strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings
    encoded = pc.dictionary_encode(whole)
    order = pc.sort_indices(encoded.dictionary)
    numbers = pc.inverse_permutation(order.cast(pa.int32())).take(encoded.indices)
    return numbers.fill_null(MISSING).to_numpy(), encoded.dictionary.take(order)


def named(numbers: np.ndarray, names: pa.Array) -> pa.Array:
    return names.take(pa.array(numbers, mask=numbers == MISSING))


def floats(values: np.ndarray) -> pa.Array:
    return pa.array(values, pa.float64(), mask=np.isnan(values))


def _frame(table: pa.Table) -> Frame:
    return {name: table[name].to_numpy() for name in table.column_names}
