"""Reads CSV and TSV.

Given a post that starts with a lone quote, CSV libraries merge rows without a word. So Arrow parses
only the blocks that are strictly well formed. Any other block is split here, where a field counts
as quoted only if it also ends like one, and where a broken row has a line number.
"""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...errors import MedIntakeError
from ..options import ReadOptions
from ..sources.names import count_usual, smm4h_layout
from .arrays import string_array
from .files import MAX_COLUMNS, MAX_LINE_CHARACTERS, count_lines
from .grid import HEADER_SEARCH_ROWS, Header, Row, filled, find_header, unguard_formulas

_DELIMITERS = "\t,;|"
# The delimiter of a file with one column, whose posts may hold any of the above.
_NO_DELIMITER = "\x1f"
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n|\r|\n)")
_IN_QUOTES = '(?:[^"]++|"")*+'


def looks_delimited(block: str, options: ReadOptions) -> bool:
    """Whether text that could be a post a line is a table instead."""
    lines = [line[1] for line in _top_lines(block)]
    if smm4h_layout(next(filter(str.strip, lines), "")):
        return True
    if not (found := _find_header(lines, options)):
        return False
    index, delimiter = found
    # "post, then sleep" is a post; "id,text" on the first line is not.
    is_header = (
        not filled(lines[:index]) and count_usual(filled(_split_line(lines[index], delimiter))) > 1
    )
    return is_header or delimiter == "\t" or bool(options.text_column)


def read_delimited(blocks: Iterator[str], name: str, options: ReadOptions) -> Iterator[pa.Table]:
    """Tables of strings from blocks of whole lines. An unquoted empty field is null."""
    first = next(blocks)
    parser, start = _read_header(first, name, options)
    rest = ""
    for block in chain([first[start:]], blocks):
        table, rest = parser.parse(rest + block, is_last=False)
        yield table
    if rest:
        yield parser.parse(rest, is_last=True)[0]


def _top_lines(block: str) -> list[re.Match[str]]:
    return list(islice(_LINE.finditer(block), HEADER_SEARCH_ROWS))


def _find_header(lines: list[str], options: ReadOptions) -> tuple[int, str] | None:
    """The header's position among the lines, and the delimiter that splits it best."""
    found = []
    for delimiter in _NO_DELIMITER + _DELIMITERS:
        rows = [_split_line(line, delimiter) for line in lines]
        if (index := find_header(rows, options)) is not None:
            merit = count_usual(filled(rows[index])), -index, len(rows[index])
            found.append((merit, (index, delimiter)))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None


def _read_header(block: str, name: str, options: ReadOptions) -> tuple["_Parser", int]:
    """A parser for the rows, and where in the block they start."""
    matches = _top_lines(block)
    lines = [match[1] for match in matches]
    top = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if layout := smm4h_layout(lines[top]):
        return _Parser(Header(layout, name), "\t", name, line=1, quoting=options.quoting), 0
    index, delimiter = _find_header(lines, options) or (top, max(_DELIMITERS, key=lines[top].count))
    cells, start = next(_rows(block, delimiter, start=matches[index].start()))
    quoting = options.quoting
    if delimiter != "\t" or lines[index].startswith('"'):
        quoting = quoting or "double"
    header = Header(unguard_formulas(string_array(cells)).to_pylist(), name)
    return _Parser(header, delimiter, name, 1 + count_lines(block[:start]), quoting), start


def _split_line(line: str, delimiter: str) -> Row:
    return next(_rows(line + "\n", delimiter))[0]


def _rows(
    text: str, delimiter: str, *, start: int = 0, quoted: bool = True, is_last: bool = True
) -> Iterator[tuple[Row, int]]:
    """Each row and where it ends, up to a quote that a later block may close."""
    d = re.escape(delimiter)
    opening = ' *+"' if quoted else "(?!)"
    unfinished = "(?!)" if is_last else rf"{opening}{_IN_QUOTES}\Z"
    field = re.compile(
        rf'(?!{unfinished})(?:{opening}({_IN_QUOTES})" *+|([^{d}\r\n]*+))(?:({d})|\r\n|\r|\n)'
    )
    row: list[str | None] = []
    while match := field.match(text, start):
        inside, bare, more = match.groups()
        row.append(bare or None if inside is None else inside.replace('""', '"'))
        start = match.end()
        if not more or len(row) > MAX_COLUMNS:
            yield row, start
            row = []


class _Parser:
    def __init__(
        self, header: Header, delimiter: str, name: str, line: int, quoting: str | None
    ) -> None:
        self.header, self.delimiter, self.name, self.line = header, delimiter, name, line
        self.quoting = quoting  # None in a TSV file until the first quote shows which it is

    def parse(self, text: str, *, is_last: bool) -> tuple[pa.Table, str]:
        """The rows of a block, and the start of a row that goes on in the next."""
        if self.quoting is None and '"' in text:
            self.quoting = "none" if self._is_unquoted(text) else "double"
        quoted = self.quoting == "double"
        end = _last_row_end(text) if quoted else len(text)
        table = self._parse_with_arrow(text[:end], quoted) if end else None
        if table is None or is_last:
            table, end = self._parse_by_field(text, quoted, is_last)
        self.line += count_lines(text[:end])
        if len(text) - end > MAX_LINE_CHARACTERS:
            raise MedIntakeError(
                f"{self.name}, line {self.line}: a quote is still open after "
                f"{MAX_LINE_CHARACTERS:,} characters; if nothing is quoted, use `quoting='none'`."
            )
        if quoted:
            table = pa.table([unguard_formulas(c) for c in table.columns], schema=table.schema)
        return table, text[end:]

    def _is_unquoted(self, text: str) -> bool:
        """Whether each line is a whole row, and some have quotes that no CSV writer would leave."""
        tabs = {line.count("\t") for line in _LINE.findall(text) if line.strip()}
        whole_rows = tabs == {len(self.header.names) - 1}
        return whole_rows and not self._is_well_formed(text.encode(), inside=r'[^"\r\n]')

    def _is_well_formed(self, data: bytes, inside: str = '[^"]') -> bool:
        d = rf"\x{ord(self.delimiter):02x}"
        pattern = rf'^(?:(?:"(?:{inside}|"")*"|[^"{d}\r\n]*)[{d}\r\n])*$'
        offsets = pa.py_buffer(array("i", [0, len(data)]))
        block = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(data)])
        return b'"' not in data or bool(pc.match_substring_regex(block, pattern).true_count)

    def _parse_with_arrow(self, text: str, quoted: bool) -> pa.Table | None:
        data = b"\n" + text.encode()  # Arrow would drop a U+FEFF at the very start.
        if quoted and not self._is_well_formed(data):
            return None
        names = self.header.names
        with suppress(pa.ArrowInvalid):
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
                csv.ParseOptions(
                    delimiter=self.delimiter, quote_char=quoted and '"', newlines_in_values=True
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                    check_utf8=False,
                ),
            )
            return self.header.tidy(table)
        return None

    def _parse_by_field(self, text: str, quoted: bool, is_last: bool) -> tuple[pa.Table, int]:
        width, rows, start = len(self.header.names), [], 0
        for row, end in _rows(text, self.delimiter, quoted=quoted, is_last=is_last):
            if width <= len(row) <= MAX_COLUMNS and not filled(row[width:]):
                rows.append(row[:width])
            elif filled(row):
                raise MedIntakeError(
                    f"{self.name}, line {self.line + count_lines(text[:start])}: expected {width} "
                    f"fields but found {len(row)}; put a post that has a separator or a line break "
                    "in double quotes, or use `quoting='none'` if quotes are part of the text."
                )
            start = end
        return self.header.table(rows), start


def _last_row_end(text: str) -> int:
    """Where the last line ends that is outside quotes, if the quotes are paired."""
    end, quotes = len(text), text.count('"')
    while quotes % 2:
        start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
        end, quotes = start, quotes - text.count('"', start, end)
    return end
