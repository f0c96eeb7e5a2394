"""Running the two kinds of model on words, in batches of posts of similar length."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from ..errors import MedIntakeError
from ..model.decoding_drug_use import (
    LABEL_COUNT,
    SPAN_KINDS,
    STATUSES,
    TAG_COUNT,
    Probabilities,
)
from .checkpoint import Checkpoint
from .graphs import Weights, classifier_graph, drug_use_graph
from .quantization import QuantizedLSTM, initial_state, quantize_lstm, spread_over_pins
from .threads import fork_guard
from .word_cache import WordCache, Words

# The gates of this many words fit a core's own cache.
_WORDS_IN_A_BATCH = 640
# With fewer rows, a step's matrix product waits for its weights.
_FEWEST_POSTS, _MOST_WORDS = 16, 8_192


class Batch(NamedTuple):
    posts: np.ndarray  # (posts) indices
    words: np.ndarray  # (steps, posts) indices, which run on past a post's end
    lengths: np.ndarray  # (posts) int32


class _Network:
    """Safe to share between threads."""

    def __init__(
        self, checkpoint: Checkpoint, graph: Callable[[Weights, QuantizedLSTM], InferenceSession]
    ) -> None:
        try:
            with fork_guard.lock:
                self.words = WordCache(checkpoint)
                lstm = quantize_lstm(checkpoint.weights, self.words.encoder.steps)
                self._session = graph(checkpoint.weights, lstm)
            self.start = initial_state(lstm.state_weights.shape[1])
            self.step(
                [], self.words.encoder.known, np.zeros((1, 1), np.int32), np.ones(1, np.int32)
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise MedIntakeError(
                f"the checkpoint's weights do not make a model: {error}"
            ) from error

    def step(
        self,
        outputs: list[str],
        vectors: np.ndarray,
        rows: np.ndarray,
        lengths: np.ndarray,
        start: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """One run of the graph. `start` is the state and cell that each post begins with."""
        state, cell = start or self.start
        if len(lengths) > 1:
            state, cell = state.repeat(len(lengths), axis=1), cell.repeat(len(lengths), axis=1)
        inputs = {
            "vectors": vectors,
            "rows": rows,
            "lengths": lengths,
            "state": state,
            "cell": cell,
        }
        with fork_guard.lock:
            return self._session.run(outputs, inputs)

    def run_batches(
        self,
        outputs: list[str],
        words: Words,
        start: tuple[np.ndarray, np.ndarray] | None = None,
        posts: np.ndarray | None = None,
    ) -> Iterator[tuple[Batch, list[np.ndarray]]]:
        """Of all posts, or of those with these indices."""
        rows = words.rows.astype(np.int32, copy=False) if len(words.rows) else np.zeros(1, np.int32)
        for batch in _batches(words.lengths, posts):
            padded = rows.take(batch.words, mode="clip")
            yield batch, self.step(outputs, words.vectors, padded, batch.lengths, start)


def _batches(lengths: np.ndarray, posts: np.ndarray | None) -> Iterator[Batch]:
    order = np.argsort(-lengths) if posts is None else posts[np.argsort(-lengths[posts])]
    firsts, descending = (lengths.cumsum() - lengths)[order], lengths[order].astype(np.int32)
    steps = np.arange(lengths.max(initial=1))[:, None]
    done = 0
    while done < len(order):
        longest = max(int(descending[done]), 1)
        size = max(_WORDS_IN_A_BATCH // longest, min(_FEWEST_POSTS, _MOST_WORDS // longest), 1)
        # A post of under three quarters of the length is more cheaply run in the next batch.
        while size > 2 and longest > 32 and 4 * descending[done : done + size][-1] < 3 * longest:
            size //= 2
        batch = slice(done, done := done + size)
        yield Batch(order[batch], firsts[batch] + steps[:longest], descending[batch])


class ClassifierNetwork(_Network):
    def __init__(self, checkpoint: Checkpoint) -> None:
        if checkpoint.is_drug_use:
            raise MedIntakeError(
                "this model judges each drug in a post, and gives no label to the post as a whole: "
                "it is for a scan"
            )
        super().__init__(checkpoint, classifier_graph)
        self.has_attention = any(output.name == "mass" for output in self._session.get_outputs())
        self._weights = spread_over_pins(checkpoint.weights["classifier.weight"].T)
        self._biases = checkpoint.weights["classifier.bias"]

    def classify(self, posts: np.ndarray) -> np.ndarray:
        """Probabilities for post vectors that were put together outside the graph."""
        logits = np.einsum("...i,ij", posts, self._weights) + self._biases
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)


class DrugUseNetwork(_Network):
    def __init__(self, checkpoint: Checkpoint) -> None:
        if not checkpoint.is_drug_use:
            raise MedIntakeError("this model labels whole posts, and cannot judge each drug")
        super().__init__(checkpoint, drug_use_graph)

    def run(self, words: Words) -> Probabilities:
        """Each post in `words` is a reading of one drug, with its marks in place."""
        sizes = len(STATUSES), LABEL_COUNT, 2
        by_post = [np.empty((len(words.lengths), size), np.float32) for size in sizes]
        tags = np.empty((len(words.rows), len(SPAN_KINDS), TAG_COUNT), np.float32)
        for batch, results in self.run_batches(list(Probabilities._fields), words):
            for whole, part in zip(by_post, results, strict=False):
                whole[batch.posts] = part
            is_real = np.arange(len(batch.words)) < batch.lengths[:, None]
            tags[batch.words.T[is_real]] = results[-1][is_real]
        return Probabilities(*by_post, tags)
