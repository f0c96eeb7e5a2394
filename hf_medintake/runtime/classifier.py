"""`Classifier`: labels, probabilities, vectors and explanations for raw posts."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..data.sources.texts import as_text_array
from ..errors import MedIntakeError
from ..model.text_medintake import WORD_START
from .accurate import Accurate, IntakeOpinion
from .checkpoint import Checkpoint, locate
from .explanation import word_effects
from .networks import ClassifierNetwork
from .quantization import without_pins
from .segments import merge, read_segments
from .threads import map_blocks
from .word_cache import Words

# A longer post is read in segments of this many words.
_MOST_WORDS = 4_096
_SHORT_POST = 1_000


class WeightedWord(NamedTuple):
    """`word` is `text[start:end]`. Without it, the label's probability is lower by `weight`."""

    word: str
    start: int
    end: int
    weight: float


class Classifier:
    """Classifies posts on every core. It can be shared between threads, and pickled."""

    def __init__(
        self, checkpoint: Checkpoint, *, threads: int | None = None, accurate: Accurate = False
    ) -> None:
        if threads is not None and threads < 1:
            raise MedIntakeError(f"threads must be at least 1, not {threads}")
        self.labels = checkpoint.labels
        self._checkpoint, self._threads = checkpoint, threads
        self._network = ClassifierNetwork(checkpoint)
        self._opinion = IntakeOpinion(accurate, threads, self.labels) if accurate else None

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | Path | None = None,
        *,
        threads: int | None = None,
        accurate: Accurate = False,
    ) -> Self:
        """Load a checkpoint folder or a Hub repository; by default, the bundled model.

        `accurate=True` passes the posts that it doubts to the teacher, whose base is downloaded.
        """
        return cls(Checkpoint.read(locate(name_or_path)), threads=threads, accurate=accurate)

    @property
    def words(self) -> set[str]:
        """The words that the model knows. It reads any other by its spelling alone."""
        tokens = self._checkpoint.tokenizer.get_vocab()
        return {token[1:] for token in tokens if token.startswith(WORD_START)} - {""}

    def predict(self, texts: Iterable[str | None]) -> list[str | None]:
        """The name of each post's likeliest label, or `None` for a missing post."""
        probabilities = self.predict_proba(texts)
        best = probabilities.argmax(axis=1)
        best[np.isnan(probabilities[:, 0])] = -1
        return list(map((*self.labels, None).__getitem__, best.tolist()))

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """A row for each post and a column for each of `labels`. A missing post's row is NaN."""
        if self._opinion is not None:
            posts = as_text_array(texts)
            return self._opinion.revised(self._run("probabilities", len(self.labels), posts), posts)
        if isinstance(texts, list) and len(texts) == 1 and (post := _short_post(texts[0])):
            vectors, rows, _ = self._network.words.encode_few([post])
            if 0 < len(rows) <= _MOST_WORDS:
                return self._network.run_one(["probabilities"], vectors, rows)[0]
        return self._run("probabilities", len(self.labels), as_text_array(texts))

    def embed(self, texts: Iterable[str | None]) -> np.ndarray:
        """A row for each post: the vector from which its label is found. NaN for a missing post."""
        return without_pins(self._run("posts", self._network.start[0].size, as_text_array(texts)))

    def explain(self, text: str, label: str | None = None) -> list[WeightedWord]:
        """Each word, its place, and its signed effect on `label`: by default, the predicted one."""
        if label is not None and label not in self.labels:
            raise MedIntakeError(f"{label!r} is not one of the labels: {', '.join(self.labels)}")
        posts = as_text_array([text])
        post = self._network.words.encode(posts)
        if not len(post.rows):
            return []
        index = self.labels.index(label or self.predict(posts)[0])
        effects = word_effects(self._network, post, index)
        positions = np.arange(len(post.rows))
        starts, ends = self._network.words.spans(posts, np.zeros_like(positions), positions).T
        return [
            WeightedWord(text[start:end], start, end, effect)
            for start, end, effect in zip(
                starts.tolist(), ends.tolist(), effects.tolist(), strict=True
            )
        ]

    def _run(self, output: str, size: int, posts: pa.Array) -> np.ndarray:
        results = np.empty((len(posts), size), np.float32)

        def fill(start: int, stop: int) -> None:
            self._fill(results[start:stop], output, self._network.words.encode(posts[start:stop]))

        map_blocks(fill, posts, self._threads)
        if posts.null_count:
            valid = np.unpackbits(np.frombuffer(posts.buffers()[0], np.uint8), bitorder="little")
            results[valid[posts.offset :][: len(posts)] == 0] = np.nan
        return results

    def _fill(self, results: np.ndarray, output: str, words: Words) -> None:
        is_long = words.lengths > _MOST_WORDS
        short = np.flatnonzero(~is_long)
        for batch, values in self._network.run_batches([output], words, posts=short):
            results[batch.posts] = values
        for index in np.flatnonzero(is_long):
            rows = words.rows[words.lengths[:index].sum() :][: words.lengths[index]]
            segments = read_segments(self._network, words._replace(rows=rows), length=_MOST_WORDS)
            vector = merge(segments.vectors, segments.log_weights)
            results[index] = vector if output == "posts" else self._network.classify(vector)

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel, so that the other process needs no folder. Cached words stay here."""
        accurate = self._opinion.accurate if self._opinion else False
        return {"checkpoint": self._checkpoint, "threads": self._threads, "accurate": accurate}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Classifier.__init__(self, **state)


def _short_post(text: object) -> bytes | None:
    """Its bytes, if it needs no check: on one post, Arrow would take a fifth of the time."""
    if isinstance(text, str) and len(text) < _SHORT_POST:
        with suppress(UnicodeEncodeError):
            return text.encode()
    return None
