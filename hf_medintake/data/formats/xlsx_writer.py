"""Writes an Excel workbook, in which text is never a formula."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from ...errors import MedIntakeError
from .cells import EXACT_INTEGERS, as_strings

MAX_CELL_CHARACTERS = 32_767


def write_xlsx(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], scratch: str) -> None:
    options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
    workbook = xlsxwriter.Workbook(file, options)
    sheet = workbook.add_worksheet("posts")
    stays_text = workbook.add_format({"quote_prefix": True})  # Even after an edit

    def write_text(sheet: Any, row: int, column: int, text: str, *_: Any) -> int:
        if len(text) > MAX_CELL_CHARACTERS:  # It would be cut short.
            raise MedIntakeError(
                f"Row {row + 1} has more than the {MAX_CELL_CHARACTERS:,} characters that fit in "
                "an Excel cell; write .csv, .jsonl or .parquet instead."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes that for its XML.
            return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        style = stays_text if text.startswith(("=", "+", "-", "@")) else None
        return sheet.write_string(row, column, text, style) if text else 0

    sheet.add_write_handler(str, write_text)
    rows = chain.from_iterable(
        zip(*(_cell_values(column.combine_chunks()) for column in table.columns), strict=True)
        for table in tables
    )
    for number, row in enumerate(chain([schema.names], rows)):
        sheet.write_row(number, 0, row)
    try:
        workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # The OSError, such as a full disk


def _cell_values(column: pa.Array) -> list[Any]:
    """Numbers where Excel can hold them exactly, and text otherwise."""
    if pa.types.is_floating(column.type):
        # By way of text, so that a float32 0.1 is not written as 0.10000000149.
        numbers = column.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_finite(numbers), numbers, pa.nulls(len(numbers))).to_pylist()
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return [str(n) if n and abs(n) >= EXACT_INTEGERS else n for n in column.to_pylist()]
    return as_strings(column).to_pylist()
