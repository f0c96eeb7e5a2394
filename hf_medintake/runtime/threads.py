"""Spreading posts over threads, and forking safely while they work."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakSet

import numpy as np
import pyarrow as pa

# Larger blocks have more posts of each length, and so less padding; they also take more memory.
_SMALLEST_BLOCK_BYTES, _LARGEST_BLOCK_BYTES = 4_000, 400_000

S = TypeVar("S")
T = TypeVar("T")


def map_blocks(
    function: Callable[[int, int], T],
    texts: pa.Array,
    threads: int | None,
    *,
    smallest: int = _SMALLEST_BLOCK_BYTES,
) -> list[T]:
    """`function(start, stop)` for consecutive slices of `texts`, by default on every core.

    `smallest` is the bytes that are worth a call.
    """
    offset_type = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    offsets = np.frombuffer(texts.buffers()[1], offset_type)[texts.offset :][: len(texts) + 1]
    # Even an empty post is some work.
    if len(texts) < 2 or offsets[-1] - offsets[0] + 8 * len(texts) < 2 * smallest:
        return [function(0, len(texts))]
    threads = threads or _usable_cores()
    cuts = _cuts(offsets - offsets[0] + 8 * np.arange(len(offsets)), threads, smallest)
    if threads == 1 or len(cuts) == 2:
        return list(map(function, cuts, cuts[1:]))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, cuts, cuts[1:]))
    finally:
        pool.shutdown(cancel_futures=True)


def map_ahead(
    function: Callable[[S], T], batches: Iterable[S], *, in_background: bool
) -> Iterator[tuple[S, T]]:
    """Each batch with its result. One is worked on while the caller reads and writes others.

    An interrupt waits for that one, so slow work should not be `in_background`.
    """
    if not in_background:
        yield from ((batch, function(batch)) for batch in batches)
        return
    waiting: deque[tuple[S, Future[T]]] = deque()
    pool = ThreadPoolExecutor(1)
    try:
        for batch in batches:
            waiting.append((batch, pool.submit(function, batch)))
            if len(waiting) > 1:
                oldest, result = waiting.popleft()
                yield oldest, result.result()
        yield from ((batch, result.result()) for batch, result in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def _cuts(offsets: np.ndarray, threads: int, smallest: int) -> list[int]:
    """Blocks are small at each end, so that the threads start out of step and finish together."""
    cuts = [0]
    while cuts[-1] < len(offsets) - 1:
        done = int(offsets[cuts[-1]])
        size = (int(offsets[-1]) - done) // (2 * threads - 1)
        if threads > 1:
            size = min(size, done + 4 * smallest)
        size = min(max(size, smallest), max(_LARGEST_BLOCK_BYTES, 3 * smallest))
        cuts.append(min(int(offsets.searchsorted(done + size)), len(offsets) - 1))
    return cuts


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _ForkGuard(threading.local):
    """A fork waits until no other thread is inside `with fork_guard.lock`.

    Otherwise the child would inherit locks, ours and ONNX Runtime's, that nothing will release.
    Each thread has its own lock, so they never wait for each other.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        with _registering:
            _locks.add(self.lock)


def _before_fork() -> None:
    _registering.acquire()
    _held[:] = _locks
    for lock in _held:
        lock.acquire()


def _after_fork() -> None:
    while _held:
        _held.pop().release()
    _registering.release()


_registering = threading.Lock()
_locks: WeakSet = WeakSet()
_held: list = []
fork_guard = _ForkGuard()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
