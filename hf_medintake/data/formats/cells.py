"""Column values as JSON and as text.

A column that is nested or of mixed types in a JSON file has the Arrow type `JSON`: each cell is the
value's JSON text, so that nothing about it is guessed or lost.
"""

import base64
import json
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import literal, number_array, string_array

JSON = pa.json_()
EXACT_INTEGERS = 10**15  # A spreadsheet keeps 15 digits, and a float as many.

_NUMBER_TYPES = {bool: "i1", int: "i8", float: "f8"}


def is_missing(value: Any) -> bool:
    """Each library has its own way of saying so."""
    pandas = sys.modules.get("pandas")
    is_nan = isinstance(value, float | np.floating) and value != value
    return (
        value is None
        or bool(is_nan)
        or any(value is getattr(pandas, n, None) for n in ("NA", "NaT"))
    )


def _stand_in(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return value.tolist()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


_dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_stand_in).encode


def column_from(values: Sequence[Any]) -> pa.Array:
    """The array that holds these JSON values exactly."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= {str, int, bool, dict, list}:
        values = [None if is_missing(value) else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    kind = kinds.pop() if len(kinds) == 1 else object
    if kind is str:
        return string_array(values)
    if kind in _NUMBER_TYPES:
        try:
            numbers = np.array([0 if v is None else v for v in values], _NUMBER_TYPES[kind])
        except OverflowError:
            pass  # Past 64 bits, an integer keeps its digits as JSON text.
        else:
            array = number_array(numbers, [value is not None for value in values])
            return array.cast(pa.bool_()) if kind is bool else array
    return pa.ExtensionArray.from_storage(JSON, _dump_each(values))


def values_of(column: pa.Array) -> list[Any]:
    """The reverse of `column_from`."""
    if column.type == JSON:
        return [cell and json.loads(cell) for cell in column.storage.to_pylist()]
    return column.to_pylist(maps_as_pydicts="lossy")


def as_json(column: pa.Array) -> pa.Array:
    """Each cell's JSON text; null stays null."""
    kind = column.type
    if kind == JSON:
        return column.storage
    if pa.types.is_dictionary(kind):
        return as_json(column.dictionary_decode())
    if _needs_python(kind):
        return _dump_each(column.to_pylist())
    text = column.cast(pa.string())
    if pa.types.is_floating(kind):
        numbers = column.cast(pa.float64())
        if pc.equal(pc.floor(numbers), numbers).true_count:  # Arrow writes 2.0 as 2.
            text = pc.replace_substring_regex(text, r"^-?\d+$", r"\0.0")
        return pc.if_else(pc.is_finite(numbers), text, literal(None))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return text
    quoted = pc.binary_join_element_wise(literal('"'), text, literal('"'), literal(""))
    needs_escapes = pc.match_substring_regex(text, r'["\\\x00-\x1f]')
    escaped = _dump_each(text.filter(needs_escapes).to_pylist())
    return pc.replace_with_mask(quoted, needs_escapes, escaped) if len(escaped) else quoted


def as_strings(column: pa.Array) -> pa.Array:
    """Each cell as a person would type it: text as it is, nested values as JSON."""
    if pa.types.is_dictionary(column.type):
        return as_strings(column.dictionary_decode())
    if not _needs_python(column.type):
        return column.cast(pa.string())
    cells = as_json(column)
    is_text = pc.starts_with(cells, '"')
    texts = string_array([json.loads(cell) for cell in cells.filter(is_text).to_pylist()])
    return pc.replace_with_mask(cells, is_text, texts)


def plain_strings(column: pa.Array) -> pa.Array | None:
    """`as_strings` with objects and lists as null, or None if the column has nothing else."""
    if not holds_objects(column):
        return as_strings(column)
    if column.type != JSON or not (is_object := _is_object(column)).false_count:
        return None
    return pc.if_else(is_object, literal(None), as_strings(column))


def holds_objects(column: pa.Array) -> bool:
    """Whether any cell is an object or a list."""
    if column.type == JSON:
        return bool(_is_object(column).true_count)
    return pa.types.is_nested(column.type)


def _is_object(column: pa.Array) -> pa.Array:
    return pc.match_substring_regex(column.storage, r"^[\[{]")


def _needs_python(kind: pa.DataType) -> bool:
    """Whether Arrow cannot be relied on to cast this type to text."""
    is_bytes = kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind)
    return is_bytes or pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)


def _dump_each(values: Sequence[Any]) -> pa.Array:
    return string_array([None if value is None else _dump(value) for value in values])
