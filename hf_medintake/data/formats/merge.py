"""One schema for tables whose columns differ, with no column or value lost."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa

from .cells import JSON, as_json, as_strings


def merge_schemas(first: pa.Schema, second: pa.Schema) -> pa.Schema:
    kinds: dict[str, pa.DataType] = {}
    for column in [*first, *second]:
        kinds[column.name] = _common_type(kinds.get(column.name, pa.null()), column.type)
    return pa.schema(kinds.items())


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with the columns of a schema that was merged with its own."""
    present = dict(zip(table.column_names, table.columns, strict=True))
    columns = [
        _convert(present[column.name].combine_chunks(), column.type)
        if column.name in present
        else pa.nulls(len(table), column.type)
        for column in schema
    ]
    return pa.table(columns, schema=schema)


def concatenate(tables: Sequence[pa.Table]) -> pa.Table:
    schema = reduce(merge_schemas, (table.schema for table in tables), pa.schema([]))
    return pa.concat_tables(conform(table, schema) for table in tables).combine_chunks()


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """Not Arrow's own promotion, which turns integers into floats and so rounds ids."""
    if pa.types.is_dictionary(second):
        second = second.value_type
    kinds = {first, second} - {pa.null()}
    if len(kinds) < 2:
        return kinds.pop() if kinds else pa.null()
    if all(map(pa.types.is_signed_integer, kinds)):
        return pa.int64()
    if all(map(pa.types.is_floating, kinds)):
        return pa.float64()
    return JSON if JSON in kinds or any(map(pa.types.is_nested, kinds)) else pa.string()


def _convert(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    if kind == JSON:
        return pa.ExtensionArray.from_storage(JSON, as_json(column))
    return as_strings(column) if kind == pa.string() else column.cast(kind)
