"""Reading a long post a segment at a time, in bounded memory and with the same result.

The LSTM's state and cell are handed on from segment to segment, in each direction. The post's
vector is then a weighted mean of the segments' vectors.
"""

from typing import NamedTuple

import numpy as np

from .networks import ClassifierNetwork, Start
from .word_cache import Words


class Segments(NamedTuple):
    rows: list[np.ndarray]
    starts: list[Start]  # The state and cell that reach each segment from either side
    vectors: np.ndarray  # (segments, size)
    log_weights: np.ndarray  # (segments, 1); without attention, (segments, size)


def read_segments(network: ClassifierNetwork, post: Words, *, length: int) -> Segments:
    rows = np.split(post.rows, range(length, len(post.rows), length))
    starts = [(network.start[0].copy(), network.start[1].copy()) for _ in rows]

    def run(index: int, outputs: list[str]) -> list[np.ndarray]:
        return network.run_one(outputs, post.vectors, rows[index], starts[index])

    last = ["last_state", "last_cell"]
    for index in range(len(rows) - 1):
        for following, value in zip(starts[index + 1], run(index, last), strict=True):
            following[0] = value[0]
    results = []
    for index in reversed(range(len(rows))):
        state, cell, *result = run(index, [*last, *segment_outputs(network)])
        results.append(result)
        if index:
            starts[index - 1][0][1], starts[index - 1][1][1] = state[1], cell[1]
    vectors, *attention = (np.concatenate(parts[::-1]) for parts in zip(*results, strict=True))
    if attention:
        return Segments(rows, starts, vectors, log_weights(*attention))
    # The post's vector is then the state at which each direction ends.
    ends = np.full(vectors.shape, -np.inf)
    ends[-1, : vectors.shape[1] // 2] = ends[0, vectors.shape[1] // 2 :] = 0
    return Segments(rows, starts, vectors, ends)


def segment_outputs(network: ClassifierNetwork) -> list[str]:
    return ["posts", "mass", "shift"] if network.has_attention else ["posts"]


def log_weights(mass: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return np.log(mass, dtype=np.float64) + shift


def merge(vectors: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
    """The mean over the first axis."""
    return (vectors * np.exp(log_weights - np.logaddexp.reduce(log_weights))).sum(axis=0)
