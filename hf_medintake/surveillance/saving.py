"""Writes a summary's page and tables. No file is replaced until all of them have their content."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from ..data import atomic_file, write_table
from ..data.formats.files import FilePath, format_of
from ..errors import MedIntakeError
from .report.page import render_page
from .study.summary import Summary

_TABLES = ("overall", "by_drug", "over_time", "by_drug_over_time")


def save_report(
    summary: Summary,
    *,
    page: FilePath | None = None,
    tables: FilePath | None = None,
    table_format: str = "csv",
    timeline: FilePath | None = None,
    inputs: Sequence[FilePath] = (),
) -> None:
    """`tables` is a folder for those that name nobody. None of `inputs` is ever replaced."""
    if page and format_of(page):
        raise MedIntakeError(f"{page}: the report is an .html page; for tables, use `tables=`.")
    if timeline and summary.anonymous and not summary.overall["users"][0].as_py():
        raise MedIntakeError("`timeline=` needs users, and this scan has none.")
    files: list[tuple[FilePath, pa.Table]] = []
    if tables:
        files += [(Path(tables, f"{n}.{table_format}"), getattr(summary, n)) for n in _TABLES]
    if timeline:  # Last, and so finished first: it is the likeliest to outgrow its format.
        files.append((timeline, summary.timeline))
    paths = [Path(path).resolve() for path in (page, *(path for path, _ in files)) if path]
    if len(set(paths)) < len(paths):
        raise MedIntakeError(f"{max(paths, key=paths.count)} is named for two outputs.")

    with ExitStack() as stack:
        if tables:
            stack.enter_context(_folder(Path(tables)))
        if page:
            file = stack.enter_context(atomic_file(page, inputs=inputs))
            file.write(render_page(summary).encode())
        for path, table in files:
            stack.enter_context(write_table(path, inputs=inputs)).write(table)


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
