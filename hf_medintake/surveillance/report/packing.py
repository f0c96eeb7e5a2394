"""Tables as JSON for a page, cut to a size in bytes."""

import json
import math
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

import pyarrow as pa

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":"), default=date.isoformat
)
_BATCH_ROWS = 1_000


def as_json(value: Any) -> str:
    """With no "<", the text cannot end the script element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def pack(tables: Mapping[str, tuple[pa.Table, int]]) -> str:
    """Each table's first rows, in the bytes given with it and any that earlier tables left."""
    packed, room = [], 0
    for name, (table, allowance) in tables.items():
        rows, room = [], room + allowance
        for row in _rows(table):
            size = len(row.encode()) + 1
            if size > room:
                break
            rows.append(row)
            room -= size
        columns = as_json(table.column_names)
        packed.append(
            f'"{name}":{{"columns":{columns},"total":{len(table)},"rows":[{",".join(rows)}]}}'
        )
    return f"{{{','.join(packed)}}}"


def _rows(table: pa.Table) -> Iterator[str]:
    for batch in table.to_batches(_BATCH_ROWS):
        for row in zip(*map(_values, batch.columns), strict=True):
            values = list(row)
            while values and values[-1] is None:
                values.pop()
            yield as_json(values)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_floating(column.type):
        return [_shortened(value) for value in column.to_pylist()]
    return column.to_pylist()


def _shortened(value: float | None) -> float | None:
    """Four digits, unless that would make a share all of its whole."""
    if value is None or not math.isfinite(value):
        return None
    short = float(f"{value:.4g}")
    return value if short == 1 else short
