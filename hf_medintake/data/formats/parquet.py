"""Reads Parquet a few megabytes at a time, however long its values are."""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ...errors import MedIntakeError
from .files import BATCH_ROWS
from .text import BATCH_BYTES, MAX_LINE_CHARACTERS

_MOST_ROWS = 256  # At a time: the footer gives only the mean size of a row.
_MOST_BYTES = 32 * BATCH_BYTES


def read_parquet(file: BinaryIO, name: str) -> Iterator[pa.Table]:
    try:
        reader = parquet.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False)
        # Plain values, or else each batch would carry its row group's whole dictionary.
        stored = reader.schema_arrow
        plain = [f.with_type(f.type.value_type) if _is_dictionary(f) else f for f in stored]
        schema = pa.schema(plain, stored.metadata)
        batches, size = [], 0
        for group in range(reader.num_row_groups):
            if (row_bytes := _row_bytes(file, reader, group)) > MAX_LINE_CHARACTERS:
                raise _too_long(name)
            rows = min(_MOST_ROWS, _MOST_BYTES // max(row_bytes, 1))
            for batch in reader.iter_batches(rows, [group], use_threads=False):
                batch.validate(full=True)
                batches.append(batch if schema == stored else batch.cast(schema))
                size += batches[-1].get_total_buffer_size()
                if size >= 2 * BATCH_BYTES or (len(batches) + 1) * _MOST_ROWS > BATCH_ROWS:
                    yield pa.Table.from_batches(batches).combine_chunks()
                    batches, size = [], 0
        yield pa.Table.from_batches(batches, schema).combine_chunks()
    except (pa.ArrowCapacityError, pa.ArrowMemoryError) as error:
        raise _too_long(name) from error
    except pa.ArrowException as error:
        raise MedIntakeError(f"{name}: damaged, cut short, or not a Parquet file.") from error


def _row_bytes(file: BinaryIO, reader: parquet.ParquetFile, index: int) -> int:
    """The mean row, or the longest value of a dictionary, which any number of rows may repeat."""
    group = reader.metadata.row_group(index)
    sizes = [group.total_byte_size // max(group.num_rows, 1)]
    large = [
        column.path_in_schema
        for column in map(group.column, range(group.num_columns))
        if column.physical_type == "BYTE_ARRAY"
        and column.total_uncompressed_size * _MOST_ROWS > _MOST_BYTES
        and column.path_in_schema in reader.schema_arrow.names
    ]
    if large and sizes[0] <= MAX_LINE_CHARACTERS:
        encoded = parquet.ParquetFile(
            file,
            metadata=reader.metadata,
            read_dictionary=large,
            buffer_size=BATCH_BYTES,
            pre_buffer=False,
        )
        first = next(encoded.iter_batches(1, [index], large, use_threads=False))
        words = [column.dictionary for column in first.columns if _is_dictionary(column)]
        sizes += [pc.max(pc.binary_length(values)).as_py() or 0 for values in words]
    return max(sizes)


def _is_dictionary(column: pa.Field | pa.Array) -> bool:
    return pa.types.is_dictionary(column.type)


def _too_long(name: str) -> MedIntakeError:
    return MedIntakeError(
        f"{name}: a row is longer than the limit of {MAX_LINE_CHARACTERS:,} bytes; "
        "split or remove it."
    )
