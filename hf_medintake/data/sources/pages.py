"""The posts inside pages of an API's results, or inside a table that is one object."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import pyarrow as pa

from ..formats.cells import holds_objects
from ..formats.grid import key
from ..formats.records import Record
from ..options import ReadOptions
from .kinds import ENVELOPES
from .names import count_usual, text_keys

_ENVELOPES = frozenset(ENVELOPES)
_EMPTY_PAGE = {"meta", "errors", "includes", "__twarc", "cursor"}  # As for an account with no posts


def unwrapped(records: Iterable[Record], options: ReadOptions, depth: int = 3) -> Iterator[Record]:
    """Each page's posts. A record that is no page is a post itself."""
    for record in records:
        if _is_by_column(record, options):
            rows = dict.fromkeys(chain.from_iterable(record.values()))
            yield from ({name: cells.get(row) for name, cells in record.items()} for row in rows)
        elif _ENVELOPES.isdisjoint(record.keys()):
            if not (record and record.keys() <= _EMPTY_PAGE):
                yield record
        elif depth and (posts := _posts_in(record, options)) is not None:
            yield from unwrapped(posts, options, depth - 1)
        else:
            yield record


def holds_pages(table: pa.Table) -> bool:
    """As when pandas or Spark has read a file of pages."""
    columns = zip(table.column_names, table.columns, strict=True)
    return any(name in _ENVELOPES and any(map(holds_objects, c.chunks)) for name, c in columns)


def _is_by_column(record: Record, options: ReadOptions) -> bool:
    """By default, pandas writes a table as one object: for each column, its cells by row."""
    for cells in record.values():
        if not isinstance(cells, dict) or not all(str(row).isdecimal() for row in cells):
            return False
    return any(key(str(name)) in text_keys(options) for name in record)


def _posts_in(record: Record, options: ReadOptions) -> list[Record] | None:
    plain = [
        str(name) for name, value in record.items() if not isinstance(value, Mapping | list | None)
    ]
    names = {key(str(name)) for name in record}
    if count_usual(plain) or (options.text_column and not names.isdisjoint(text_keys(options))):
        return None
    for envelope in ENVELOPES:
        inner = record.get(envelope)
        posts = [inner] if isinstance(inner, Mapping) else inner
        if isinstance(posts, list) and all(isinstance(post, Mapping) for post in posts):
            return posts
    is_empty = all(value is None or name in _EMPTY_PAGE for name, value in record.items())
    return [] if is_empty else None
