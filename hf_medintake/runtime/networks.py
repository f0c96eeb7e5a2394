"""Running the two kinds of model on words, in batches of posts of similar length."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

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
from .onnx_graph import Graph
from .quantization import QuantizedLSTM, initial_state, quantize_lstm, spread_over_pins
from .threads import fork_guard
from .word_cache import WordCache, Words

# The gates of this many words fit a core's own cache.
_WORDS_IN_A_BATCH = 640
# With fewer rows, a step's matrix product waits for its weights.
_FEWEST_POSTS, _MOST_WORDS = 16, 8_192

Start = tuple[np.ndarray, np.ndarray]  # The state and cell that a post begins with


class Batch(NamedTuple):
    posts: np.ndarray  # (posts) indices
    words: np.ndarray  # (steps, posts) indices, which run on past a post's end
    lengths: np.ndarray  # (posts) int32


class _Network:
    """Safe to share between threads."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        build: Callable[[Weights, QuantizedLSTM], Graph],
        usual_outputs: Sequence[str],
    ) -> None:
        try:
            with fork_guard.lock:
                self.words = WordCache(checkpoint)
                lstm = quantize_lstm(checkpoint.weights, self.words.encoder.steps)
                self._graph = build(checkpoint.weights, lstm)
                self._session = self._graph.open()
                self._loop = cache(partial(self._graph.open_loop, ("rows", "lengths")))
                self._loop(tuple(usual_outputs))
            self.start = initial_state(lstm.state_weights.shape[1])
            self.run_one(usual_outputs, self.words.encoder.known, np.zeros(1, np.int32))
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            message = f"the checkpoint's weights do not make a model: {error}"
            raise MedIntakeError(message) from error

    def run_one(
        self,
        outputs: Sequence[str],
        vectors: np.ndarray,
        rows: np.ndarray,
        start: Start | None = None,
    ) -> list[np.ndarray]:
        """Of one post, with at least one word."""
        state, cell = start or self.start
        post = {"rows": rows[:, None], "lengths": np.array([len(rows)], np.int32)}
        with fork_guard.lock:
            return self._session.run(outputs, dict(post, vectors=vectors, state=state, cell=cell))

    def run_batches(
        self,
        outputs: Sequence[str],
        words: Words,
        start: Start | None = None,
        posts: np.ndarray | None = None,
    ) -> Iterator[tuple]:
        """Each batch, followed by its outputs. Of all posts, or of those with these indices."""
        if not (batches := list(_batches(words.lengths, posts))):
            return iter(())
        rows = words.rows.astype(np.int32, copy=False) if len(words.rows) else np.zeros(1, np.int32)
        state, cell = start or self.start
        inputs = {
            "rows[]": [rows.take(batch.words, mode="clip") for batch in batches],
            "lengths[]": [batch.lengths for batch in batches],
            **{"vectors": words.vectors, "state": state, "cell": cell},
        }
        with fork_guard.lock:
            return zip(batches, *self._loop(tuple(outputs)).run(None, inputs), strict=True)


def _batches(lengths: np.ndarray, posts: np.ndarray | None) -> Iterator[Batch]:
    order = np.argsort(-lengths) if posts is None else posts[np.argsort(-lengths[posts])]
    firsts, descending = (lengths.cumsum() - lengths)[order], lengths[order].astype(np.int32)
    steps = np.arange(descending.max(initial=1))[:, None]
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
        super().__init__(checkpoint, classifier_graph, ["probabilities"])
        self.has_attention = "mass" in self._graph.outputs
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
        super().__init__(checkpoint, drug_use_graph, Probabilities._fields)

    def run(self, words: Words) -> Probabilities:
        """Each post in `words` is a reading of one drug, with its marks in place."""
        sizes = len(STATUSES), LABEL_COUNT, 2
        by_post = [np.empty((len(words.lengths), size), np.float32) for size in sizes]
        tags = np.empty((len(words.rows), len(SPAN_KINDS), TAG_COUNT), np.float32)
        for batch, *results in self.run_batches(Probabilities._fields, words):
            for whole, part in zip(by_post, results, strict=False):
                whole[batch.posts] = part
            is_real = np.arange(len(batch.words)) < batch.lengths[:, None]
            tags[batch.words.T[is_real]] = results[-1][is_real]
        return Probabilities._make([*by_post, tags])
