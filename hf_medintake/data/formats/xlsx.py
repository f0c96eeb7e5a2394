"""Reads Excel workbooks, with every cell as text.

calamine is faster than openpyxl, but gives nothing for a post that was saved as a formula, and
aborts the process if a sheet has one stray cell far from the rest.
"""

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

from ...errors import MedIntakeError, listing
from .cells import EXACT_INTEGERS
from .files import BATCH_ROWS
from .grid import HEADER_SEARCH_ROWS, Header, Row, filled, find_header, is_headerless
from .request import Request
from .text import BATCH_BYTES

MAX_UNPACKED_BYTES = 100_000_000

# The format spells a character that XML cannot hold as _x001B_, and a real "_x" as _x005F_x.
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


def read_xlsx(file: BinaryIO, request: Request) -> Iterator[pa.Table]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise MedIntakeError(
                f"{request.name}: unpacks to more than the limit of "
                f"{MAX_UNPACKED_BYTES // 10**6} MB for a workbook; save it as CSV."
            )
        workbook = _Workbook(file)
        yield from _read_sheet(workbook, _choose_sheet(workbook, request), request)
    except MedIntakeError:
        raise
    except _DAMAGE as error:
        raise MedIntakeError(
            f"{request.name}: damaged, or not an xlsx workbook; save it again."
        ) from error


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


def _choose_sheet(workbook: _Workbook, request: Request) -> str:
    titles = workbook.titles
    if request.options.sheet is not None:
        found = [title for title in titles if title.casefold() == request.options.sheet.casefold()]
    else:
        tops = {title: workbook.top(title) for title in titles}
        found = [title for title in titles if find_header(tops[title], request) is not None]
        found = found or [title for title in titles if any(map(filled, tops[title]))] or titles[:1]
    if len(found) != 1:
        raise MedIntakeError(
            f"{request.name}: choose one of the sheets {listing(found or titles)} with `sheet=`."
        )
    return found[0]


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < EXACT_INTEGERS
    return str(int(value) if is_whole else value)


def _read_sheet(workbook: _Workbook, title: str, request: Request) -> Iterator[pa.Table]:
    start = find_header(workbook.top(title), request)
    rows: Iterator[Row] = filter(filled, islice(workbook.rows(title), start, None))
    names = next(rows, ["text"])
    if start is None and is_headerless(names, request):
        names, rows = [], chain([names], rows)
    for batch in _batches(rows):
        width = max(map(len, [names, *batch]))
        header, *body = ([*row, *[None] * (width - len(row))] for row in [names, *batch])
        yield Header(header, request.name).table(body)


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
