"""Tables that are not posts, such as scans and sheets, from files or from memory."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ...errors import MedIntakeError
from ..formats.files import FilePath, list_files, name_of
from ..options import DEFAULT_OPTIONS, ReadOptions
from .in_memory import parts_of
from .reader import in_batches, read_tables


def each_table(sources: Any) -> list[Any]:
    """The files and the tables in memory that one source, or a list of them, stands for."""
    is_several = isinstance(sources, list | tuple) and not any(map(_is_record, sources))
    found: list[Any] = []
    for source in sources if is_several else [sources]:
        if isinstance(source, FilePath):
            found += list_files(source)
        elif isinstance(source, Mapping | list) or hasattr(source, "columns"):
            found.append(source)
        else:
            raise MedIntakeError(f"Expected a table or a path, not this {type(source).__name__}.")
    return found


def named_tables(
    sources: Any, column: str | None = None
) -> Iterator[tuple[str, Iterator[pa.Table]]]:
    """For each file or table, its name for messages and its rows in batches.

    A file's header is the row that names `column`, or else a column of text.
    """
    for source in each_table(sources):
        if isinstance(source, FilePath):
            yield name_of(source), read_tables(source, ReadOptions(text_column=column))
        else:
            batches = in_batches(parts_of(source, DEFAULT_OPTIONS), DEFAULT_OPTIONS, "the table")
            yield "the table", (batch.table for batch in batches)


def _is_record(item: Any) -> bool:
    return isinstance(item, Mapping)
