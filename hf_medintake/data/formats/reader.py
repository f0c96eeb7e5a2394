"""Any file as a stream of Arrow tables or, if it is JSON, of lists of objects."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from .arrays import string_array
from .delimited import looks_delimited, read_delimited
from .files import FilePath, format_of, open_bytes
from .json_records import read_json
from .records import Record
from .request import Request
from .text import decode, whole_lines

Part: TypeAlias = pa.Table | list[Record]

_STARTS_AS_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+"')
_ASSIGNMENT = re.compile(r"\Awindow\.YTD\.[\w.]+ ?=")  # What makes an archive's JSON JavaScript
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}
_HEAD_BYTES = 64


def read_parts(path: FilePath, request: Request) -> Iterator[Part]:
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
        format = request.options.format or format_of(path) or _SIGNATURES.get(head[:4])
        if format == "parquet":
            from .parquet import read_parquet

            with _seekable(head, stream) as file:
                yield from read_parquet(file, request.name)
        elif format == "xlsx":
            from .xlsx import read_xlsx

            with _seekable(head, stream) as file:
                yield from read_xlsx(file, request)
        else:
            chunks = decode(stream, request.name, request.options.encoding, head)
            yield from _read_text(chunks, format, request)


def _read_text(chunks: Iterator[str], format: str | None, request: Request) -> Iterator[Part]:
    first, is_script = _ASSIGNMENT.subn("", next(chunks, ""))
    chunks = chain([first], chunks)
    # Tables and JSON are often saved as .txt, so only `format="txt"` takes that at its word.
    is_open = format in (None, "txt") and not request.options.format
    if format in ("json", "jsonl") or (is_open and (is_script or _STARTS_AS_JSON.match(first))):
        yield from read_json(chunks, request)
        return
    blocks = whole_lines(chunks, request.name)
    top = next((block for block in blocks if not block.isspace()), None)
    if top is None:
        return
    blocks = chain([top], blocks)
    if format in ("csv", "tsv") or (is_open and looks_delimited(top, request)):
        yield from read_delimited(blocks, request)
    else:
        yield from map(_read_lines, blocks)


def _read_lines(block: str) -> pa.Table:
    lines = pc.split_pattern(string_array([block.replace("\r", "\n")]), "\n").flatten()
    is_filled = pc.and_not(pc.binary_length(lines).cast(pa.bool_()), pc.utf8_is_space(lines))
    return pa.table([lines.filter(is_filled)], names=["text"])


@contextmanager
def _seekable(head: bytes, stream: BinaryIO) -> Iterator[BinaryIO]:
    """Parquet and xlsx keep their index at the end, so a pipe or a .gz is copied to disk first."""
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        yield stream
        return
    with TemporaryFile() as copy:
        copy.write(head)
        shutil.copyfileobj(stream, copy)
        yield copy
