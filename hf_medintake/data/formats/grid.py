"""What CSV, TSV and xlsx have in common: a header somewhere near the top, and rows of text."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError
from ..options import ReadOptions
from ..sources.names import count_usual, names_text
from .arrays import literal, string_array
from .files import MAX_COLUMNS

Row = Sequence[str | None]

HEADER_SEARCH_ROWS = 30


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The row that names the column of posts, below any title or notes."""
    candidates, widest, after_gap = [], 0, False
    for index, cells in enumerate(map(filled, rows)):
        is_data = widest and any(cell.strip().isdigit() for cell in cells)
        is_widest = len(cells) > widest or (after_gap and len(cells) == widest)
        if is_widest and not is_data and names_text(cells, options):
            candidates.append(index)
        widest, after_gap = max(widest, len(cells)), not cells
    return max(candidates, key=lambda index: count_usual(filled(rows[index])), default=None)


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


# A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first. Cells
# that have apostrophes there already get one more, which makes the guard reversible.
_FORMULA = r"['\s]*[=+\-@]"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?([eE][+-]?\d+)?$"


def guard_formulas(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, "^" + _FORMULA)
    if not risky.true_count:
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _NEGATIVE_NUMBER))
    return pc.binary_join_element_wise(
        pc.if_else(risky, literal("'"), literal("")), cells, literal("")
    )


def unguard_formulas(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    guarded = pc.match_substring_regex(cells, "^'" + _FORMULA)
    return pc.if_else(guarded, pc.utf8_replace_slice(cells, 0, 1, ""), cells)
