"""`Classifier`: labels, probabilities and attention weights for raw posts."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..data.sources.texts import as_text_array
from ..errors import MedIntakeError
from .checkpoint import Checkpoint, locate
from .graphs import open_sessions
from .word_cache import EncodedPosts, WordCache

# A thread takes a block of posts at a time, and runs it in batches that fit the CPU's cache.
_SMALLEST_BLOCK_BYTES, _LARGEST_BLOCK_BYTES = 8_000, 200_000
_WORDS_IN_A_BATCH = 2_048


class WeightedWord(NamedTuple):
    """`word` is `text[start:end]`. The weights of a post's words sum to 1."""

    word: str
    start: int
    end: int
    weight: float


class Classifier:
    """Classifies posts on every core. It can be shared between threads, and pickled."""

    def __init__(self, checkpoint: Checkpoint, *, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise MedIntakeError(f"threads must be at least 1, not {threads}")
        self.labels = checkpoint.labels
        self._checkpoint, self._threads = checkpoint, threads
        sessions = open_sessions(checkpoint)
        self._words, self._posts = WordCache(checkpoint, sessions["words"]), sessions["posts"]

    @classmethod
    def from_pretrained(
        cls, name_or_path: str | Path | None = None, *, threads: int | None = None
    ) -> Self:
        """Load a checkpoint folder or a Hub repository; by default, the bundled model."""
        return cls(Checkpoint.read(locate(name_or_path)), threads=threads)

    @property
    def words(self) -> set[str]:
        """The words that the model knows. It reads any other by its spelling alone."""
        tokens = self._checkpoint.tokenizer.get_vocab()
        return {token[1:] for token in tokens if token.startswith("▁") and token != "▁"}

    def predict(self, texts: Iterable[str | None]) -> list[str | None]:
        """The name of each post's likeliest label, or `None` for a missing post."""
        probabilities = self.predict_proba(texts)
        best = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        return np.array([*self.labels, None], dtype=object)[best].tolist()

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """A row for each post and a column for each of `labels`. A missing post's row is NaN."""
        posts = as_text_array(texts).view(pa.large_binary())
        if not len(posts):
            return np.empty((0, len(self.labels)), dtype=np.float32)
        if len(posts) == 1 or posts.nbytes < 2 * _SMALLEST_BLOCK_BYTES:
            return self._classify(posts)
        threads = self._threads or _usable_cores()
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(self._classify, _blocks(posts, threads))))

    def explain(self, text: str) -> list[WeightedWord]:
        """The words of a post, each with its place and the attention that the model gave it."""
        if not self._checkpoint.config["use_attention"]:
            raise MedIntakeError("this model has no attention weights: use_attention is false")
        if (clean := as_text_array([text])[0].as_py()) is None:
            return []
        tokens = self._words.tokenizer.encode(clean)
        spans: dict[int | None, tuple[int, int]] = {}
        for token, word, (start, end) in zip(
            tokens.ids, tokens.word_ids, tokens.offsets, strict=True
        ):
            if token != self._words.separator_id:
                spans[word] = (spans.get(word, (start, end))[0], end)
        _, weights = self._run_one(self._words.encode([clean.encode()]))
        return [
            WeightedWord(text[start:end], start, end, weight)
            for (start, end), weight in zip(spans.values(), weights[:, 0].tolist(), strict=False)
        ]

    def _classify(self, block: pa.Array) -> np.ndarray:
        texts = block.to_pylist()
        posts = self._words.encode([text or b"" for text in texts])
        probabilities = self._run_one(posts)[0] if len(texts) == 1 else self._run_many(posts)
        if block.null_count:
            probabilities[[text is None for text in texts]] = np.nan
        return probabilities

    def _run_one(self, post: EncodedPosts) -> list[np.ndarray]:
        rows = post.rows if len(post.rows) else np.zeros(1, post.rows.dtype)
        return self._run(post.vectors, rows[:, None], post.lengths)

    def _run_many(self, posts: EncodedPosts) -> np.ndarray:
        """Run posts in batches of similar length. The graph ignores whatever pads a post."""
        probabilities = np.empty((len(posts.lengths), len(self.labels)), dtype=np.float32)
        rows = np.append(posts.rows, posts.rows.dtype.type(0))
        first_words = posts.lengths.cumsum() - posts.lengths
        remaining = np.argsort(-posts.lengths)
        while len(remaining):
            steps = max(posts.lengths[remaining[0]], 1)
            size = max(_WORDS_IN_A_BATCH // steps, 1)
            batch, remaining = remaining[:size], remaining[size:]
            padded = rows.take(first_words[batch] + np.arange(steps)[:, None], mode="clip")
            probabilities[batch] = self._run(posts.vectors, padded, posts.lengths[batch])[0]
        return probabilities

    def _run(self, vectors: np.ndarray, rows: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        return self._posts.run(None, {"vectors": vectors, "rows": rows, "lengths": lengths})

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel, so that the other process needs no folder. Cached words stay here."""
        return {"checkpoint": self._checkpoint, "threads": self._threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Classifier.__init__(self, **state)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _blocks(posts: pa.Array, threads: int) -> Iterator[pa.Array]:
    """Slices of about equal size in bytes, several for each thread."""
    offsets = np.frombuffer(posts.buffers()[1], np.int64)[posts.offset :][: len(posts) + 1]
    ends = offsets[1:] - offsets[0] + np.arange(len(posts)) * offsets.itemsize
    size = np.clip(ends[-1] // (4 * threads), _SMALLEST_BLOCK_BYTES, _LARGEST_BLOCK_BYTES)
    cuts = np.flatnonzero(np.diff(ends // size)) + 1
    return (posts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(posts)]))
