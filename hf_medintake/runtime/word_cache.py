"""From posts to word vectors, tokenising each distinct chunk and encoding each distinct word once.

A chunk is what lies between whitespace. No tokenizer rule looks across whitespace, so a post's
words are its chunks' words, in order.
"""

import threading
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import AddedToken

from .checkpoint import Checkpoint

_ROW = np.dtype(np.int32)
_SEPARATOR = "\n"
_CHUNKS_IN_A_STRING = 512
_WORDS_IN_A_BATCH = 256
# The cache starts afresh past this size. Common chunks are back within a few thousand posts.
_MOST_BYTES = 64 << 20
_BYTES_FOR_AN_ENTRY = 150


class EncodedPosts(NamedTuple):
    vectors: np.ndarray  # (distinct words, size)
    rows: np.ndarray  # (words) each word's row in `vectors`, post after post
    lengths: np.ndarray  # (posts) words in each post


class WordCache:
    """Safe to share between threads: rows that have been handed out are never written again."""

    def __init__(self, checkpoint: Checkpoint, session: InferenceSession) -> None:
        self._session = session
        self._input_names = [graph_input.name for graph_input in session.get_inputs()]
        self._spellings = checkpoint.spellings
        self.tokenizer = tokenizer = checkpoint.tokenizer
        tokenizer.encode_special_tokens = True  # A literal "[PAD]" is text.
        # Each call to the tokenizer has a fixed cost of several chunks, so chunks go in joined.
        tokenizer.add_tokens([AddedToken(_SEPARATOR, normalized=True)])
        self.separator_id = tokenizer.token_to_id(_SEPARATOR)
        self._unknown_id = tokenizer.token_to_id("▁")
        self._first_byte_id = tokenizer.token_to_id("<0x00>")
        self._lock = threading.Lock()

        # A known word's row is its id, and unknown words follow.
        ids = np.arange(len(self._spellings), dtype=np.int64)
        self._vectors = self._encode_words(ids, self._spellings)
        self._clear()

    def _clear(self) -> None:
        self._rows_of_chunk: dict[bytes, bytes] = {}
        self._row_of_spelling: dict[bytes, int] = {}
        self._bytes = 0
        self._move_vectors(len(self._spellings), len(self._spellings))

    def _move_vectors(self, kept: int, needed: int) -> None:
        """To a new array with room to spare, since other threads may be reading the old one."""
        moved = np.zeros((needed * 3 // 2, self._vectors.shape[1]), dtype=np.float32)
        moved[:kept] = self._vectors[:kept]
        self._vectors = moved

    def encode(self, posts: Sequence[bytes]) -> EncodedPosts:
        chunked = [post.split() for post in posts]
        chunks = set(chain.from_iterable(chunked))
        with self._lock:
            if self._bytes > _MOST_BYTES:
                self._clear()
            if new := chunks.difference(self._rows_of_chunk):
                self._learn_chunks(list(new))
            vectors, rows_of = self._vectors, self._rows_of_chunk.__getitem__
        rows = [b"".join(map(rows_of, post)) for post in chunked]
        lengths = np.fromiter(map(len, rows), np.int64, len(rows)) // _ROW.itemsize
        return EncodedPosts(vectors, np.frombuffer(b"".join(rows), _ROW), lengths)

    def _learn_chunks(self, chunks: list[bytes]) -> None:
        ids = self._tokenize(chunks)
        starts = np.flatnonzero(ids >= self._unknown_id)
        rows = ids[starts]
        is_separator = rows == self.separator_id
        if len(unknown := np.flatnonzero(rows == self._unknown_id)):
            text = (ids - self._first_byte_id).astype(np.uint8).tobytes()
            spans = zip((starts[unknown] + 1).tolist(), starts[unknown + 1].tolist(), strict=True)
            rows[unknown] = self._learn_unknown_words([text[start:end] for start, end in spans])

        packed = rows[~is_separator].tobytes()
        ends = (np.flatnonzero(is_separator) - np.arange(len(chunks))) * _ROW.itemsize
        by_chunk = [packed[start:end] for start, end in pairwise([0, *ends.tolist()])]
        self._rows_of_chunk.update(zip(chunks, by_chunk, strict=True))
        self._bytes += len(chunks) * _BYTES_FOR_AN_ENTRY + sum(map(len, chunks)) + len(packed)

    def _tokenize(self, chunks: list[bytes]) -> np.ndarray:
        """The ids of all chunks, with a separator after each."""
        strings = [
            _SEPARATOR.encode().join([*chunks[start : start + _CHUNKS_IN_A_STRING], b""]).decode()
            for start in range(0, len(chunks), _CHUNKS_IN_A_STRING)
        ]
        encodings = self.tokenizer.encode_batch_fast(strings)
        return np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), _ROW)

    def _learn_unknown_words(self, spellings: list[bytes]) -> list[int]:
        if new := list(set(spellings).difference(self._row_of_spelling)):
            first = len(self._spellings) + len(self._row_of_spelling)
            rows = range(first, first + len(new))
            if rows.stop > len(self._vectors):
                self._move_vectors(first, rows.stop)
            width = self._spellings.shape[1]
            self._vectors[first : rows.stop] = self._encode_words(
                np.full(len(new), self._unknown_id, dtype=np.int64),
                np.array(new, dtype=f"S{width}").view(np.uint8).reshape(-1, width),
            )
            self._row_of_spelling.update(zip(new, rows, strict=True))
            self._bytes += len(new) * (_BYTES_FOR_AN_ENTRY + self._vectors[0].nbytes)
        return list(map(self._row_of_spelling.__getitem__, spellings))

    def _encode_words(self, ids: np.ndarray, spellings: np.ndarray) -> np.ndarray:
        if len(ids) <= _WORDS_IN_A_BATCH:
            return self._encode_batch(ids, spellings)
        by_length = (spellings != 0).sum(axis=1).argsort()
        batches = np.split(by_length, range(_WORDS_IN_A_BATCH, len(ids), _WORDS_IN_A_BATCH))
        vectors = [self._encode_batch(ids[batch], spellings[batch]) for batch in batches]
        return np.concatenate(vectors)[by_length.argsort()]

    def _encode_batch(self, ids: np.ndarray, spellings: np.ndarray) -> np.ndarray:
        inputs = {"ids": ids, "spellings": spellings}  # A model with no char-CNN takes only ids.
        return self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
