"""Writes scans, sheets and reports. No file is replaced until all of them have their content."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from ..data import atomic_file, write_table
from ..data.formats.atomic import is_stream
from ..data.formats.files import FilePath, compression_of, format_of
from ..errors import MedIntakeError
from .provenance import read_provenance, writing_scan
from .report.page import render_page
from .study.sheet import write_workbook
from .study.summary import Summary

_TABLES = (
    *("overall", "by_drug", "by_class", "by_brand"),
    *("over_time", "by_drug_over_time", "by_class_over_time"),
    *("reactions", "signals", "switches", "accuracy"),
)


def save_scan(scan: pa.Table, path: FilePath) -> None:
    """In the format that the name says, and with the provenance that the table has."""
    with writing_scan(path, lambda: read_provenance(scan), inputs=()) as writer:
        writer.write(scan)


def save_sheet(sheet: pa.Table, path: FilePath, *, inputs: Sequence[FilePath] = ()) -> None:
    """An existing file is never replaced: it may hold hours of labelling."""
    if not is_stream(path) and Path(path).exists():
        raise MedIntakeError(f"{path} exists, and may be filled in; remove it or name a new file.")
    if format_of(path) == "xlsx" and not compression_of(path):
        with atomic_file(path, inputs=inputs) as file:
            write_workbook(file, sheet)
    else:
        with write_table(path, inputs=inputs) as writer:
            writer.write(sheet)


def save_report(
    summary: Summary,
    *,
    page: FilePath | None = None,
    tables: FilePath | None = None,
    table_format: str = "csv",
    timeline: FilePath | None = None,
    rows: FilePath | None = None,
    inputs: Sequence[FilePath] = (),
) -> None:
    """`tables` is a folder for those that name nobody. None of `inputs` is ever replaced."""
    if page and format_of(page):
        raise MedIntakeError(f"{page}: the report is an .html page; for tables, use `tables=`.")
    if timeline and summary.anonymous and summary.unit == "posts":
        raise MedIntakeError("`timeline=` needs users, and this scan has none.")
    files: list[tuple[FilePath, pa.Table | str]] = [(page, render_page(summary))] if page else []
    if tables:
        files += [(Path(tables, f"{n}.{table_format}"), getattr(summary, n)) for n in _TABLES]
        files.append((Path(tables, "methods.md"), summary.methods + "\n"))
    # Last, and so finished first: they are the likeliest to outgrow their format.
    files += [(timeline, summary.timeline)] if timeline else []
    files += [(rows, summary.rows)] if rows else []
    paths = [Path(path).resolve() for path, _ in files]
    if len(set(paths)) < len(paths):
        raise MedIntakeError(f"{max(paths, key=paths.count)} is named for two outputs.")

    # A pipe's reader may leave early, which must not undo the files.
    with _folder(Path(tables)) if tables else ExitStack():
        _write([(path, content) for path, content in files if not is_stream(path)], inputs)
    _write([(path, content) for path, content in files if is_stream(path)], inputs)


def _write(files: Sequence[tuple[FilePath, pa.Table | str]], inputs: Sequence[FilePath]) -> None:
    with ExitStack() as stack:
        for path, content in files:
            if isinstance(content, str):
                stack.enter_context(atomic_file(path, inputs=inputs)).write(content.encode())
            else:
                stack.enter_context(write_table(path, inputs=inputs)).write(content)


@contextmanager
def _folder(path: Path) -> Iterator[None]:
    """Unlike `atomic_folder`, it may hold the tables of an earlier run."""
    is_new = not path.is_dir()
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise MedIntakeError(f"{path}: cannot be made a folder: {error.strerror}.") from error
    try:
        yield
    except BaseException:
        if is_new:
            with suppress(OSError):
                path.rmdir()
        raise
