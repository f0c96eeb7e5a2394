"""Python's containers of posts, as the same batches that files give."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import MedIntakeError, listing
from ..formats.cells import column_from
from ..formats.files import BATCH_ROWS
from ..options import ReadOptions
from .posts import Posts
from .reader import read_posts
from .texts import as_text_array, is_missing


def options_of(keywords: Mapping[str, str]) -> ReadOptions:
    if strays := keywords.keys() - (known := vars(ReadOptions())):
        raise MedIntakeError(f"There is no option {min(strays)!r}; there are {listing(known)}.")
    return ReadOptions(**keywords)


def batches_of(posts: Any, options: ReadOptions) -> Iterator[Posts]:
    """At least one batch, from a path, a table of any library, records or strings."""
    if isinstance(posts, Path):
        yield from read_posts([posts], options)
        return
    row = 0
    for table in _tables(posts, options):
        for start in range(0, max(len(table), 1), BATCH_ROWS):
            batch = Posts(table.slice(start, BATCH_ROWS), options, first_row=row + start)
            if batch.first_row == 0:
                batch.require_text()
            yield batch
        row += len(table)


def _tables(posts: Any, options: ReadOptions) -> Iterator[pa.Table]:
    def of_texts(texts: Any) -> pa.Table:
        return pa.table([as_text_array(texts)], names=[options.text_column or "text"])

    if hasattr(posts, "with_format") and hasattr(posts, "num_rows"):  # A `datasets.Dataset`
        yield posts.with_format("arrow")[:]
    elif isinstance(posts, Mapping) or hasattr(posts, "columns"):
        yield _of_columns(posts)
    elif isinstance(posts, str):
        raise MedIntakeError("Expected posts, not one str; write [text], or Path(file) for a file.")
    elif isinstance(posts, list | tuple | Iterator):
        for part in _parts(posts):
            yield _of_records(part) if part and isinstance(part[0], Mapping) else of_texts(part)
    else:
        yield of_texts(posts)


def _of_columns(posts: Any) -> pa.Table:
    with suppress(ValueError, TypeError, OverflowError):
        return pa.table(posts)
    try:  # Arrow refuses a column of mixed types, which may be one that nobody reads.
        names, columns = zip(*posts.items(), strict=True)
        values = ([None if is_missing(cell) else cell for cell in column] for column in columns)
        return pa.table(list(map(column_from, values)), names=list(map(str, names)))
    except (AttributeError, ValueError, TypeError) as error:
        raise MedIntakeError(f"The table's columns cannot be read: {error}") from error


def _parts(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    yield list(islice(remaining, BATCH_ROWS))
    yield from iter(lambda: list(islice(remaining, BATCH_ROWS)), [])


def _of_records(records: list[Any]) -> pa.Table:
    if not all(isinstance(record, Mapping) for record in records):
        raise MedIntakeError("Posts must be all strings or all records, and these are mixed.")
    names = list(dict.fromkeys(chain.from_iterable(records)))
    columns = [column_from([record.get(name) for record in records]) for name in names]
    return pa.table(columns, names=list(map(str, names)))
