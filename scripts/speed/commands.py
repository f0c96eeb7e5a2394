"""Reading each format, and whole commands from file to file."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hf_medintake import sample_path
from hf_medintake.data import read_posts, write_table

from .bench import Bench
from .timing import HEADER, MEDINTAKE, Rows, rates, run, seconds

_BATCH = 100_000
_PANDAS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": partial(pd.read_csv, sep="\t"),
    "jsonl": partial(pd.read_json, lines=True),
    "json": pd.read_json,
    "parquet": pd.read_parquet,
    "xlsx": pd.read_excel,
}


def spliced(posts: list[str], count: int) -> Iterator[pa.Table]:
    """Different posts made from the halves of these, with ids, users and times."""
    halves = [
        (words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, posts)
    ]
    starts, ends = (
        pa.array(dict.fromkeys(map(" ".join, side))) for side in zip(*halves, strict=True)
    )
    for first in range(0, count, _BATCH):
        ids = np.arange(first, min(first + _BATCH, count))
        shift, start = np.divmod(ids, len(starts))
        end = (start + shift) % len(ends)
        minutes = (ids * 7_919 % 525_600).astype("m8[m]")
        yield pa.table(
            {
                "id": ids,
                "user": ids // 20,
                "created_at": pa.array(np.datetime64("2024-01-01", "s") + minutes).cast("string"),
                "text": pc.binary_join_element_wise(starts.take(start), ends.take(end), " "),
            }
        )


def formats(bench: Bench) -> Rows:
    def read(path: Path) -> int:
        return sum(len(posts.text) for posts in read_posts([path]))

    yield HEADER
    for suffix, with_pandas in _PANDAS.items():
        for count, repeats in ((100, 9), (20_000, 1) if suffix == "xlsx" else (200_000, 3)):
            with TemporaryDirectory(dir=bench.work) as folder:
                path = Path(folder, f"posts.{suffix}")
                with write_table(path, inputs=[]) as writer:
                    for table in spliced(bench.tweets, count):
                        writer.write(table)
                ours, theirs = (
                    count / statistics.median(seconds(reader, path) for _ in range(repeats))
                    for reader in (read, with_pandas)
                )
            yield rates(f"Reading {count:,} posts, .{suffix}", ours, "pandas", theirs)


def study(bench: Bench) -> Rows:
    yield "command", "seconds", "peak memory"
    with TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        large = _write_csv(bench.drug_tweets, 200_000, folder)
        for what, posts in {
            "the sample timeline": sample_path(),
            "200,000 drug tweets": large,
        }.items():
            scan = folder / f"{Path(posts).stem}-scan.csv"
            for verb, source, output in [
                ("scan", posts, scan),
                ("sample", scan, scan.with_suffix(".xlsx")),
                ("report", scan, scan.with_suffix(".html")),
            ]:
                time, peak = run(*MEDINTAKE, verb, source, "--output", output)
                yield f"{verb}, {what}", f"{time:.2f}", f"{peak:.0f} MB"


def files(bench: Bench) -> Rows:
    yield "CSV to CSV", "posts/s", "peak memory"
    for millions in bench.millions:
        for verb, posts in ((["predict", "--input"], bench.tweets), (["scan"], bench.timelines)):
            with TemporaryDirectory(dir=bench.work) as folder:
                source = _write_csv(posts, millions * 10**6, Path(folder))
                time, peak = run(*MEDINTAKE, *verb, source, "--output", Path(folder, "out.csv"))
            yield (
                f"{verb[0]}, {millions} million",
                f"{millions * 1e6 / time:,.0f}",
                f"{peak:.0f} MB",
            )


def _write_csv(posts: list[str], count: int, folder: Path) -> Path:
    path = folder / "posts.csv"
    with pyarrow.csv.CSVWriter(path, next(spliced(posts, 1)).schema) as writer:
        for table in spliced(posts, count):
            writer.write_table(table)
    return path
