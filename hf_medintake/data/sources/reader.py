"""Any input file as a stream of Arrow tables, and as batches of posts."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError
from ..formats import files
from ..formats.arrays import string_array
from ..formats.delimited import looks_delimited, read_delimited
from ..formats.files import BATCH_BYTES, BATCH_ROWS, MAX_LINE_CHARACTERS, FilePath
from ..formats.json_records import read_json
from ..options import DEFAULT_OPTIONS, ReadOptions
from .posts import Posts

_STARTS_AS_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+"')
_ARCHIVE_PREFIX = re.compile(r"\Awindow\.YTD\.[\w.]+ ?=")  # Of an account's tweets.js
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}
# A dictionary page can expand each row to a whole post, so Parquet is decoded a little at a time.
_PARQUET_ROWS = 256


def read_posts(
    sources: Sequence[FilePath], options: ReadOptions = DEFAULT_OPTIONS
) -> Iterator[Posts]:
    """Batches of posts from files, folders or "-", in order; at least one batch for each file."""
    for source in files.list_files(sources):
        for posts in read_file(source, options):
            if posts.first_row == 0:
                posts.require_text()
            yield posts


def read_texts(sources: Sequence[FilePath], options: ReadOptions = DEFAULT_OPTIONS) -> list[str]:
    """The text of every post that has one."""
    batches = read_posts(sources, options)
    return [text for posts in batches for text in posts.text.drop_null().to_pylist()]


def read_file(source: FilePath, options: ReadOptions) -> Iterator[Posts]:
    """Like `read_posts`, but for one file, which need not have a column of text."""
    name, row = files.name_of(source), 0
    empty = pa.table([string_array([])], names=[options.text_column or "text"])
    with files.open_bytes(source) as stream:
        for table in _read_tables(stream, source, options):
            for start in range(0, len(table), BATCH_ROWS):
                yield Posts(table.slice(start, BATCH_ROWS), options, name, row + start)
            row += len(table)
            if not row and table.num_columns:
                empty = table
    if not row:
        yield Posts(empty, options, name)


def _read_tables(stream: BinaryIO, source: FilePath, options: ReadOptions) -> Iterator[pa.Table]:
    name = files.name_of(source)
    head = stream.read(BATCH_BYTES)
    format = options.format or files.format_of(source) or _SIGNATURES.get(head[:4])
    if format == "parquet":
        with _seekable(head, stream) as file:
            yield from _read_parquet(file, name)
    elif format == "xlsx":
        from ..formats.xlsx import read_xlsx

        with _seekable(head, stream) as file:
            yield from read_xlsx(file, name, options)
    else:
        yield from _read_text(
            files.decode(head, stream, name, options.encoding), name, format, options
        )


def _read_text(
    chunks: Iterator[str], name: str, format: str | None, options: ReadOptions
) -> Iterator[pa.Table]:
    first = _ARCHIVE_PREFIX.sub("", next(chunks, ""))
    chunks = chain([first], chunks)
    # Tables and JSON are often saved as .txt, so only `format='txt'` takes that at its word.
    is_open = format in (None, "txt") and not options.format
    if format in ("json", "jsonl") or (is_open and _STARTS_AS_JSON.match(first)):
        yield from read_json(chunks, name, options)
        return
    blocks = files.whole_lines(chunks, name)
    top = next((block for block in blocks if not block.isspace()), None)
    if top is None:
        return
    blocks = chain([top], blocks)
    if format in ("csv", "tsv") or (is_open and looks_delimited(top, options)):
        yield from read_delimited(blocks, name, options)
    else:
        yield from map(_read_lines, blocks)


def _read_lines(block: str) -> pa.Table:
    lines = pc.split_pattern(string_array([block.replace("\r", "\n")]), "\n").flatten()
    is_post = pc.and_not(pc.binary_length(lines).cast(pa.bool_()), pc.utf8_is_space(lines))
    return pa.table([lines.filter(is_post)], names=["text"])


@contextmanager
def _seekable(head: bytes, stream: BinaryIO) -> Iterator[BinaryIO]:
    """Parquet and xlsx keep their index at the end, so a pipe is copied to disk first."""
    if stream.seekable():
        stream.seek(0)
        yield stream
        return
    with TemporaryFile() as copy:
        copy.write(head)
        shutil.copyfileobj(stream, copy)
        yield copy


def _read_parquet(file: BinaryIO, name: str) -> Iterator[pa.Table]:
    from pyarrow import parquet

    try:
        reader = parquet.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False)
        for group in map(reader.metadata.row_group, range(reader.num_row_groups)):
            if group.total_byte_size > max(group.num_rows, 1) * MAX_LINE_CHARACTERS:
                raise MedIntakeError(
                    f"{name}: rows are larger than the limit of {MAX_LINE_CHARACTERS:,} bytes."
                )
        # Plain values, or else each batch would carry its row group's whole dictionary.
        stored = reader.schema_arrow
        schema = pa.schema(
            [
                f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f
                for f in stored
            ],
            stored.metadata,
        )
        batches, size = [], 0
        for batch in reader.iter_batches(_PARQUET_ROWS, use_threads=False):
            batch.validate(full=True)
            batch = batch if schema == stored else batch.cast(schema)
            batches.append(batch)
            size += batch.get_total_buffer_size()
            if size >= 2 * BATCH_BYTES or (len(batches) + 1) * _PARQUET_ROWS > BATCH_ROWS:
                yield pa.Table.from_batches(batches).combine_chunks()
                batches, size = [], 0
        yield pa.Table.from_batches(batches, schema).combine_chunks()
    except pa.ArrowException as error:
        raise MedIntakeError(f"{name}: damaged, cut short, or not a Parquet file.") from error
