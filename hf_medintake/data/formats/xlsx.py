"""Reads and writes Excel workbooks. Cells are read as text, and text is never a formula."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any, BinaryIO

import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.cell import WriteOnlyCell

from ...errors import MedIntakeError, listing
from ..options import ReadOptions
from .cells import as_strings
from .files import BATCH_BYTES, BATCH_ROWS
from .grid import HEADER_SEARCH_ROWS, Header, Row, filled, find_header

MAX_UNPACKED_BYTES = 100_000_000
MAX_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15  # Excel keeps 15 digits.

# The format spells a character that XML cannot hold as _x001B_, and a real "_x" as _x005F_x.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    SyntaxError,
    LookupError,
    TypeError,
    ValueError,
)


def read_xlsx(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[pa.Table]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise MedIntakeError(
                f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB "
                "for a workbook; save it as CSV."
            )
        workbook = _Workbook(file)
        yield from _read_sheet(workbook, _choose_sheet(workbook, name, options), name, options)
    except MedIntakeError:
        raise
    except _DAMAGE as error:
        raise MedIntakeError(f"{name}: damaged, or not an xlsx workbook; save it again.") from error


class _Workbook:
    """openpyxl opens a file for its formulas or for their results; this has both at hand."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.typed = self._open(data_only=False)
        self.titles = [sheet.title for sheet in self.typed.worksheets]

    @cached_property
    def computed(self) -> Any:
        return self._open(data_only=True)

    def _open(self, data_only: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are of no use here.
            workbook = openpyxl.load_workbook(self.file, read_only=True, data_only=data_only)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        return workbook

    def rows(self, title: str) -> Iterator[Row]:
        results = None
        for number, cells in enumerate(self.typed[title].iter_rows(), 1):
            if results is None and any(cell.data_type == "f" for cell in cells):
                results = self.computed[title].iter_rows(min_row=number)
            values = map(_value, cells, cells if results is None else next(results))
            row = [None if value is None else _cell_text(value) for value in values]
            while row and row[-1] is None:
                row.pop()
            yield row

    def top(self, title: str) -> list[Row]:
        return list(islice(self.rows(title), HEADER_SEARCH_ROWS))


def _value(typed: Any, result: Any) -> Any:
    """A formula with no result is a post such as "=) took one", which its writer mistook."""
    failed = result.value == "#NAME?" or (result.value is None and result.data_type == "n")
    return typed.value if failed else result.value


def _choose_sheet(workbook: _Workbook, name: str, options: ReadOptions) -> str:
    titles = workbook.titles
    if options.sheet is not None:
        found = [title for title in titles if title.casefold() == options.sheet.casefold()]
    else:
        tops = {title: workbook.top(title) for title in titles}
        found = [title for title in titles if find_header(tops[title], options) is not None]
        found = found or [title for title in titles if any(map(filled, tops[title]))] or titles[:1]
    if len(found) != 1:
        raise MedIntakeError(
            f"{name}: choose one of the sheets {listing(found or titles)} with `sheet=`."
        )
    return found[0]


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_INTEGERS
    return str(int(value) if is_whole else value)


def _read_sheet(
    workbook: _Workbook, title: str, name: str, options: ReadOptions
) -> Iterator[pa.Table]:
    start = find_header(workbook.top(title), options) or 0
    rows = filter(filled, islice(workbook.rows(title), start, None))
    names = next(rows, ["text"])
    for batch in _batches(rows):
        width = max(map(len, [names, *batch]))
        header, *body = ([*row, *[None] * (width - len(row))] for row in [names, *batch])
        yield Header(header, name).table(body)


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        if len(batch) == BATCH_ROWS or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += len(row) + sum(map(len, filled(row)))
    yield batch


def write_xlsx(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("posts")
    rows = chain.from_iterable(
        zip(*(_cell_values(column.combine_chunks()) for column in table.columns), strict=True)
        for table in tables
    )
    try:
        for number, row in enumerate(chain([schema.names], rows), 1):
            sheet.append([_text_cell(sheet, v, number) if isinstance(v, str) else v for v in row])
    finally:
        sheet.close()
    workbook.save(file)


def _cell_values(column: pa.Array) -> list[Any]:
    """Numbers where Excel can hold them exactly, and text otherwise."""
    if pa.types.is_floating(column.type):
        # By way of text, so that a float32 0.1 is not written as 0.10000000149.
        numbers = column.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_finite(numbers), numbers, pa.nulls(len(numbers))).to_pylist()
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return [str(n) if n and abs(n) >= _EXACT_INTEGERS else n for n in column.to_pylist()]
    return as_strings(column).to_pylist()


def _text_cell(sheet: Any, text: str, row: int) -> Any:
    escaped = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(escaped) > MAX_CELL_CHARACTERS:  # openpyxl would cut it short.
        raise MedIntakeError(
            f"Row {row} has more than the {MAX_CELL_CHARACTERS:,} characters that fit in an "
            "Excel cell; write .csv, .jsonl or .parquet instead."
        )
    cell = WriteOnlyCell(sheet, escaped)
    cell.data_type = "s"
    cell.quotePrefix = escaped.startswith(("=", "+", "-", "@"))  # Still text after an edit.
    return cell
