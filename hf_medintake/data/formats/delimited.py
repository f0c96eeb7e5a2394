"""Reads CSV and TSV, with Arrow's parser.

Given a post that starts with a lone quote, any CSV parser merges rows without a word. So a block
whose quotes are not in order is first quoted properly.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ...errors import MedIntakeError
from .arrays import string_array
from .formulas import unguard_formulas
from .grid import HEADER_SEARCH_ROWS, Header, count_usual, filled, find_header, is_headerless
from .request import Request
from .text import MAX_LINE_CHARACTERS, count_lines

_DELIMITERS = "\t,;|"
# The delimiter of a file with one column, whose posts may hold any of the above.
_NO_DELIMITER = "\x1f"
_IN_QUOTES = '(?:[^"]++|"")*+'
_LONGEST_HEADER = 100_000  # Below the `csv` module's limit


def looks_delimited(block: str, request: Request) -> bool:
    """Whether text that could be a post a line is a table instead."""
    lines = _top_lines(block)
    if _known_layout(lines, request) or request.options.text_position:
        return True
    if not (found := _find_header(lines, request)):
        return False
    index, delimiter = found
    # "post, then sleep" is a post; "id,text" on the first line is not.
    usual = count_usual(_split(lines[index], delimiter), request)
    is_header = not filled(lines[:index]) and usual > 1
    return is_header or delimiter == "\t" or bool(request.options.text_column)


def read_delimited(blocks: Iterator[str], request: Request) -> Iterator[pa.Table]:
    """Tables of strings from blocks of whole lines. An unquoted empty field is null."""
    first = next(blocks)
    parser, start = _read_header(first, request)
    rest = ""
    for block in chain([first[start:]], blocks):
        table, rest = parser.parse(rest + block, is_last=False)
        yield table
    if rest:
        yield parser.parse(rest, is_last=True)[0]


def _top_lines(block: str) -> list[str]:
    return list(islice(io.StringIO(block, newline=""), HEADER_SEARCH_ROWS))


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True))


def _known_layout(lines: list[str], request: Request) -> Sequence[str] | None:
    top = next(iter(filled(lines)), "").rstrip("\r\n")
    return next((names for form, names in request.layouts.items() if re.fullmatch(form, top)), None)


def _find_header(lines: list[str], request: Request) -> tuple[int, str] | None:
    """The header's position among the lines, and the delimiter that splits it best."""
    found = []
    for delimiter in _NO_DELIMITER + _DELIMITERS:
        rows = [_split(line, delimiter) for line in lines]
        if (index := find_header(rows, request)) is not None:
            merit = count_usual(rows[index], request), -index, len(rows[index])
            found.append((merit, (index, delimiter)))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None


def _read_header(block: str, request: Request) -> tuple["_Parser", int]:
    """A parser for the rows, and where in the block they start."""
    lines = _top_lines(block)
    if layout := _known_layout(lines, request):
        return _Parser(Header(layout, request.name), "\t", request, above=""), 0
    top = next((index for index, line in enumerate(lines) if line.strip()), 0)
    likeliest = "\t" if "\t" in lines[top] else max(_DELIMITERS, key=lines[top].count)
    found = _find_header(lines, request)
    index, delimiter = found or (top, likeliest)
    cut = (line[:1_000] for line in lines[index + 1 :])  # A name may have a line break in it.
    reader = csv.reader(
        [lines[index][:_LONGEST_HEADER], *cut], delimiter=delimiter, skipinitialspace=True
    )
    cells = next(reader)
    if not found and is_headerless(cells, request):
        return _Parser(Header([None] * len(cells), request.name), delimiter, request, above=""), 0
    above = "".join(lines[: index + reader.line_num])
    header = Header(unguard_formulas(string_array(cells)).to_pylist(), request.name)
    parser = _Parser(header, delimiter, request, above, has_quoted_header=lines[index][0] == '"')
    return parser, len(above)


class _Parser:
    def __init__(
        self,
        header: Header,
        delimiter: str,
        request: Request,
        above: str,
        has_quoted_header: bool = False,
    ) -> None:
        self.header, self.delimiter, self.request = header, delimiter, request
        self.line = 1 + count_lines(above)
        self.may_be_guarded = has_quoted_header  # As ours are; few other programs quote a header.
        # None in a TSV file until the first quote shows which it is
        is_quoted = delimiter != "\t" or has_quoted_header
        self.quoting = request.options.quoting or ("double" if is_quoted else None)

    def parse(self, text: str, *, is_last: bool) -> tuple[pa.Table, str]:
        """The rows of a block, and the start of a row that goes on in the next."""
        if self.quoting is None and '"' in text:
            self.quoting = "none" if self._is_unquoted(text) else "double"
        end = len(text)
        if self.quoting == "double":
            end = _last_row_end(text)
            if is_last or not end or not self._is_well_formed(text[:end]):
                text = self._requoted(text, is_last)
                end = _last_row_end(text)
        table = self._table(text[:end])
        self.line += count_lines(text[:end])
        if len(text) - end > MAX_LINE_CHARACTERS:
            raise MedIntakeError(
                f"{self.request.name}, line {self.line}: a quote is still open after "
                f"{MAX_LINE_CHARACTERS:,} characters; if nothing is quoted, use `quoting='none'`."
            )
        if self.may_be_guarded:
            columns = [unguard_formulas(column.combine_chunks()) for column in table.columns]
            table = pa.table(columns, schema=table.schema)
        return table, text[end:]

    def _is_unquoted(self, text: str) -> bool:
        """Whether each line is a whole row, and some have quotes that no CSV writer would leave."""
        tabs = {line.count("\t") for line in io.StringIO(text, newline="") if line.strip()}
        whole_rows = tabs == {len(self.header.names) - 1}
        return whole_rows and not self._is_well_formed(text, inside=r'[^"\r\n]')

    def _is_well_formed(self, text: str, inside: str = '[^"]') -> bool:
        d = rf"\x{ord(self.delimiter):02x}"
        pattern = rf'^(?:(?:"(?:{inside}|"")*"|[^"{d}\r\n]*)[{d}\r\n])*$'
        return '"' not in text or bool(
            pc.match_substring_regex(string_array([text]).cast(pa.binary()), pattern).true_count
        )

    def _requoted(self, text: str, is_last: bool) -> str:
        """A field counts as quoted only if it also ends like one. Any other quote is text."""
        ends = rf"{re.escape(self.delimiter)}\r\n"
        unfinished = "(?!)" if is_last else rf'"{_IN_QUOTES}\Z'
        field = rf' *+(?:("{_IN_QUOTES}") *+(?=[{ends}])|({unfinished}))|[^"{ends}]*+"[^{ends}]*+'
        return re.sub(
            rf"(?<![^{ends}])(?:{field})",
            lambda match: match[1] or match[2] or '"{}"'.format(match[0].replace('"', '""')),
            text,
        )

    def _table(self, text: str) -> pa.Table:
        names, quote = self.header.names, self.quoting == "double" and '"'
        table, misfits = _read_csv(text, names, self.delimiter, quote)
        if any(row.text.endswith(self.delimiter) for row in misfits):
            table, misfits = _read_csv(self._trimmed(text), names, self.delimiter, quote)
        for row in misfits:
            start = 0 if self.request.options.skip_broken else _line_start(row.text, text)
            self.request.broken(
                self.line + count_lines(text[:start]),
                f"expected {len(names)} fields but found {row.actual_columns}; put a post that has "
                "a separator or a line break in double quotes, or use `quoting='none'` if quotes "
                "are part of the text",
            )
        return self.header.tidy(table)

    def _trimmed(self, text: str) -> str:
        """Without separators that follow a row's last field."""
        d, width = re.escape(self.delimiter), len(self.header.names)
        quoted = f'"{_IN_QUOTES}"|' if self.quoting == "double" else ""
        field = rf"(?>{quoted}[^{d}\r\n]*)"
        row = rf"({field}(?:{d}{field}){{0,{width - 1}}}+)(?:{d}*+(?=[\r\n])|((?:{d}{field})*+))"
        return re.sub(rf"{row}([\r\n])", r"\1\2\3", text)


def _read_csv(
    text: str, names: list[str], delimiter: str, quote: str | bool
) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """The rows that have as many fields as the header, and the others, unless they are blank."""
    misfits = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(f' \t"{delimiter}'):
            misfits.append(row)
        return "skip"

    data = b"\n" + text.encode()  # Arrow would drop a U+FEFF at the very start.
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            check_utf8=False,
        ),
    )
    return table, misfits


def _line_start(row: str, text: str) -> int:
    ending = "" if row[200:] else r"[\r\n]"
    found = re.search(rf"(?<![^\r\n]){re.escape(row[:200])}{ending}", text)
    return found.start() if found else 0


def _last_row_end(text: str) -> int:
    """Where the last line ends that is outside quotes, if the quotes are paired."""
    end, quotes = len(text), text.count('"')
    while quotes % 2:
        start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
        end, quotes = start, quotes - text.count('"', start, end)
    return end
