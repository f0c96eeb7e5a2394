"""Reads JSON Lines, a JSON array, or objects one after another, without holding the whole file.

The parser is the standard library's. ijson's refuses the NaN that Python writes for a missing
value, gives no line numbers, and cannot go on after a broken record.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ...errors import MedIntakeError
from .records import Record
from .request import Request
from .text import MAX_LINE_CHARACTERS, count_lines

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*+")
_parse = json.JSONDecoder(parse_constant=lambda _: None).raw_decode


def read_json(chunks: Iterable[str], request: Request) -> Iterator[list[Record]]:
    """The outermost objects of each chunk."""
    text, line, open_arrays = "", 1, 0
    for chunk in chain(chunks, [None]):
        text, start, counted = text + (chunk or ""), 0, 0
        records: list[Record] = []
        while gap := _BETWEEN_RECORDS.match(text, start):
            if (between := gap[0]) != "\n":
                open_arrays += between.count("[") - between.count("]")
            if (start := gap.end()) == len(text):
                break
            try:
                record, end = _parse(text, start)
            except json.JSONDecodeError as error:
                end, cause = error.pos, f"broken JSON record ({error.msg.removesuffix(' at')})"
            except (RecursionError, ValueError):
                end, cause = start, "JSON nested too deeply, or a number too long"
            else:
                if isinstance(record, dict):
                    records.append(record)
                    start = end
                    continue
            following = _next_record(text, start) if request.options.skip_broken else end
            # A fault on the last line may only mean that the rest has yet to be read.
            if chunk is not None and text.find("\n", max(end, following - 1)) < 0:
                break
            if text[start] != "{":
                cause = 'expected a JSON object such as {"text": "..."}'
            line, counted = line + count_lines(text[counted:start]), start
            request.broken(line, cause)
            start = min(following, len(text))
        start = len(text[:start].rstrip(" \t"))  # The next record keeps its indentation.
        text, line = text[start:], line + count_lines(text[counted:start])
        if len(text) > MAX_LINE_CHARACTERS:
            raise MedIntakeError(
                f"{request.name}, line {line}: this record is broken, or longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters; save the posts as JSON Lines."
            )
        yield records
    if open_arrays > 0:
        request.broken(line, "the JSON array is not closed, so the file is probably cut short")


def _next_record(text: str, broken: int) -> int:
    """The next line that opens an object at the same indentation: deeper ones are its parts."""
    before = text[text.rfind("\n", 0, broken) + 1 : broken]
    found = text.find(f"\n{before if before.isspace() else ''}{{", broken)
    return found + 1 if found >= 0 else len(text) + 1
