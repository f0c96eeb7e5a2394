"""From posts to word vectors, reading each distinct chunk and encoding each distinct word once."""

import struct
import threading
from functools import cache
from itertools import accumulate, filterfalse
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.formats.arrays import number_array, slices
from ..model.text_medintake import FIRST_WORD_ID, WORD_START
from .checkpoint import Checkpoint
from .chunks import END, ChunkTokenizer, cut_plain, is_plain, is_word
from .threads import fork_guard
from .word_encoder import WordEncoder

# A chunk's rows are kept as the bytes of an int32 array, which are cheap to join.
_ROW = struct.Struct("<i")
_NO_ROW = _ROW.pack(-1)
# The cache starts afresh past this size. Common chunks are back within a few thousand posts.
_MOST_BYTES = 64 << 20
_BYTES_FOR_AN_ENTRY = 150
# Below this, Arrow's fixed costs outweigh its speed.
_FEW_BYTES = 2_000


class Words(NamedTuple):
    vectors: np.ndarray  # (distinct words, size) int8. A known word's row is its id.
    rows: np.ndarray  # (words) each word's row in `vectors`, post after post
    lengths: np.ndarray  # (posts) words in each post


class _Entries:
    """It only grows, so threads can read it with no lock. Two may learn a chunk at once."""

    def __init__(self, known_vectors: np.ndarray, known_rows: dict[bytes, bytes]) -> None:
        self.vectors, self._count = known_vectors, len(known_vectors)
        self.rows_of_chunk = known_rows | {END: _NO_ROW}
        self.row_of_spelling: dict[bytes, bytes] = {}
        self.bytes = 0
        self._lock = threading.Lock()

    def add_words(self, spellings: list[bytes], vectors: np.ndarray) -> None:
        with self._lock:
            first, self._count = self._count, self._count + len(vectors)
            if self._count > len(self.vectors):
                grown = np.zeros((self._count * 3 // 2, vectors.shape[1]), vectors.dtype)
                grown[:first] = self.vectors[:first]
                self.vectors = grown
            self.vectors[first : self._count] = vectors
        rows = map(_ROW.pack, range(first, first + len(vectors)))
        self.row_of_spelling.update(zip(spellings, rows, strict=True))
        self.bytes += len(vectors) * _BYTES_FOR_AN_ENTRY + vectors.nbytes


class WordCache:
    """Safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.encoder = WordEncoder(checkpoint)
        self._tokenizer = ChunkTokenizer(checkpoint.tokenizer)
        words = (
            (token.removeprefix(WORD_START).encode(), index)
            for token, index in checkpoint.tokenizer.get_vocab(with_added_tokens=False).items()
            if index >= FIRST_WORD_ID and self._tokenizer.can_cut
        )
        self._known_rows = {word: _ROW.pack(index) for word, index in words if is_word(word)}
        self._entries = _Entries(self.encoder.known, self._known_rows)

    def encode(self, posts: pa.Array) -> Words:
        """The words of an array of strings. A missing post has none."""
        with fork_guard.lock:
            if posts.nbytes < _FEW_BYTES:
                return self.encode_few([(post or "").encode() for post in posts.to_pylist()])
            chunked = pc.ascii_split_whitespace(posts)
            vectors, rows, firsts = self._encode_chunks(chunked.values)
        first_chunks = np.frombuffer(chunked.buffers()[1], np.int32, len(posts) + 1)
        return Words(vectors, rows, np.diff(firsts[first_chunks]))

    def _encode_chunks(self, chunks: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The vectors, the words' rows, and each chunk's first word followed by their count."""
        encoded = chunks.dictionary_encode()
        distinct = encoded.dictionary.cast(pa.large_binary()).to_pylist()
        entries = self._entries_with(distinct)
        packed = _binary_array(list(map(entries.rows_of_chunk.__getitem__, distinct)))
        _, offsets, data = packed.take(encoded.indices).buffers()
        firsts = np.frombuffer(offsets, np.int64, len(chunks) + 1) // _ROW.size
        return entries.vectors, np.frombuffer(data, np.int32, firsts[-1]), firsts

    def encode_few(self, posts: list[bytes]) -> Words:
        """The same as `encode`, and quicker for a few posts."""
        with fork_guard.lock:
            entries = self._entries_with(b" ".join(posts).split())
        rows = [b"".join(map(entries.rows_of_chunk.__getitem__, post.split())) for post in posts]
        lengths = np.array([len(packed) // _ROW.size for packed in rows], np.int64)
        return Words(entries.vectors, np.frombuffer(b"".join(rows), np.int32), lengths)

    def spans(self, posts: pa.Array, which: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The start and end, in characters, of word `positions[i]` of post `which[i]`."""
        wanted, which = np.unique(which, return_inverse=True)
        texts = posts.take(number_array(wanted)).cast(pa.large_binary()).to_pylist()
        joined = b" ".join([b"", *texts, b""])
        data = np.frombuffer(joined, np.uint8)
        is_space = (data == ord(" ")) | ((data >= ord("\t")) & (data <= ord("\r")))
        edges = np.flatnonzero(is_space[:-1] != is_space[1:]) + 1
        chunk_starts = edges[::2]
        post_starts = np.cumsum([1, *(len(text) + 1 for text in texts)])[which]
        chunks = slices(joined, edges)

        with fork_guard.lock:
            _, _, firsts = self._encode_chunks(chunks)
            words = firsts[chunk_starts.searchsorted(post_starts)] + positions
            numbers = firsts.searchsorted(words, side="right") - 1
            holders = chunks.take(number_array(numbers)).cast(pa.large_binary()).to_pylist()
            spans_in = cache(self._tokenizer.spans)
            places = zip(holders, (words - firsts[numbers]).tolist(), strict=True)
            spans = np.array([spans_in(chunk)[word] for chunk, word in places], np.int64)

        # From bytes to characters: a byte of the form 10xxxxxx continues one.
        continuations = np.flatnonzero(data >> 6 == 2)
        starts = np.stack([chunk_starts[numbers], post_starts])
        chunk_start, post_start = starts - continuations.searchsorted(starts)
        return spans.reshape(-1, 2) + (chunk_start - post_start)[:, None]

    def _entries_with(self, chunks: list[bytes]) -> _Entries:
        entries = self._entries
        if entries.bytes > _MOST_BYTES:
            entries = self._entries = _Entries(self.encoder.known, self._known_rows)
        if new := list(filterfalse(entries.rows_of_chunk.__contains__, chunks)):
            self._learn(entries, new)
        return entries

    def _learn(self, entries: _Entries, chunks: list[bytes]) -> None:
        rows_of = entries.rows_of_chunk
        plain = list(filter(is_plain, chunks)) if self._tokenizer.can_cut else []
        pieces = cut_plain(plain)
        new_pieces = set(filterfalse(rows_of.__contains__, pieces))
        # Every known word that passes `is_word` is in the cache from the start.
        unknown = list(filter(is_word, new_pieces))
        others = list(set(chunks).difference(plain) | new_pieces.difference(unknown))
        tokenized = list(self._tokenizer.words(others))

        row_of = entries.row_of_spelling
        spellings = {word for words in tokenized for word in words if isinstance(word, bytes)}
        if new := list(filterfalse(row_of.__contains__, spellings.union(unknown))):
            entries.add_words(new, self.encoder.unknown(new))
        rows_of.update(zip(unknown, map(row_of.__getitem__, unknown), strict=True))
        for chunk, words in zip(others, tokenized, strict=True):
            rows = [row_of[word] if isinstance(word, bytes) else _ROW.pack(word) for word in words]
            rows_of[chunk] = b"".join(rows)
        packed = b"".join(map(rows_of.__getitem__, pieces))
        rows_of.update(zip(plain, packed.split(_NO_ROW)[1:], strict=True))
        # No byte of a chunk gives much more than a row, and it may be in a piece too.
        size = sum(map(len, chunks)) * (2 + _ROW.size)
        entries.bytes += size + (len(chunks) + len(new_pieces)) * _BYTES_FOR_AN_ENTRY


def _binary_array(values: list[bytes]) -> pa.Array:
    offsets = np.fromiter(accumulate(map(len, values), initial=0), np.int64, len(values) + 1)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.large_binary(), len(values), buffers)
