"""The scan on Spark, through `mapInArrow`."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ...data.sources.in_memory import batches_of, options_of
from ...errors import MedIntakeError
from .scanner import Scanner

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def scan_spark(posts: "DataFrame", scanner: Scanner | None = None, **columns: str) -> "DataFrame":
    """The rows that `scan` gives for these posts. It runs at once, and Spark keeps them."""
    try:
        from pyspark import TaskContext
        from pyspark.sql import functions
        from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    except ImportError as error:
        raise MedIntakeError('this needs the "spark" extra: pip install ".[spark]"') from error

    scanner, options = scanner or Scanner(threads=1), options_of(columns)
    spark = posts.sparkSession
    posts = _flattened(posts)
    names = posts.columns
    # One row of nulls, which names no drug, shows the columns and any mistake in `columns`.
    empty = pa.table({f.name: pa.nulls(1, f.type) for f in to_arrow_schema(posts.schema)})
    schema = scanner.scan(empty, **columns).schema.append(pa.field("part", pa.int64()))
    # A worker unpickles a broadcast value, and so loads the models, once for all its tasks.
    shared = spark.sparkContext.broadcast(scanner)

    def scan_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context: Any = TaskContext.get()
        part, count = context.partitionId(), 0
        for batch in batches:
            for some in batches_of(batch.rename_columns(names), options):
                rows = shared.value.scan_batch(some, count)
                yield from rows.append_column("part", pa.repeat(part, len(rows))).to_batches()
                count += len(some)
        # A row with no drug says how many posts there were, for the later partitions' positions.
        yield pa.RecordBatch.from_pylist([{"row": count, "part": part}], schema)

    # mapInArrow takes a dot in a column's name for a path.
    numbered = posts.toDF(*map(str, range(len(names))))
    scanned = numbered.mapInArrow(scan_partition, from_arrow_schema(schema)).persist()
    sizes = sorted(scanned.where("drug is null").select("part", "row").collect())
    firsts = accumulate((size for _, size in sizes), initial=0)
    offsets = [(part, first) for (part, _), first in zip(sizes, firsts, strict=False)]
    offsets_table = functions.broadcast(spark.createDataFrame(offsets, "part long, first long"))
    rows = scanned.where("drug is not null").join(offsets_table, "part")
    rows = rows.withColumn("row", rows["row"] + rows["first"]).select(schema.names[:-1])
    return rows.orderBy("row", "start")  # A report needs each post's rows together.


def _flattened(posts: "DataFrame") -> "DataFrame":
    """A struct's fields become columns such as `user.id`, so the schema shows what a scan finds."""
    from pyspark.sql.types import ArrayType, AtomicType, NullType, StructType

    def leaves(struct: StructType, path: tuple[str, ...], column: Any) -> Iterator[Any]:
        for field in struct.fields:
            inner = column[field.name] if path else posts[f"`{field.name.replace('`', '``')}`"]
            if isinstance(field.dataType, StructType):
                yield from leaves(field.dataType, (*path, field.name), inner)
            elif isinstance(field.dataType, ArrayType | AtomicType | NullType):
                yield inner.alias(".".join((*path, field.name)))

    return posts.select(*leaves(posts.schema, (), None))
