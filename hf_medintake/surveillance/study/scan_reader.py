"""A scan's cells, checked, from files or from memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data import as_lists
from ...data.formats.atomic import is_stream
from ...data.formats.cells import as_strings
from ...data.formats.files import FilePath
from ...data.formats.grid import key
from ...data.sources.tables import each_table, named_tables
from ...data.sources.times import NO_TIME, parse_time
from ...errors import MedIntakeError, listing

_UTC_TIME = r"^(199\d|20\d\d)-\d\d-\d\d[T ]\d\d:\d\d:\d\d(Z|\+00:00)$"
_ROUNDED = r"(?i)^\d([.,]\d+)?e\+\d+$"
_R_MISSING = "NA"


class Batch:
    """Some rows of a table. A cell gives the same value whichever format it was saved in."""

    def __init__(self, table: pa.Table, origin: str, first_row: int) -> None:
        self.table, self.origin, self.first_row = table, origin, first_row
        self._names = {key(name): name for name in reversed(table.column_names)}
        self._strings: dict[str, pa.Array] = {}

    def __len__(self) -> int:
        return len(self.table)

    def has(self, name: str) -> bool:
        return key(name) in self._names

    def column(self, name: str) -> pa.Array:
        if not self.has(name):
            return pa.nulls(len(self), pa.string())
        return self.table[self._names[key(name)]].combine_chunks()

    def without(self, *names: str) -> pa.Table:
        return self.table.drop_columns([self._names[key(name)] for name in names])

    def strings(self, name: str) -> pa.Array:
        if name not in self._strings:
            cells = pc.utf8_trim_whitespace(as_strings(self.column(name)))
            is_blank = pc.or_(pc.equal(cells, ""), pc.equal(cells, _R_MISSING))
            self._strings[name] = (
                pc.if_else(is_blank, None, cells) if is_blank.true_count else cells
            )
        return self._strings[name]

    def filled(self, name: str) -> pa.Array:
        cells = self.strings(name)
        self.refuse(name, cells.is_null(), "is missing")
        return cells

    def choices(self, name: str, choices: Sequence[str]) -> pa.Array:
        positions = pc.index_in(self.filled(name), pa.array(choices))
        self.refuse(name, positions.is_null(), f"is not one of {', '.join(choices)}")
        return positions.cast(pa.int8())

    def numbers(self, name: str, kind: pa.DataType) -> pa.Array:
        cells = self.column(name)
        if cells.type != kind or cells.null_count:
            cells = pc.replace_substring(self.filled(name), ",", ".")  # A spreadsheet's 0,5
        try:
            return cells.cast(kind)
        except pa.ArrowInvalid as error:
            raise MedIntakeError(f"{self.origin}, column {name!r}: {error}.") from None

    def probabilities(self, name: str) -> pa.Array:
        values = self.numbers(name, pa.float32())
        is_valid = pc.and_(pc.greater_equal(values, 0), pc.less_equal(values, 1))
        self.refuse(name, pc.invert(is_valid), "is not a probability")
        return values

    def lists(self, name: str) -> pa.Array:
        cells = self.column(name)
        if cells.type == pa.list_(pa.string()):
            return cells
        if pa.types.is_nested(cells.type):
            return as_lists(cells)
        distinct = pc.dictionary_encode(self.strings(name))
        return as_lists(distinct.dictionary).take(distinct.indices)

    def users(self, name: str) -> pa.Array:
        cells = self.strings(name)
        problem = "was rounded by a spreadsheet, which makes several people one; use the original"
        self.refuse(name, pc.match_substring_regex(cells, _ROUNDED), problem)
        return cells

    def times(self, name: str, time_format: str | None, *, unreadable: str | None) -> np.ndarray:
        """Seconds, or `NO_TIME`. A time that cannot be read is refused if `unreadable` says how."""
        cells = self.strings(name)
        seconds = np.full(len(cells), NO_TIME)
        is_left = _flags(cells.is_valid())
        with suppress(pa.ArrowInvalid):  # Arrow reads the scan's own layout far faster.
            is_utc = _flags(pc.match_substring_regex(cells, _UTC_TIME))
            seconds[is_utc] = cells.filter(is_utc).cast(pa.timestamp("s", "UTC")).cast(pa.int64())
            is_left &= ~is_utc
        left = pc.dictionary_encode(cells.filter(is_left))
        parsed = [parse_time(text, time_format) for text in left.dictionary.to_pylist()]
        times = pa.array(parsed, pa.int64()).take(left.indices)
        seconds[is_left] = times.fill_null(NO_TIME)
        if unreadable and times.null_count:
            is_left[is_left] = _flags(times.is_null())
            self.refuse(name, pa.array(is_left), unreadable)
        return seconds

    def refuse(self, name: str, is_wrong: pa.Array, problem: str) -> None:
        if is_wrong.true_count:
            index = pc.index(is_wrong, True).as_py()
            cell = self.strings(name)[index].as_py()
            what = f"{name} {cell[:60]!r}" if cell else name
            place = f"{self.origin}, row {self.first_row + index + 1:,}"
            raise MedIntakeError(f"{place}: the {what} {problem}.")


def unreadable_time(allow_undated: bool) -> str | None:
    if allow_undated:
        return None
    return (
        "is ambiguous or unreadable; give its layout, as in `time_format='%d/%m/%Y %H:%M'`, or "
        "count such posts without a date with `allow_undated=True`"
    )


def batches_in(source: Any, column: str | None = None) -> Iterator[Batch]:
    """An empty table gives none: in JSON, it has no columns to check."""
    for origin, tables in named_tables(source, column):
        first_row = 0
        for table in tables:
            if len(table):
                yield Batch(table, origin, first_row)
            first_row += len(table)


class ScanReader:
    """Reads a scan twice if need be, so that only the posts to be shown are held in memory."""

    _REQUIRED = ("row", "drug", "retweet", "label", "p_intake", "p_adr", "text")

    def __init__(self, scan: Any, *, will_fetch: bool) -> None:
        self.sources = each_table(scan)
        self._held = {
            index: list(batches_in(source))
            for index, source in enumerate(self.sources)
            if will_fetch and isinstance(source, FilePath) and is_stream(source)
        }

    def batches(self) -> Iterator[tuple[int, Batch]]:
        """Each with its source's place in `sources`."""
        for index, source in enumerate(self.sources):
            for batch in self._held[index] if index in self._held else batches_in([source]):
                if missing := [name for name in self._REQUIRED if not batch.has(name)]:
                    raise MedIntakeError(
                        f"{batch.origin}: not a whole scan, for it has no {listing(missing)}; "
                        "make one with `medintake scan`."
                    )
                yield index, batch

    def fetch(self, positions: np.ndarray) -> Iterator[tuple[np.ndarray, Batch]]:
        """The rows at these positions in the scan, each with its place in `positions`."""
        start = 0
        for _, batch in self.batches() if len(positions) else ():
            places = np.flatnonzero((positions >= start) & (positions < start + len(batch)))
            if len(places):
                yield places, Batch(batch.table.take(positions[places] - start), batch.origin, 0)
            start += len(batch)


def _flags(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
