"""Which files a source stands for, and their bytes and text."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from ...errors import MedIntakeError

FilePath = str | Path
STANDARD_STREAM = "-"

BATCH_ROWS = 30_000
BATCH_BYTES = 2_000_000
MAX_LINE_CHARACTERS = 8_000_000
MAX_COLUMNS = 1_000

_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_FORMATS = {
    **{f".{name}": name for name in ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")},
    ".ndjson": "jsonl",
    ".tab": "tsv",
}
# Hidden files, Spark's markers, Excel's lock files and notes about the data.
_NOT_DATA = re.compile(r"[._]|~\$|(readme|licen[cs]e)\b", re.IGNORECASE)


def compression_of(path: FilePath) -> str | None:
    return _COMPRESSIONS.get(Path(path).suffix.lower())


def format_of(path: FilePath) -> str | None:
    uncompressed = Path(path).with_suffix("") if compression_of(path) else Path(path)
    return _FORMATS.get(uncompressed.suffix.lower())


def name_of(source: FilePath) -> str:
    return "standard input" if source == STANDARD_STREAM else str(source)


def list_files(sources: FilePath | Sequence[FilePath]) -> list[FilePath]:
    """The sources, each folder replaced by the data files anywhere below it in order of name."""
    files: list[FilePath] = []
    for source in [sources] if isinstance(sources, FilePath) else sources:
        if source != STANDARD_STREAM and not Path(source).exists():
            raise MedIntakeError(f"{source}: no such file or folder.")
        if source == STANDARD_STREAM or not Path(source).is_dir():
            files.append(source)
        elif found := list(files_below(Path(source))):
            files += found
        else:
            raise MedIntakeError(f"{source}: this folder has no {', '.join(_FORMATS)} file.")
    return files


def files_below(folder: Path) -> Iterator[Path]:
    with _reading(folder):
        paths = sorted(path for path in folder.iterdir() if not _NOT_DATA.match(path.name))
    for path in paths:
        if path.is_dir():
            yield from files_below(path)
        elif format_of(path) or compression_of(path):
            yield path


@contextmanager
def open_bytes(source: FilePath) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed."""
    with _reading(source):
        if source == STANDARD_STREAM:
            yield sys.stdin.buffer
            return
        with Path(source).open("rb") as file:
            codec = compression_of(source)
            yield pa.CompressedInputStream(file, codec) if codec else file


@contextmanager
def _reading(source: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else " ".join(str(error).split())
        if "requires too much memory" in cause:  # Reddit's monthly dumps use a 2 GB window.
            cause += "; unpack it with `zstd -dc --long=31` and pipe that in"
        raise MedIntakeError(f"{name_of(source)}: cannot be read: {cause}.") from error


def decode(data: bytes, stream: BinaryIO, name: str, encoding: str | None) -> Iterator[str]:
    """The text of `data` and the rest of its stream, in chunks that may end anywhere."""
    encoding = encoding or ("utf-8" if data.isascii() else _encoding_of(data))
    decoder = codecs.getincrementaldecoder(encoding)()
    line, mark = 1, "\ufeff"
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
            raise MedIntakeError(
                f"{name}, line {line}: this is not {encoding} text; "
                "repair the line, or name the encoding, as in `encoding='cp1252'`."
            ) from None
        if not data:
            return
        yield text.removeprefix(mark)
        line, mark = line + text.count("\n"), ""
        data = stream.read(BATCH_BYTES)


def _encoding_of(head: bytes) -> str:
    import chardet

    # UTF-8 with one damaged byte is also valid Windows-1252, and would be garbled without a word.
    has_utf8 = not head.decode("utf-8", "ignore").isascii()
    candidates = ["utf-8", "utf-8-sig", "utf-16", *([] if has_utf8 else ["cp1252"])]
    found = chardet.detect(
        head, max_bytes=BATCH_BYTES, include_encodings=candidates, no_match_encoding="utf-8"
    )["encoding"]
    return found or "utf-8"


def whole_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """The same text in blocks that end where a line does."""
    line, rest = 1, ""
    for chunk in chunks:
        text = rest + chunk
        # A final CR may be half of a CRLF.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        block, rest = text[:end], text[end:]
        if block:
            yield block
            line += count_lines(block)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise MedIntakeError(
                f"{name}, line {line}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
    if rest:
        yield rest + "\n"


def count_lines(text: str) -> int:
    """The line ends in `text`: LF, CRLF or CR."""
    lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + lone_returns


def lines_of(source: FilePath) -> Iterator[str]:
    """The lines of a text file that is no table."""
    name = name_of(source)
    with open_bytes(source) as stream:
        for block in whole_lines(decode(stream.read(BATCH_BYTES), stream, name, None), name):
            # `splitlines` would also break at characters that can be part of a word.
            yield from (line.removesuffix("\n") for line in io.StringIO(block, newline=None))
