"""The BiLSTM in int8, with ranges that no batch can change.

ONNX Runtime quantises an LSTM's inputs and states between the least and greatest in the batch, so
a post's result would depend on its neighbours. Here each word vector ends in the least and greatest
int8, and each state in two units that are held at +1 and -1. These *pins* fix the ranges.
"""

from typing import NamedTuple

import numpy as np

PINS = 2
_DIRECTIONS = ("left_to_right", "right_to_left")
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # Input, output, forget, cell, among PyTorch's gates
_SATURATING = 30.0


class QuantizedLSTM(NamedTuple):
    """The first axis is the direction. `units` and `inputs` count the pins."""

    input_weights: np.ndarray  # (2, inputs, 4 × units)
    input_scales: np.ndarray  # (2, 4 × units)
    state_weights: np.ndarray  # (2, units, 4 × units)
    state_scales: np.ndarray  # (2, 4 × units)
    biases: np.ndarray  # (2, 8 × units)


def quantize_vectors(vectors: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """`steps` has the size of one int8 step in each dimension."""
    pinned = np.empty((len(vectors), len(steps) + PINS), np.int8)
    pinned[:, :-PINS] = np.minimum(np.maximum(np.rint(vectors / steps), -128), 127)
    pinned[:, -2], pinned[:, -1] = -128, 127
    return pinned


def quantize_lstm(weights: dict[str, np.ndarray], steps: np.ndarray) -> QuantizedLSTM:
    """For inputs that `quantize_vectors` made with these `steps`."""

    def by_gate(name: str) -> np.ndarray:
        """(2, inputs, 4, units), in which the pinned units have no weight."""
        both = np.stack([weights[f"medintake.posts.lstm.{way}.{name}_l0"].T for way in _DIRECTIONS])
        gates = both.reshape(2, -1, 4, both.shape[-1] // 4)[:, :, _ONNX_GATE_ORDER]
        return np.pad(gates, [(0, 0), (0, 0), (0, 0), (0, PINS)])

    biases = by_gate("bias_ih") + by_gate("bias_hh")
    biases[..., -PINS:] = _SATURATING
    biases[..., -1, -1] = -_SATURATING
    biases = biases.reshape(2, -1)
    return QuantizedLSTM(
        *_quantize_matrices(by_gate("weight_ih") * steps[:, None, None]),
        *_quantize_matrices(by_gate("weight_hh")),
        np.hstack([biases, np.zeros_like(biases)]),
    )


def initial_state(units: int) -> tuple[np.ndarray, np.ndarray]:
    """The state and the cell before a post's first word, each (2, 1, units)."""
    state = np.zeros((2, 1, units), np.float32)
    state[..., -PINS:] = 1, -1
    return state, state * np.float32(_SATURATING)


def spread_over_pins(matrix: np.ndarray) -> np.ndarray:
    """A matrix with a row for each of the model's states, given zero rows for the pinned units."""
    halves = matrix.reshape(2, -1, matrix.shape[1])
    return np.pad(halves, [(0, 0), (0, PINS), (0, 0)]).reshape(-1, matrix.shape[1])


def without_pins(states: np.ndarray) -> np.ndarray:
    units = states.shape[1] // 2
    return np.hstack([states[:, : units - PINS], states[:, units:-PINS]])


def _quantize_matrices(by_gate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a scale for each column.

    Without VNNI, an x86 CPU adds the products of each pair of rows in 16 bits, which saturate. So
    a pair's weights may not add up to more than 128: 255 × 128 just fits.
    """
    matrices = np.pad(by_gate.reshape(*by_gate.shape[:2], -1), [(0, 0), (0, PINS), (0, 0)])
    pairs = matrices[:, :-1:2] + matrices[:, 1::2]
    largest = np.maximum(np.abs(matrices).max(axis=1), np.abs(pairs).max(axis=1))
    scales = np.where(largest > 0, largest / 127, 1).astype(np.float32)
    return np.rint(matrices / scales[:, None]).astype(np.int8), scales
