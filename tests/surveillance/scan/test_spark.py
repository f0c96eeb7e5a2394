from datetime import UTC, datetime

import pyarrow as pa
import pytest

from hf_medintake import MedIntakeError, Scanner, sample_path, scan, scan_spark
from hf_medintake.data import read_posts


def test_spark_gives_the_rows_of_scan_and_loads_once_a_worker(spark, tmp_path):
    class Witness:
        def __reduce__(self):
            log = f"open({str(tmp_path / 'loads')!r}, 'a')"
            return exec, (f"import os; print(os.getpid(), file={log}, flush=True)",)

    scanner = Scanner(threads=1)
    scanner.witness = Witness()
    posts = pa.concat_tables(batch.table for batch in read_posts([sample_path()]))
    frame = spark.createDataFrame(spark.sparkContext.parallelize(posts.to_pylist(), 6))
    rows = scan_spark(frame, scanner).toArrow()

    expected = scan(posts).sort_by([("row", "ascending"), ("start", "ascending")])
    assert rows.column_names == expected.column_names and len(rows) > 20
    for name in rows.column_names:
        assert rows[name].to_pylist() == expected[name].to_pylist()
    workers = (tmp_path / "loads").read_text().split()
    assert len(workers) == len(set(workers)) == 2


def test_lists_timestamps_kept_columns_and_posts_known_only_by_their_row(spark):
    when = datetime(2024, 1, 15, 10, 30, tzinfo=UTC)
    tweets = [("took advil", [("retweeted",)], when, 5), ("took advil", None, when, None)]
    schema = "text string, referenced_tweets array<struct<type: string>>, date timestamp, stars int"
    frame = spark.createDataFrame(tweets, schema)
    names = ["row", "post", "time", "retweet", "stars"]
    rows = scan_spark(frame, keep=["stars"]).toArrow().select(names).to_pydict()
    assert rows == scan(frame.toArrow(), keep=["stars"]).select(names).to_pydict()
    assert (rows["retweet"], rows["time"][1]) == ([True, False], "2024-01-15T10:30:00Z")


def test_nested_tweets_and_a_wrong_column(spark):
    tweets = [("hi", (7,), ["a"]), ("took advil", (8,), [])]
    frame = spark.createDataFrame(tweets, "text string, user struct<id: long>, tags array<string>")
    assert [(row.row, row.user) for row in scan_spark(frame).collect()] == [(1, "8")]
    with pytest.raises(MedIntakeError, match="no column 'body'"):
        scan_spark(frame, text_column="body")
