"""Output that appears whole or not at all, and never in place of an input."""

import glob
import io
import os
import secrets
import shutil
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ...errors import MedIntakeError
from .files import STANDARD_STREAM, FilePath, files_below


@contextmanager
def atomic_file(path: FilePath, *, inputs: Sequence[FilePath] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only if the block ends without an exception.

    "-" is standard output. It is written directly, as devices and pipes are.
    """
    with _writing("standard output" if path == STANDARD_STREAM else path):
        if path == STANDARD_STREAM:
            _refuse_redirection(inputs)
            sys.stdout.flush()
            if isinstance(sys.stdout.buffer, io.RawIOBase):
                # PYTHONUNBUFFERED: a raw file may write part of what it is given, with no error.
                with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as file:
                    yield file
            else:
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
        elif is_stream(path):
            with Path(path).open("wb") as file:
                yield file
        else:
            _refuse_inputs(Path(path), inputs)
            with _replacing(Path(path).resolve()) as file:
                yield file


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the name `path`, which must be new or empty, if the block succeeds."""
    with _writing(path):
        if path.exists() and any(path.iterdir()):
            raise MedIntakeError(f"{path} is not empty; remove it or name a new folder.")
        partial = _partial_name(path.resolve())
        partial.mkdir(parents=True)
        try:
            yield partial
            if path.exists():
                path.resolve().rmdir()  # Windows does not rename over a folder.
            partial.rename(path.resolve())
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def scratch_folder(output: FilePath) -> TemporaryDirectory[str]:
    """For a library's own files. They hold posts, so they belong beside the output."""
    if is_stream(output):
        return TemporaryDirectory()
    path = Path(output).resolve()
    return TemporaryDirectory(".partial", _partial_prefix(path), path.parent)


def clear_leftovers(output: FilePath) -> None:
    """Removes what a killed attempt at this output left."""
    path = Path(output).resolve()
    pattern = f"{glob.escape(_partial_prefix(path))}*.partial"
    for leftover in () if is_stream(output) else path.parent.glob(pattern):
        with suppress(OSError):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()


def _partial_name(path: Path) -> Path:
    return path.with_name(f"{_partial_prefix(path)}{secrets.token_hex(4)}.partial")


def _partial_prefix(path: Path) -> str:
    """Hidden, so that what a kill leaves behind is not read as part of a folder."""
    return f".{path.name[:40]}.{zlib.crc32(os.fsencode(path.name)):08x}."


@contextmanager
def _writing(name: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.errno is None:
            raise  # A reader that has had enough, or a library's error about something else
        raise MedIntakeError(f"{name}: cannot be written: {error.strerror}.") from error


def is_stream(path: FilePath) -> bool:
    return path == STANDARD_STREAM or (Path(path).exists() and not Path(path).is_file())


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = _partial_name(path)
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _refuse_inputs(path: Path, inputs: Sequence[FilePath]) -> None:
    if path.exists() and any(os.path.samestat(path.stat(), s) for s in _statuses(inputs)):
        raise MedIntakeError(f"{path} is also an input; write the output somewhere else.")


def _refuse_redirection(inputs: Sequence[FilePath]) -> None:
    try:
        output = os.fstat(sys.stdout.fileno())
    except OSError:
        return  # Python's own stand-in for standard output
    if stat.S_ISREG(output.st_mode) and any(os.path.samestat(output, s) for s in _statuses(inputs)):
        raise MedIntakeError("Standard output goes to an input; write the output somewhere else.")


def _statuses(inputs: Sequence[FilePath]) -> Iterator[os.stat_result]:
    for source in inputs:
        with suppress(OSError):  # An input that is not a file cannot be replaced.
            if source == STANDARD_STREAM:
                yield os.fstat(sys.stdin.fileno())
            elif Path(source).is_dir():
                yield from (file.stat() for file in files_below(Path(source)))
            else:
                yield Path(source).stat()
