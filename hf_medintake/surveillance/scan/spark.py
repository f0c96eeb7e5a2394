"""The scan on Spark, through `mapInArrow`."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ...data.formats.cells import JSON
from ...data.formats.merge import conform
from ...data.sources.in_memory import batches_of, options_of
from ...errors import MedIntakeError
from .scanner import Scanner

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SAMPLE = 100


def scan_spark(posts: "DataFrame", scanner: Scanner | None = None, **columns: Any) -> "DataFrame":
    """The rows that `scan` gives for these posts. It runs at once, and Spark keeps them."""
    try:
        from pyspark import TaskContext
        from pyspark.sql import functions
        from pyspark.sql.pandas.types import from_arrow_schema
    except ImportError as error:
        raise MedIntakeError('this needs the "spark" extra: pip install ".[spark]"') from error

    scanner, options = scanner or Scanner(threads=1), options_of(columns)
    spark, names = posts.sparkSession, posts.columns
    # mapInArrow takes a dot in a column's name for a path.
    numbered = posts.toDF(*map(str, range(len(names))))
    # A few rows show the scan's columns, and any mistake in `columns`.
    sample = scanner.scan(numbered.limit(_SAMPLE).toArrow().rename_columns(names), **columns)
    schema = pa.schema(
        [
            field.with_type(pa.string()) if field.type in (JSON, pa.null()) else field
            for field in sample.schema
        ]
    ).append(pa.field("_part", pa.int64()))
    # A worker unpickles a broadcast value, and so loads the models, once for all its tasks.
    shared = spark.sparkContext.broadcast(scanner)

    def scan_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context: Any = TaskContext.get()
        part, count = context.partitionId(), 0
        for batch in batches:
            for some in batches_of(batch.rename_columns(names), options):
                rows = shared.value.scan_batch(some, count)
                rows = rows.append_column("_part", pa.repeat(part, len(rows)))
                yield from conform(rows, schema).to_batches()
                count += len(some)
        # A row with no drug says how many posts there were, for the later partitions' positions.
        yield pa.RecordBatch.from_pylist([{"row": count, "_part": part}], schema)

    scanned = numbered.mapInArrow(scan_partition, from_arrow_schema(schema)).persist()
    sizes = sorted(scanned.where("drug is null").select("_part", "row").collect())
    firsts = accumulate((size for _, size in sizes), initial=0)
    offsets = [(part, first) for (part, _), first in zip(sizes, firsts, strict=False)]
    offsets_table = functions.broadcast(spark.createDataFrame(offsets, "_part long, _first long"))
    rows = scanned.where("drug is not null").join(offsets_table, "_part")
    # What `renumbered` does
    rows = rows.withColumn("row", rows["row"] + rows["_first"])
    rows = rows.withColumn("post", functions.expr("regexp_replace(post, '-.*', concat('-', row))"))
    return rows.drop("_part", "_first").orderBy("row", "start")
