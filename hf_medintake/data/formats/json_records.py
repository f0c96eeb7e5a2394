"""Reads JSON Lines, a JSON array, or objects one after another, without holding the whole file."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from ...errors import MedIntakeError
from ..options import ReadOptions
from ..sources.names import count_usual, names_text
from .arrays import string_array
from .cells import column_from
from .files import BATCH_BYTES, MAX_COLUMNS, MAX_LINE_CHARACTERS, count_lines

Record = dict[str, Any]

# Fewer than elsewhere, because a record is Python objects until its batch is full.
_BATCH_RECORDS = 10_000
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*+")
# Where API v2, v1.1 search, an account's archive and Reddit listings put their posts.
_ENVELOPES = ("data", "statuses", "tweet", "tweets", "posts", "children")
_EMPTY_PAGE = {"meta", "errors"}  # API v2, for an account with no posts


def read_json(chunks: Iterable[str], name: str, options: ReadOptions) -> Iterator[pa.Table]:
    """A row for each record and a column for each key of the batch."""
    batch: list[Record] = []
    size = 0
    for value, length in _objects(chunks, name):
        size += length
        if value and value.keys() <= _EMPTY_PAGE:
            continue
        for record in (value,) if value.keys().isdisjoint(_ENVELOPES) else _unwrap(value, options):
            batch.append(record)
            if len(batch) == _BATCH_RECORDS or size >= 2 * BATCH_BYTES:
                yield _table(batch, name)
                batch, size = [], 0
    if batch:
        yield _table(batch, name)


def _objects(chunks: Iterable[str], name: str) -> Iterator[tuple[Record, int]]:
    """Each outermost object and its length."""
    # NaN is not JSON, but it is how Python writes a missing value from pandas.
    parse = json.JSONDecoder(parse_constant=lambda _: None).raw_decode
    text, line, open_arrays = "", 1, 0

    def fault(position: int, cause: str) -> MedIntakeError:
        return MedIntakeError(f"{name}, line {line + count_lines(text[:position])}: {cause}.")

    for chunk in chain(chunks, [None]):
        text, start = text + (chunk or ""), 0
        while gap := _BETWEEN_RECORDS.match(text, start):
            if (between := gap[0]) != "\n":
                open_arrays += between.count("[") - between.count("]")
            if (start := gap.end()) == len(text):
                break
            if text[start] != "{":
                raise fault(start, 'expected a JSON object such as {"text": "..."}')
            try:
                value, end = parse(text, start)
            except json.JSONDecodeError as error:
                # An error on the last line may only mean that the rest has yet to be read.
                if chunk is not None and text.find("\n", error.pos) < 0:
                    break
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                seen = line + count_lines(text[: error.pos])
                raise fault(start, f"broken JSON record ({cause} on line {seen})") from None
            except (RecursionError, ValueError):
                raise fault(start, "JSON nested too deeply, or a number too long") from None
            yield value, end - start
            start = end
        if len(text) - start > MAX_LINE_CHARACTERS:
            raise fault(
                start,
                f"this record is broken, or longer than the limit of {MAX_LINE_CHARACTERS:,} "
                "characters; save the posts as JSON Lines",
            )
        text, line = text[start:], line + count_lines(text[:start])
    if open_arrays:
        raise fault(0, "the JSON array is not closed, so the file is probably cut short")


def _unwrap(record: Record, options: ReadOptions, depth: int = 3) -> list[Record]:
    """The posts in a page of an API's results, or else the record itself."""
    plain_keys = [key for key, value in record.items() if not isinstance(value, dict | list)]
    is_post = count_usual(plain_keys) or (options.text_column and names_text(record, options))
    if depth and not is_post:
        for envelope in _ENVELOPES:
            inner = record.get(envelope)
            posts = [inner] if isinstance(inner, dict) else inner
            if isinstance(posts, list) and all(isinstance(post, dict) for post in posts):
                return [found for post in posts for found in _unwrap(post, options, depth - 1)]
    return [record]


def _table(records: list[Record], name: str) -> pa.Table:
    keys = list(dict.fromkeys(chain.from_iterable(records))) or ["text"]
    if len(keys) > MAX_COLUMNS:
        raise MedIntakeError(f"{name}: more than the limit of {MAX_COLUMNS:,} different keys.")
    columns = [column_from([record.get(key) for record in records]) for key in keys]
    return pa.table(columns, names=string_array(keys).to_pylist())
