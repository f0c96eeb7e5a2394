"""Arrow arrays from Python values.

`pa.array` and `pa.scalar` import pandas where it is installed, and so does a compute function that
is handed a Python value. That would double the start-up time of a prediction, so these functions
fill the buffers themselves.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np
import pyarrow as pa

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def string_array(values: Sequence[str | None], *, large: bool = False) -> pa.Array:
    """Lone surrogates, which UTF-8 cannot hold, become U+FFFD."""
    valid = None
    try:
        encoded = list(map(str.encode, values))  # type: ignore[arg-type]
    except (TypeError, UnicodeEncodeError):
        encoded = [_encoded(value or "") for value in values]
        valid = _bitmap([value is not None for value in values])
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), "i8" if large else "i4")
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string() if large else pa.string(), len(values), buffers)


def number_array(values: np.ndarray, valid: np.ndarray | Sequence[bool] | None = None) -> pa.Array:
    """Null where `valid` is false."""
    buffers = [
        None if valid is None else _bitmap(valid),
        pa.py_buffer(np.ascontiguousarray(values)),
    ]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def numbers_of(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Integers with no nulls, as int64. `to_numpy` would import pandas."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.from_dlpack(array).astype(np.int64)


def slices(text: bytes, edges: np.ndarray) -> pa.Array:
    """Of UTF-8 text. `edges` are int64, in order: the start and the end of each slice in turn."""
    # Every other string is a slice, and the rest are what lies between them.
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(text)]
    pieces = pa.Array.from_buffers(pa.large_string(), max(edges.size - 1, 0), buffers)
    return pieces.take(number_array(np.arange(0, edges.size, 2)))


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each `range(start, start + size)`, end to end."""
    return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


@cache
def literal(text: str | None) -> pa.Scalar:
    """A constant string to pass to a compute function."""
    return string_array([text])[0]


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _LONE_SURROGATE.sub("\ufffd", text).encode()


def _bitmap(flags: np.ndarray | Sequence[bool]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(np.asarray(flags, bool), bitorder="little"))
