"""A batch's values by name, the same whether it is an Arrow table or Python's records."""

import ast
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.arrays import literal, number_array, string_array
from ..formats.cells import (
    EXACT_INTEGERS,
    as_strings,
    column_from,
    holds_objects,
    plain_strings,
    values_of,
)
from ..formats.grid import key
from ..formats.records import Records

Rows: TypeAlias = pa.Table | Records

# What R, pandas, PRAW and Reddit leave where there is no id, user or time; and an object as text
_NO_VALUE = r"""^(|\[deleted\]|NA|N/A|NaN|nan|NaT|None|null|NULL|<NA>)$|^\{["']"""


class Fields:
    """A name matches in any case and punctuation. `user.id` also finds a key of an object.

    A name in `chosen`, which the user gave, singles out one of `Text` and `text`, or is a position.
    """

    def __init__(self, rows: Rows, chosen: Collection[str] = ()) -> None:
        self.rows, self.names, self._chosen = rows, rows.column_names, chosen
        self._by_key: dict[str, list[str]] = {}
        for name in self.names:
            self._by_key.setdefault(key(name), []).append(name)
        self._outer = {key(name.partition(".")[0]) for name in self.names}
        self._columns: dict[str, pa.Array] = {}
        self._objects: dict[str, list[Any]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Sequence[int] | np.ndarray) -> Rows:
        if isinstance(self.rows, Records):
            return self.rows.take(np.asarray(rows, np.int64).tolist())
        return self.rows.take(number_array(np.asarray(rows, np.int64)))

    def has(self, *names: str) -> bool:
        """Whether any of these is a column, or an object that was flattened to `name.key`."""
        return any(key(name) in self._by_key or key(name) in self._outer for name in names)

    def may_have(self, names: Iterable[str]) -> bool:
        """Whether `find` could find one. It depends on the columns' names alone."""
        return any(self._matches(name) or name.partition(".")[0] in self.names for name in names)

    def is_nested(self, name: str) -> bool:
        if name not in self.names:
            return False
        if isinstance(self.rows, Records):
            return any(isinstance(value, Mapping | list) for value in self.rows.values(name))
        return holds_objects(self._column(name))

    def find(self, name: str) -> dict[str, pa.Array]:
        """The columns of this name, as they are."""
        if matches := self._matches(name):
            return {match: self._column(match) for match in matches}
        inner = self._inner(name)
        return {} if inner is None else {name: inner}

    def strings(self, names: Iterable[str]) -> dict[str, pa.Array]:
        """The columns of these names as text, in which an object or a list is null."""
        found = {}
        for name in names:
            for match, column in self.find(name).items():
                if (strings := plain_strings(_as_integers(column))) is not None:
                    found[match] = strings
        return found

    def values(self, names: Iterable[str]) -> dict[str, pa.Array]:
        """`strings` for ids, users and times: trimmed, and null where a value stands for none."""
        return {name: without(trim(text), _NO_VALUE) for name, text in self.strings(names).items()}

    def first(self, *names: str) -> pa.Array:
        """For each row, the first of these values that it has."""
        return pc.coalesce(*self.values(names).values(), pa.nulls(len(self), pa.string()))

    def matching(self, patterns: Mapping[str, str]) -> set[int]:
        """The rows in which any of these fields matches its pattern."""
        rows = set()
        for name, pattern in patterns.items():
            for column in self.find(name).values():
                found = pc.match_substring_regex(as_strings(column), pattern, ignore_case=True)
                rows.update(pc.indices_nonzero(found).to_pylist())
        return rows

    def _matches(self, name: str) -> list[str]:
        if name in self._chosen:
            if name in self.names:
                return [name]
            if name.isdecimal() and key(f"column_{name}") in self._by_key:
                return self._by_key[key(f"column_{name}")]
            if name.isdecimal() and 0 < int(name) <= len(self.names):
                return [self.names[int(name) - 1]]
        return self._by_key.get(key(name), [])

    def _column(self, name: str) -> pa.Array:
        if name not in self._columns:
            if isinstance(self.rows, Records):
                column = column_from(self.rows.values(name))
            else:
                column = self.rows.column(self.names.index(name))
                column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
            if column.type in (pa.binary(), pa.large_binary()):
                with suppress(pa.ArrowInvalid):  # Older Parquet writers do not mark text as text.
                    column = column.cast(pa.string())
            self._columns[name] = column
        return self._columns[name]

    def _inner(self, path: str) -> pa.Array | None:
        outer, *keys = path.split(".")
        if not keys or outer not in self.names:
            return None
        if not isinstance(self.rows, Records) and pa.types.is_struct(self._column(outer).type):
            return _struct_field(self._column(outer), keys)
        values = self._objects_in(outer)
        for name in keys:
            values = [None if value is None else _get(value, name) for value in values]
        return column_from(values) if any(value is not None for value in values) else None

    def _objects_in(self, name: str) -> list[Any]:
        if name not in self._objects:
            if isinstance(self.rows, Records):
                cells = self.rows.values(name)
            else:
                column = self._column(name)
                is_text = column.type in (pa.string(), pa.large_string())
                is_plain = is_text and not pc.match_substring_regex(column, r"^\[?\{").true_count
                cells = [] if is_plain else values_of(column)
            self._objects[name] = [_as_object(cell) for cell in cells]
        return self._objects[name]


def _struct_field(column: pa.Array, keys: list[str]) -> pa.Array | None:
    for name in keys:
        if not pa.types.is_struct(column.type):  # A list or a map
            column = column_from([_get(value, name) for value in values_of(column)])
        elif column.type.get_field_index(name) < 0:
            return None
        else:
            column = pc.struct_field(column, [name])
    return column


def _as_object(cell: Any) -> Any:
    """In CSV an object is JSON or, if pandas wrote it, Python."""
    if isinstance(cell, str) and cell.startswith(("{", "[{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(cell) or None
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
    return cell if isinstance(cell, dict | list) and cell else None


def _get(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [item.get(name) for item in value if isinstance(item, dict)] or None
    return value.get(name) if isinstance(value, dict) else None


def _as_integers(column: pa.Array) -> pa.Array:
    """pandas makes floats of ids that have gaps. Those of over 15 digits are beyond repair."""
    if column.type != pa.float64():
        return column
    texts = [
        f"{n:.0f}" if n is not None and n % 1 == 0 and abs(n) < EXACT_INTEGERS else None
        for n in column.to_pylist()
    ]
    return pc.coalesce(string_array(texts), column.cast(pa.string()))


def trim(column: pa.Array) -> pa.Array:
    """Also undoes the 12.0 that pandas makes of 12 in a column with gaps."""
    column = pc.utf8_trim_whitespace(column)
    if pc.ends_with(column, ".0").true_count:
        column = pc.replace_substring_regex(column, r"^(\d+)\.0$", r"\1")
    return without(column, "^$")


def without(column: pa.Array, pattern: str) -> pa.Array:
    matches = pc.match_substring_regex(column, pattern)
    return pc.if_else(matches, literal(None), column) if matches.true_count else column


def only(column: pa.Array, pattern: str) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(column, pattern), column, literal(None))


def join(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Null where any part is."""
    pieces = [literal(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*pieces, literal(between))
