"""Python's containers of posts, as the same batches that files give."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import MedIntakeError, listing
from ..formats.cells import column_from
from ..formats.files import BATCH_ROWS
from ..formats.reader import Part
from ..options import ReadOptions
from .posts import Posts
from .reader import in_batches, read_posts
from .texts import as_text_array


def options_of(keywords: Mapping[str, Any]) -> ReadOptions:
    if strays := keywords.keys() - (known := vars(ReadOptions())):
        raise MedIntakeError(f"There is no option {min(strays)!r}; there are {listing(known)}.")
    return ReadOptions(**keywords)


def batches_of(posts: Any, options: ReadOptions) -> Iterator[Posts]:
    """At least one batch, from a path, a table of any library, records or strings."""
    if isinstance(posts, Path):
        yield from read_posts([posts], options)
        return
    for batch in in_batches(parts_of(posts, options), options, "the table"):
        if batch.first_row == 0:
            batch.require_columns()
        yield batch


def parts_of(posts: Any, options: ReadOptions) -> Iterator[Part]:
    def of_texts(texts: Any) -> pa.Table:
        return pa.table([as_text_array(texts)], names=[options.text_column or "text"])

    if hasattr(posts, "with_format") and hasattr(posts, "iter"):  # From `datasets`, or streamed
        yield from posts.with_format("arrow").iter(BATCH_ROWS)
    elif isinstance(posts, Mapping) or hasattr(posts, "columns"):
        yield _of_columns(posts)
    elif isinstance(posts, str):
        raise MedIntakeError("Expected posts, not one str; write [text], or Path(file) for a file.")
    elif isinstance(posts, list | tuple | Iterator):
        remaining = iter(posts)
        while part := list(islice(remaining, BATCH_ROWS)):
            are_records = {issubclass(kind, Mapping) for kind in set(map(type, part))}
            if len(are_records) > 1:
                raise MedIntakeError("Posts must be all strings or all records, not a mixture.")
            yield part if True in are_records else of_texts(part)
    else:
        yield of_texts(posts)


def _of_columns(posts: Any) -> pa.Table:
    with suppress(ValueError, TypeError, OverflowError):
        return pa.table(posts)
    try:  # Arrow refuses a column of mixed types, which may be one that nobody reads.
        names, columns = zip(*posts.items(), strict=True)
        return pa.table(
            [column_from(list(cells)) for cells in columns], names=list(map(str, names))
        )
    except (AttributeError, ValueError, TypeError) as error:
        raise MedIntakeError(f"The table's columns cannot be read: {error}") from error
