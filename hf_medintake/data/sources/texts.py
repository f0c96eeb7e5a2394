"""Posts from any Python container, as one Arrow array."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError
from ..formats.arrays import string_array
from ..formats.cells import is_missing

MAX_POST_CHARACTERS = 1_000_000
TOO_LONG = f"is longer than the limit of {MAX_POST_CHARACTERS:,} characters; split or remove it"

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def as_text_array(texts: Any) -> pa.Array:
    """A `large_string` array with one entry a post, null where the post is None, NaN or `pd.NA`."""
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        array = _from_arrow(texts)
    else:
        _require_column(texts)
        values = texts.tolist() if hasattr(texts, "tolist") else list(texts)
        if set(map(type, values)) != {str}:
            values = [t if isinstance(t, str) else _missing(t, i) for i, t in enumerate(values)]
        array = string_array(values, large=True)
    if (index := first_overlong(array)) is not None:
        raise MedIntakeError(f"The post at index {index} {TOO_LONG}.")
    return array


def first_overlong(texts: pa.Array) -> int | None:
    """The position of the first post that is past the limit, if there is one."""
    if (
        texts.get_total_buffer_size() <= MAX_POST_CHARACTERS
        or _longest(texts) <= MAX_POST_CHARACTERS
    ):
        return None
    lengths = enumerate(pc.utf8_length(texts).to_pylist())
    return next((index for index, n in lengths if n and n > MAX_POST_CHARACTERS), None)


def _longest(texts: pa.Array) -> int:
    """In bytes, which Arrow knows without reading the text."""
    return pc.max(pc.binary_length(texts)).as_py() or 0


def _require_column(texts: Any) -> None:
    kind = type(texts).__name__
    if isinstance(texts, str | bytes):
        raise MedIntakeError(f"Expected a list of posts, not one {kind}; write [text].")
    is_table = isinstance(texts, Mapping) or hasattr(type(texts), "column_names")
    if is_table or getattr(texts, "ndim", 1) != 1 or not isinstance(texts, Iterable):
        raise MedIntakeError(f"Expected a list or a single column of posts, not this {kind}.")


def _from_arrow(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    if texts.null_count == len(texts):
        return pa.nulls(len(texts), pa.large_string())
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if kind not in _TEXT_TYPES:
        raise MedIntakeError(f"Posts must be text, but this column holds {kind}.")
    texts = texts.cast(pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def _missing(value: Any, index: int) -> Any:
    if is_missing(value):
        return None
    raise MedIntakeError(
        f"Posts must be text, but the one at index {index} is of type {type(value).__name__}."
    )
