"""Timing calls and commands, and writing the figures."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import psutil

Row = tuple[str, ...]
Rows = Iterator[Row]  # A header first
Load = Callable[[], Callable]

MEDINTAKE = [sys.executable, "-P", "-m", "hf_medintake"]
HEADER = ("what", "ours", "set against", "theirs", "ratio")


def seconds(work: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def posts_per_second(loads: list[Load], posts: list[str], repeats: int) -> list[float]:
    """They take turns, each loaded afresh so that caches are empty. Loading is not timed."""
    rounds = [[seconds(load(), posts) for load in loads] for _ in range(repeats)]
    return [len(posts) / statistics.median(times) for times in zip(*rounds, strict=True)]


def run(*command: object) -> tuple[float, float]:
    """A whole process's seconds and peak megabytes."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005 if time.perf_counter() - start < 2 else 0.05)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, peak / 1e6


def rates(what: str, ours: float, other: str, theirs: float) -> Row:
    return what, f"{ours:,.0f} posts/s", other, f"{theirs:,.0f} posts/s", times(ours / theirs)


def durations(what: str, ours: float, other: str, theirs: float) -> Row:
    return what, f"{ours * 1e3:,.2f} ms", other, f"{theirs * 1e3:,.2f} ms", times(theirs / ours)


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 10 else 2}f} ×"
