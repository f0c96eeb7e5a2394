"""What CSV, TSV and xlsx have in common: a header somewhere near the top, and rows of text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError
from .arrays import string_array
from .files import MAX_COLUMNS
from .request import Request

Row = Sequence[str | None]

HEADER_SEARCH_ROWS = 30
_LONGEST_NAME = 200


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What `Tweet ID`, `tweet_id`, `tweetId` and a repeated `tweet_id (2)` have in common."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name).casefold()


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]


def count_usual(row: Row, request: Request) -> int:
    return sum(name in request.usual for name in _keys(row))


def _keys(row: Row) -> list[str]:
    return [key(cell) for cell in filled(row) if len(cell) < _LONGEST_NAME]


def find_header(rows: Sequence[Row], request: Request) -> int | None:
    """The row that names a needed column, below any title or notes."""
    candidates, widest, after_gap = [], 0, False
    for index, cells in enumerate(map(filled, rows)):
        is_data = (widest or request.options.text_position) and any(
            cell.strip().isdigit() for cell in cells
        )
        # A blank line alone shows little: some programs leave one after every row.
        is_set_apart = after_gap and (
            request.options.text_column or count_usual(cells, request) >= min(len(cells), 2)
        )
        is_widest = len(cells) > widest or (len(cells) == widest and is_set_apart)
        if is_widest and not is_data and not request.needed.isdisjoint(_keys(cells)):
            candidates.append(index)
        widest, after_gap = max(widest, len(cells)), not cells
    return max(candidates, key=lambda index: count_usual(rows[index], request), default=None)


def is_headerless(first: Row, request: Request) -> bool:
    """Whether a top row that names no needed column is data. pandas names columns 0, 1, 2."""
    names = filled(first)
    is_numbering = names == [str(number) for number in range(len(names))]
    return request.options.text_position is not None and not is_numbering


class Header:
    """Gives each column a name of its own, and makes tables of the rows below."""

    def __init__(self, cells: Row, file: str) -> None:
        if len(cells) > MAX_COLUMNS:
            raise MedIntakeError(f"{file}: more than the limit of {MAX_COLUMNS:,} columns.")
        self.names: list[str] = []
        self._unnamed: list[str] = []
        uses: Counter[str] = Counter()
        for number, cell in enumerate(cells, 1):
            given = (cell or "").strip()
            name = base = given or f"column_{number}"
            while name in self.names:
                uses[base] += 1
                name = f"{base} ({uses[base] + 1})"
            self.names.append(name)
            if not given:
                self._unnamed.append(name)

    def table(self, rows: Sequence[Row]) -> pa.Table:
        """Each row is as wide as the header."""
        columns = zip(*rows, strict=True) if rows else [()] * len(self.names)
        return self.tidy(pa.table([string_array(cells) for cells in columns], names=self.names))

    def tidy(self, table: pa.Table) -> pa.Table:
        """Drops what a spreadsheet leaves around a table: empty rows and empty, unnamed columns."""
        if all(column.null_count for column in table.columns):
            table = table.filter(pc.is_valid(pc.coalesce(*table.columns)))
        return table.drop_columns([n for n in self._unnamed if table[n].null_count == len(table)])
