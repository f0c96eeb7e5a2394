"""Running the two kinds of model on words, in batches of posts of similar length."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..data.formats.arrays import ranges
from ..errors import MedIntakeError
from ..model.decoding_drug_use import Probabilities
from ..model.marking_drug_use import FIRST_MARK_ID
from ..model.relations_drug_use import relations
from .checkpoint import Checkpoint
from .graphs import FEWEST_ROWS, READING_INPUTS, Weights, classifier_graph, drug_use_graph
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


class Readings(NamedTuple):
    """Each is of one drug in one post. Their words follow each other."""

    post: np.ndarray  # (readings) sorted, and every post has one
    lengths: np.ndarray  # (readings)
    ids: np.ndarray  # (words)
    is_own: np.ndarray  # (words) whether it is a mark of the reading's drug


class _Network:
    """Safe to share between threads."""

    _batch_inputs: tuple[str, ...] = ("rows", "lengths")

    def __init__(
        self, checkpoint: Checkpoint, build: Callable[[Weights, QuantizedLSTM], Graph]
    ) -> None:
        try:
            with fork_guard.lock:
                self.words = WordCache(checkpoint)
                lstm = quantize_lstm(checkpoint.weights, self.words.encoder.steps)
                self._graph = build(checkpoint.weights, lstm)
                self._loop = cache(partial(self._graph.open_loop, self._batch_inputs))
                self.start = initial_state(lstm.state_weights.shape[1])
                self._try(Words(self.words.encoder.known, np.zeros(1, np.int32), np.ones(1, int)))
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            message = f"the checkpoint's weights do not make a model: {error}"
            raise MedIntakeError(message) from error

    def _try(self, one_word: Words) -> None:
        """Weights of the wrong shapes fail only when they run."""
        raise NotImplementedError

    def _run(
        self,
        outputs: Sequence[str],
        words: Words,
        batches: Sequence[Batch],
        start: Start | None = None,
        **lists: Sequence[np.ndarray],
    ) -> Iterator[tuple]:
        """The outputs of each batch. `lists` are further inputs, with an item for each."""
        if not batches:
            return iter(())
        rows = words.rows.astype(np.int32, copy=False) if len(words.rows) else np.zeros(1, np.int32)
        state, cell = start or self.start
        inputs = {
            "rows[]": [rows.take(batch.words, mode="clip") for batch in batches],
            "lengths[]": [batch.lengths for batch in batches],
            **{
                f"{name}[]": [x.astype(np.int32, copy=False) for x in items]
                for name, items in lists.items()
            },
            **{"vectors": words.vectors, "state": state, "cell": cell},
        }
        with fork_guard.lock:
            return zip(*self._loop(tuple(outputs)).run(None, inputs), strict=True)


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
        super().__init__(checkpoint, classifier_graph)
        self.has_attention = "mass" in self._graph.outputs
        self._weights = spread_over_pins(checkpoint.weights["classifier.weight"].T)
        self._biases = checkpoint.weights["classifier.bias"]

    def _try(self, one_word: Words) -> None:
        self._session = self._graph.open()
        self.run_batches(["probabilities"], one_word)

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
    ) -> list[tuple]:
        """Each batch, followed by its outputs. Of all posts, or of those with these indices."""
        batches = list(_batches(words.lengths, posts))
        results = zip(batches, self._run(outputs, words, batches, start), strict=True)
        return [(batch, *values) for batch, values in results]

    def classify(self, posts: np.ndarray) -> np.ndarray:
        """Probabilities for post vectors that were put together outside the graph."""
        logits = np.einsum("...i,ij", posts, self._weights) + self._biases
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)


class DrugUseNetwork(_Network):
    _batch_inputs = (*_Network._batch_inputs, *READING_INPUTS)

    def __init__(self, checkpoint: Checkpoint) -> None:
        if not checkpoint.is_drug_use:
            raise MedIntakeError("this model labels whole posts, and cannot judge each drug")
        super().__init__(checkpoint, drug_use_graph)

    def _try(self, one_word: Words) -> None:
        mark = np.array([FIRST_MARK_ID])
        self.run(one_word, Readings(np.zeros(1, int), one_word.lengths, mark, np.ones(1, bool)))

    def run(self, words: Words, readings: Readings) -> Probabilities:
        """The posts in `words` have their marks in place. Each is encoded once."""
        stops = readings.lengths.cumsum()
        firsts = stops - readings.lengths
        is_first, is_last = np.zeros((2, stops[-1]), bool)
        is_first[firsts] = is_last[stops - 1] = True
        before, after = relations(readings.ids, readings.is_own, is_first, is_last)
        counts = np.bincount(readings.post)
        first_readings = counts.cumsum() - counts

        def inputs_of(batch: Batch) -> tuple[np.ndarray, ...]:
            """The batch's readings, and then `READING_INPUTS`."""
            sizes = counts[batch.posts, None]
            is_used = np.arange(max(sizes.max(), FEWEST_ROWS)) < sizes
            post, slot = is_used.nonzero()
            chosen = first_readings[batch.posts[post]] + slot
            places = firsts[chosen, None] + np.arange(len(batch.words))
            sides = (side.take(places, mode="clip") for side in (before, after))
            slots = is_used.cumsum().reshape(is_used.shape) - 1
            return chosen, post, *sides, slots, np.flatnonzero(is_used)

        batches = list(_batches(words.lengths, None))
        chosen, *inputs = zip(*map(inputs_of, batches), strict=True)
        lists = dict(zip(READING_INPUTS, inputs, strict=True))
        *answers, tags = zip(
            *self._run(Probabilities._fields, words, batches, None, **lists), strict=True
        )
        back = np.concatenate(chosen).argsort()
        padded = np.repeat([len(batch.words) for batch in batches], list(map(len, chosen)))
        real = ranges((padded.cumsum() - padded)[back], readings.lengths)
        by_word = np.concatenate([part.reshape(-1, *part.shape[2:]) for part in tags])
        return Probabilities._make(
            [*(np.concatenate(parts)[back] for parts in answers), by_word.take(real, axis=0)]
        )
