"""Files, as batches of posts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ...errors import MedIntakeError
from ..formats.arrays import string_array
from ..formats.cells import values_of
from ..formats.files import BATCH_ROWS, MAX_COLUMNS, FilePath, list_files, name_of
from ..formats.reader import Part, read_parts
from ..formats.records import Records
from ..formats.request import Request
from ..options import DEFAULT_OPTIONS, ReadOptions
from .fields import Rows
from .names import SMM4H_LAYOUTS, USUAL_KEYS, text_keys
from .pages import holds_pages, unwrapped
from .posts import Posts
from .tally import Tally


def read_posts(
    sources: Sequence[FilePath],
    options: ReadOptions = DEFAULT_OPTIONS,
    tally: Tally | None = None,
) -> Iterator[Posts]:
    """Batches of posts from files, folders or "-", in order; at least one batch for each file."""
    outputs = EarlierOutputs(sources)
    for path in list_files(sources, tally.skipped_files if tally else None):
        for posts in read_file(path, options, tally):
            if posts.first_row == 0:
                posts.require_columns()
                outputs.check(path, posts.fields.names if len(posts) else [])
            if tally:
                tally.count(posts)
            yield posts


def read_texts(sources: Sequence[FilePath], options: ReadOptions = DEFAULT_OPTIONS) -> list[str]:
    """The text of every post that has one."""
    batches = read_posts(sources, options)
    return [text for posts in batches for text in posts.text.drop_null().to_pylist()]


def read_tables(path: FilePath, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[pa.Table]:
    """One file's rows, whatever its columns are."""
    return (posts.table for posts in read_file(path, options))


def read_file(path: FilePath, options: ReadOptions, tally: Tally | None = None) -> Iterator[Posts]:
    """Like `read_posts`, but for one file, which need not have a column of text."""
    name, on_skip = name_of(path), (tally or Tally()).count_broken
    request = Request(name, options, text_keys(options), USUAL_KEYS, SMM4H_LAYOUTS, on_skip)
    return in_batches(read_parts(path, request), options, name)


def in_batches(parts: Iterable[Part], options: ReadOptions, origin: str) -> Iterator[Posts]:
    """At least one batch. Files and every kind of table come through here."""
    empty, row = pa.table([string_array([])], names=[options.text_column or "text"]), 0
    for part in parts:
        for rows in _split(part, options, origin):
            yield Posts(rows, options, origin, row)
            row += len(rows)
        if not row and not isinstance(part, list) and part.num_columns and not holds_pages(part):
            empty = part
    if not row:
        yield Posts(empty, options, origin)


def _split(part: Part, options: ReadOptions, origin: str) -> Iterator[Rows]:
    for start in range(0, len(part), BATCH_ROWS):
        rows = part[start : start + BATCH_ROWS]
        if not isinstance(rows, list):
            if not holds_pages(rows):
                yield rows
                continue
            columns = [values_of(column.combine_chunks()) for column in rows.columns]
            rows = [
                dict(zip(rows.column_names, r, strict=True)) for r in zip(*columns, strict=True)
            ]
        if records := Records(list(unwrapped(rows, options))):
            if len(records.column_names) > MAX_COLUMNS:
                raise MedIntakeError(
                    f"{origin}: more than the limit of {MAX_COLUMNS:,} different keys."
                )
            yield records


class EarlierOutputs:
    """Refuses a folder that holds both posts and predictions: each post would be read twice."""

    def __init__(self, paths: Sequence[FilePath]) -> None:
        self._named = {Path(path) for path in ([paths] if isinstance(paths, FilePath) else paths)}
        self._first: dict[bool, FilePath] = {}

    def check(self, path: FilePath, columns: Sequence[str]) -> None:
        """`columns` is empty for a file with no posts."""
        is_output = "label" in columns and any(name.startswith("p_") for name in columns)
        if columns and Path(path) not in self._named:
            self._first.setdefault(is_output, path)
        if len(self._first) > 1:
            raise MedIntakeError(
                f"{self._first[True]} is an earlier output, so its posts would be read twice; "
                "move it out of the folder."
            )
