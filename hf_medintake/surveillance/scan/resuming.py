"""Scanning files, with each finished file's rows kept until the output is whole."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...data import ReadOptions, atomic_file, read_posts, write_table
from ...data.digests import digest, identity
from ...data.formats.arrays import number_array, string_array
from ...data.formats.atomic import is_stream
from ...data.formats.files import FilePath, list_files, name_of
from ...errors import MedIntakeError
from .scanner import Scanner

# A batch's rows, numbered within the batch, and how many posts it had.
Scanned = tuple[pa.Table, int]


def scan_files(
    scanner: Scanner,
    sources: Sequence[FilePath],
    output: FilePath,
    options: ReadOptions,
    *,
    format: str | None = None,
    other_inputs: Sequence[FilePath] = (),
    on_batch: Callable[[pa.Table, int], None] = lambda rows, posts: None,
) -> None:
    """With several files, rows also name their `file`, and finished ones wait in `OUTPUT.work`."""
    files = list_files(sources)
    can_resume = len(files) > 1 and not is_stream(output)
    settings = digest(scanner.identity, options) if can_resume else None
    work, first_row = Path(f"{output}.work"), 0
    with write_table(output, inputs=[*sources, *other_inputs], format=format) as writer:
        for file in files:
            batches = _scanned(scanner, file, options)
            if can_resume and not is_stream(file):
                name = digest(settings, Path(file).resolve(), identity(str(file)))
                batches = _kept(batches, work / f"{name}.scanned")
            for rows, posts in batches:
                numbers = number_array(first_row + np.asarray(rows["row"].to_pylist(), np.int64))
                rows = rows.set_column(0, "row", numbers)
                if len(files) > 1:
                    rows = rows.append_column("file", string_array([name_of(file)] * len(rows)))
                writer.write(rows)
                on_batch(rows, posts)
                first_row += posts
    if can_resume:
        _clear(work)


def _scanned(scanner: Scanner, file: FilePath, options: ReadOptions) -> Iterator[Scanned]:
    for posts in read_posts([file], options):
        if {"mention", "drug", "p_adr"} <= set(posts.table.column_names):
            raise MedIntakeError(f"{posts.origin} is itself a scan; keep it apart from the posts.")
        yield scanner.scan_batch(posts, 0), len(posts)


def _kept(batches: Iterator[Scanned], path: Path) -> Iterator[Scanned]:
    """The batches from `path`, where they are first saved if they are not there yet."""
    if path.exists():
        yield from _load(path)
        return
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with atomic_file(path) as file:
        for rows, posts in batches:
            saved = rows.replace_schema_metadata({"posts": str(posts)})
            with pa.ipc.new_stream(file, saved.schema) as stream:  # Batches' columns can differ.
                stream.write_table(saved)
            yield rows, posts


def _load(path: Path) -> Iterator[Scanned]:
    try:
        with pa.OSFile(str(path)) as file:
            while file.tell() < file.size():
                rows = pa.ipc.open_stream(file).read_all()
                yield rows.replace_schema_metadata(), int(rows.schema.metadata[b"posts"])
    except (pa.ArrowException, OSError) as error:
        raise MedIntakeError(f"{path} is damaged; delete it, and scan again.") from error


def _clear(work: Path) -> None:
    """Only our own files go, in case the folder was there before."""
    for path in (*work.glob("*.scanned"), *work.glob(".*.scanned.*.partial")):
        path.unlink()
    with suppress(OSError):
        work.rmdir()
