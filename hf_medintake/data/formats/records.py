"""Python's dicts as a table. A tweet has some forty keys, and a scan looks at five."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Self

import pyarrow as pa

from .arrays import string_array
from .cells import column_from

Record = Mapping[str, Any]


class Records:
    """Has a column for each key, and converts none until it is asked to."""

    def __init__(self, records: Sequence[Record], keys: Sequence[Any] | None = None) -> None:
        self.records = records
        keys = list(dict.fromkeys(chain.from_iterable(records))) if keys is None else keys
        self.column_names: list[str] = string_array(list(map(str, keys))).to_pylist()
        self._keys = dict(zip(self.column_names, keys, strict=True))

    def __len__(self) -> int:
        return len(self.records)

    def values(self, name: str) -> list[Any]:
        key = self._keys[name]
        return [record.get(key) for record in self.records]

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)([self.records[row] for row in rows], list(self._keys.values()))

    def to_table(self) -> pa.Table:
        if not self.column_names:  # Arrow counts rows by their columns.
            return pa.table([pa.nulls(len(self))], names=["text"])
        columns = [column_from(self.values(name)) for name in self.column_names]
        return pa.table(columns, names=self.column_names)
