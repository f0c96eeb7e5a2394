"""Which files a path stands for, and their bytes."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import MedIntakeError
from .text import decode, whole_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FilePath = str | Path
STANDARD_STREAM = "-"

BATCH_ROWS = 30_000
MAX_COLUMNS = 1_000


def _gzip(file: BinaryIO, mode: str) -> Any:
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)


def _zstd(file: BinaryIO, mode: Any) -> Any:
    # As Reddit's monthly dumps need
    window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    return zstd.open(file, mode, options=window if mode == "rb" else None)


_COMPRESSIONS: dict[str, Callable[[BinaryIO, Any], Any]] = {
    ".gz": _gzip,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstd,
    ".zstd": _zstd,
}
_FORMATS = {
    **{f".{name}": name for name in ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")},
    ".ndjson": "jsonl",
    ".tab": "tsv",
}
# An account's archive also has its likes and private messages as .js files.
_ARCHIVED_TWEETS = re.compile(r"tweets?(-part\d+)?\.js$", re.IGNORECASE)
# Hidden files, Excel's lock files, notes about the data, and what Spark and macOS leave behind
_NOT_DATA = re.compile(
    r"\.|~\$|(?i:readme|licen[cs]e)\b"
    r"|(_temporary|_delta_log|_spark_metadata|__MACOSX)$"
)


def compression_of(path: FilePath) -> Callable[[BinaryIO, str], BinaryIO] | None:
    """What wraps the open file, given the mode "rb" or "wb"."""
    return _COMPRESSIONS.get(Path(path).suffix.lower())


def format_of(path: FilePath) -> str | None:
    uncompressed = Path(path).with_suffix("") if compression_of(path) else Path(path)
    return _FORMATS.get(uncompressed.suffix.lower())


def name_of(path: FilePath) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def list_files(
    paths: FilePath | Sequence[FilePath], skipped: list[str] | None = None
) -> list[FilePath]:
    """The paths, each folder replaced by the data files anywhere below it in order of name.

    `skipped` is given whatever else the folders hold.
    """
    files: list[FilePath] = []
    for path in [paths] if isinstance(paths, FilePath) else paths:
        if path != STANDARD_STREAM and not Path(path).exists():
            raise MedIntakeError(f"{path}: no such file or folder.")
        if path == STANDARD_STREAM or not Path(path).is_dir():
            files.append(path)
        elif found := list(files_below(Path(path), skipped)):
            files += found
        else:
            raise MedIntakeError(f"{path}: this folder has no {', '.join(_FORMATS)} file.")
    return files


def files_below(folder: Path, skipped: list[str] | None = None) -> Iterator[Path]:
    with _reading(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        is_data = format_of(path) or compression_of(path) or _ARCHIVED_TWEETS.search(path.name)
        if _NOT_DATA.match(path.name) or not (is_data or path.is_dir()):
            if skipped is not None:
                skipped.append(path.name)
        elif path.is_dir():
            yield from files_below(path, skipped)
        else:
            yield path


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed."""
    with _reading(path):
        if path == STANDARD_STREAM:
            yield sys.stdin.buffer
            return
        with Path(path).open("rb") as file:
            decompress = compression_of(path)
            yield decompress(file, "rb") if decompress else file


def lines_of(path: FilePath) -> Iterator[str]:
    """The lines of a text file that is no table."""
    name = name_of(path)
    with open_bytes(path) as stream:
        for block in whole_lines(decode(stream, name, None), name):
            # `splitlines` would also break at characters that can be part of a word.
            yield from (line.removesuffix("\n") for line in io.StringIO(block, newline=None))


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number else " ".join(str(error).split())
        raise MedIntakeError(f"{name_of(path)}: cannot be read: {cause}.") from error
