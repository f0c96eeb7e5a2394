"""Writes a stream of Arrow tables as one file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...errors import MedIntakeError
from .arrays import literal, string_array
from .atomic import atomic_file, clear_leftovers, is_stream, scratch_folder
from .cells import as_json, as_strings
from .files import MAX_COLUMNS, FilePath, compression_of, format_of
from .formulas import guard_formulas
from .lists import with_lists_joined
from .merge import conform, merge_schemas

TABLE_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx")
WRITE_FORMATS = (*TABLE_FORMATS, "run")
_MAX_XLSX_ROWS = 1_048_575
# Control characters other than tab and line feed, and those that change the direction of text
UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"


@dataclass(frozen=True)
class TableWriter:
    write: Callable[[pa.Table], None]
    metadata: dict[bytes, bytes] = field(default_factory=dict)  # Only Parquet keeps it.


@contextmanager
def write_table(
    path: FilePath,
    *,
    inputs: Sequence[FilePath],
    format: str | None = None,
    join_lists: bool = True,
) -> Iterator[TableWriter]:
    """Writes `path` when the block ends without an exception. The tables' columns may differ.

    `format` defaults to the extension's, and to JSON Lines for "-", which is standard output.
    In CSV, TSV and xlsx a list is its items joined with "; " or, without `join_lists`, JSON.
    """
    format = format or format_of(path) or ("jsonl" if is_stream(path) else None)
    if format not in WRITE_FORMATS:
        extensions = ", ".join(f".{name}" for name in TABLE_FORMATS)
        raise MedIntakeError(f"{path}: the name of the output must end in one of {extensions}.")
    compress = compression_of(path)
    if compress and format in ("parquet", "xlsx"):
        raise MedIntakeError(f"{path}: {format} is compressed already; drop {Path(path).suffix}.")
    clear_leftovers(path)
    with ExitStack() as stack:
        file = stack.enter_context(atomic_file(path, inputs=inputs))
        if file.isatty():
            if format in ("parquet", "xlsx"):
                raise MedIntakeError(f"A terminal cannot show {format}; write it to a file.")
            file = cast(BinaryIO, _Terminal(file))
        if compress:
            file = stack.enter_context(compress(file, "wb"))
            file.write(b"")  # With no write at all, zstd leaves no frame, which it cannot read.
        if format in _ROW_BY_ROW:
            yield TableWriter(partial(_ROW_BY_ROW[format], file))
            return
        # Beside the output, because the system's temporary folder may be in memory.
        folder = None if is_stream(path) else Path(path).resolve().parent
        joins = join_lists and format in ("csv", "tsv", "xlsx")
        spool = _Spool(stack.enter_context(TemporaryFile(dir=folder)), format)
        writer = TableWriter(lambda rows: spool.append(with_lists_joined(rows) if joins else rows))
        yield writer
        if format == "xlsx":
            from .xlsx_writer import write_xlsx

            write_xlsx(
                file, spool.schema, spool.tables(), stack.enter_context(scratch_folder(path))
            )
        else:
            _WHOLE_FILE[format](file, spool.schema.with_metadata(writer.metadata), spool.tables())


class _Terminal:
    """Shows control characters as JSON escapes, so that a post cannot drive the terminal."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def write(self, data: bytes | pa.Buffer) -> None:
        text = bytes(data).decode(errors="surrogateescape")
        shown = re.sub(UNPRINTABLE, lambda match: f"\\u{ord(match[0]):04x}", text)
        self.file.write(shown.encode(errors="surrogateescape"))


class _Spool:
    """Keeps tables on disk until the last has come, since any of them may add to the header."""

    def __init__(self, file: BinaryIO, format: str) -> None:
        self.file, self.format = file, format
        self.schema = pa.schema([])
        self.sizes: list[int] = []
        self.rows = 0

    def append(self, table: pa.Table) -> None:
        self.rows += len(table)
        if self.format == "xlsx" and self.rows > _MAX_XLSX_ROWS:
            raise MedIntakeError(
                f"Excel holds {_MAX_XLSX_ROWS:,} rows; write .csv, .jsonl or .parquet instead."
            )
        self.schema = merge_schemas(self.schema, table.schema)
        if len(self.schema) > 2 * MAX_COLUMNS:  # A batch's worth, and room for our own
            raise MedIntakeError(f"More than {2 * MAX_COLUMNS:,} columns; write .jsonl instead.")
        start = self.file.tell()
        with pa.ipc.new_stream(self.file, table.schema) as stream:
            stream.write_table(table)
        self.sizes.append(self.file.tell() - start)

    def tables(self) -> Iterator[pa.Table]:
        self.file.seek(0)
        for size in self.sizes:
            table = pa.ipc.open_stream(self.file.read(size)).read_all()
            if len(table):
                yield conform(table, self.schema)


def _json_objects(table: pa.Table, ending: str) -> pa.Buffer:
    """The rows as JSON objects, each followed by `ending`."""
    parts: list[pa.Array | pa.Scalar] = []
    for name, column in zip(as_json(string_array(table.column_names)), table.columns, strict=True):
        opening = string_array([f"{',' if parts else '{'}{name.as_py()}:"])[0]
        parts += [opening, pc.coalesce(as_json(column.combine_chunks()), literal("null"))]
    return _joined(*parts, literal("}" + ending))


def _joined(*parts: pa.Array | pa.Scalar) -> pa.Buffer:
    """Row after row of the parts side by side, which is just the data buffer of their join."""
    rows = pc.binary_join_element_wise(*parts, literal(""), null_handling="replace")
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]


def _write_json_lines(file: BinaryIO, table: pa.Table) -> None:
    if len(table):
        file.write(_json_objects(table, "\n"))


def _write_run(file: BinaryIO, table: pa.Table) -> None:
    if len(table):
        ids, classes = (column.combine_chunks() for column in table.columns)
        file.write(_joined(guard_formulas(ids), literal("\t"), classes, literal("\n")))


def _write_json(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    file.write(b"[")
    for index, table in enumerate(tables):
        file.write(b",\n" if index else b"\n")
        file.write(_json_objects(table, ",\n")[:-2])
    file.write(b"\n]\n")


def _write_delimited(
    file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], *, delimiter: str
) -> None:
    names = guard_formulas(string_array(schema.names)).to_pylist()
    header = pa.table([string_array([])] * len(names), names=names)
    csv.write_csv(header, file, csv.WriteOptions(delimiter=delimiter))
    for table in tables:
        columns = [_csv_cells(column.combine_chunks()) for column in table.columns]
        if all(column.null_count for column in columns):
            # A row of bare separators would be taken for an empty one.
            columns[0] = pc.coalesce(columns[0].cast(pa.string()), literal(""))
        options = csv.WriteOptions(include_header=False, delimiter=delimiter)
        csv.write_csv(pa.table(columns, names=names), file, options)


def _csv_cells(column: pa.Array) -> pa.Array:
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return column if is_number else guard_formulas(as_strings(column))


def _write_parquet(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


_ROW_BY_ROW = {"jsonl": _write_json_lines, "run": _write_run}
_WHOLE_FILE: dict[str, Callable[[BinaryIO, pa.Schema, Iterable[pa.Table]], None]] = {
    "csv": partial(_write_delimited, delimiter=","),
    "tsv": partial(_write_delimited, delimiter="\t"),
    "json": _write_json,
    "parquet": _write_parquet,
}
