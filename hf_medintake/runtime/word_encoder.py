"""From ids and spellings to int8 word vectors."""

import numpy as np

from ..model.text_medintake import UNKNOWN_WORD_ID
from .checkpoint import Checkpoint
from .graphs import filter_widths, word_graph
from .quantization import quantize_vectors

_WORDS_IN_A_BATCH = 96
_RANDOM_WORDS = 512


class WordEncoder:
    """`known` has a row for each id. `steps` is as for `quantize_vectors`."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._session = word_graph(checkpoint.weights).open()
        self._embeddings = checkpoint.weights["medintake.words.embeddings.weight"]
        self._most_bytes = checkpoint.spellings.shape[1]
        self._widest = widest = max(filter_widths(checkpoint.weights), default=1)
        self._windows = np.arange(self._most_bytes + widest)[:, None] + np.arange(widest)

        known = self._encode(np.arange(len(checkpoint.spellings)), checkpoint.spellings)
        # The range must also hold words to come, of which a small vocabulary says little.
        shape = (_RANDOM_WORDS, self._most_bytes)
        noise = (np.arange(np.prod(shape)) ** 2 % 8191 % 255 + 1).astype(np.uint8).reshape(shape)
        odd = self._encode(np.full(_RANDOM_WORDS, UNKNOWN_WORD_ID), noise)
        largest = np.maximum(np.abs(known).max(axis=0), np.abs(odd).max(axis=0))
        self.steps = np.where(largest > 0, largest / 127, 1)
        self.known = quantize_vectors(known, self.steps)

    def unknown(self, words: list[bytes]) -> np.ndarray:
        spellings = np.array(words, f"S{self._most_bytes}").view(np.uint8).reshape(len(words), -1)
        ids = np.full(len(words), UNKNOWN_WORD_ID)
        return quantize_vectors(self._encode(ids, spellings), self.steps)

    def _encode(self, ids: np.ndarray, spellings: np.ndarray) -> np.ndarray:
        # Each word lies in blanks, with at least one window of nothing else.
        padded = np.zeros((len(ids), self._most_bytes + 2 * self._widest - 1), np.uint8)
        padded[:, self._widest - 1 : -self._widest] = spellings
        if len(ids) <= _WORDS_IN_A_BATCH:
            return self._run(ids, padded, self._most_bytes)
        lengths = np.count_nonzero(spellings, axis=1)
        order = lengths.argsort(kind="stable")
        batches = np.split(order, range(_WORDS_IN_A_BATCH, len(ids), _WORDS_IN_A_BATCH))
        vectors = np.concatenate([self._run(ids[b], padded[b], lengths[b[-1]]) for b in batches])
        return vectors[order.argsort()]

    def _run(self, ids: np.ndarray, padded: np.ndarray, longest: int) -> np.ndarray:
        windows = padded.take(self._windows[: longest + self._widest], axis=1)
        inputs = {"embeddings": self._embeddings.take(ids, axis=0), "windows": windows}
        return self._session.run(["vectors"], inputs)[0]
