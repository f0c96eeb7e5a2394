"""Columns of lists in CSV, TSV and xlsx, where a cell is the items joined with "; "."""

import json
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import literal, number_array, string_array
from .cells import as_json, as_strings

SEPARATOR = "; "


def _is_plain_list(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return is_list and not pa.types.is_nested(kind.value_type)


def with_lists_joined(table: pa.Table) -> pa.Table:
    columns = [_joined(c.combine_chunks()) if _is_plain_list(c.type) else c for c in table.columns]
    return pa.table(columns, names=table.column_names)


def _joined(lists: pa.Array) -> pa.Array:
    """A list that could not be split again, as when an item has "; " in it, is written as JSON."""
    items = as_strings(lists.flatten())
    offsets = pc.subtract(lists.offsets, lists.offsets[0]).cast(pa.int32())
    cells = pc.binary_join(pa.ListArray.from_arrays(offsets, items), literal(SEPARATOR))
    is_unsafe = pc.match_substring_regex(pc.coalesce(items, literal("")), rf"^$|^\[|{SEPARATOR}")
    if is_unsafe.true_count:
        unsafe = pc.list_parent_indices(lists).filter(is_unsafe)
        cells = pc.if_else(pc.is_in(pa.arange(0, len(lists)), unsafe), as_json(lists), cells)
    return pc.if_else(lists.is_valid(), cells, literal(None))


def as_lists(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column of lists, from a file of any format, as lists of strings. An empty cell is []."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    cells = column.to_pylist() if _is_plain_list(column.type) else as_strings(column).to_pylist()
    lists = [_items(cell) for cell in cells]
    items = [None if item is None else str(item) for cell in lists for item in cell]
    offsets = np.fromiter(accumulate(map(len, lists), initial=0), np.int32)
    return pa.ListArray.from_arrays(number_array(offsets), string_array(items))


def _items(cell: str | list[Any] | None) -> list[Any]:
    if not isinstance(cell, str):
        return cell or []
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell.split(SEPARATOR) if cell else []
