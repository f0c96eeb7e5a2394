"""A first look at a whole batch, which rules out most posts without a step of Python for each.

A word's key is an integer made from its length and its first eight letters. A post passes if it has
the keys of a name's word, or of its longest pair of words, or a name's ending inside a hashtag.
"""

from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.formats.arrays import string_array
from .hashtags import SHORTEST_NAME
from .words import LINK_STARTS

_SLOT_BITS = 20
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_KEEP_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], dtype=np.uint64)
_WORDS_ONLY = bytes(byte * bytes([byte]).isalnum() for byte in range(256)).lower()
_BLANK = string_array([" "], large=True)[0]
_POSTS_AT_A_TIME = 2_048  # Their arrays fit the CPU's cache.


class _KeySet:
    """Most keys are ruled out by their slot in a table, and the rest by a binary search."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = np.sort(keys)
        self._is_taken = np.zeros(1 << _SLOT_BITS, dtype=bool)
        self._is_taken[self._slots(keys)] = True

    def places_in(self, keys: np.ndarray) -> np.ndarray:
        places = np.flatnonzero(self._is_taken.take(self._slots(keys)))
        likely = keys[places]
        return places[self._keys.take(self._keys.searchsorted(likely), mode="clip") == likely]

    @staticmethod
    def _slots(keys: np.ndarray) -> np.ndarray:
        return ((keys * _MULTIPLIER) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


class Screen:
    """Passes every post in which `Lexicon` would find one of `names`, and a few others."""

    def __init__(self, names: Collection[str], tag_names: Iterable[str]) -> None:
        plain = [name.split() for name in names if name.isascii()]
        self._has_other_letters = len(plain) < len(names)
        self._words = _KeySet(_keys_of([words[0] for words in plain if len(words) == 1]))
        pairs = [max(pairwise(w), key=lambda pair: len("".join(pair))) for w in plain if w[1:]]
        self._pairs = _KeySet(_pair(*(_keys_of([pair[i] for pair in pairs]) for i in (0, 1))))
        self._tags = _KeySet(_keys_of([name[-8:] for name in tag_names]))

    def passing(self, posts: pa.Array) -> np.ndarray:
        """The positions of the posts, a `large_string` array, that may name a drug."""
        found = [np.empty(0, np.int64)]
        for start in range(0, len(posts), _POSTS_AT_A_TIME):
            found.append(start + self._passing(posts.slice(start, _POSTS_AT_A_TIME)))
        return np.concatenate(found)

    def _passing(self, posts: pa.Array) -> np.ndarray:
        # Posts lie end to end in the buffer, so a blank goes after each.
        posts = pc.binary_join_element_wise(posts, _BLANK, _BLANK, null_handling="replace")
        ends = np.frombuffer(posts.buffers()[1], np.int64, len(posts) + 1)[1:]
        raw = np.frombuffer(posts.buffers()[2], np.uint8, ends[-1])

        letters = np.zeros(1 + len(raw) + 8, np.uint8)
        letters[1:-8] = np.frombuffer(raw.tobytes().translate(_WORDS_ONLY), np.uint8)
        eight_bytes = np.ndarray(len(raw), "<u8", letters, offset=1, strides=1)
        letters[1 + _link_starts(raw, eight_bytes)] = 0  # Frees the word that a link is glued to.
        starts, sizes = _words(letters)

        keys = _keys(eight_bytes[starts], sizes)
        tags = np.flatnonzero(raw.take(starts - 1) == ord("#"))
        in_tags = _ranges(starts[tags], sizes[tags] - SHORTEST_NAME + 1)
        hits = [
            starts[self._words.places_in(keys)],
            starts[self._pairs.places_in(_pair(keys[:-1], keys[1:]))],
        ]
        for size in np.arange(SHORTEST_NAME, 9).reshape(-1, 1):
            hits.append(in_tags[self._tags.places_in(_keys(eight_bytes[in_tags], size))])
        if self._has_other_letters:
            hits.append(np.flatnonzero(raw > 127))
        return np.unique(ends.searchsorted(np.concatenate(hits), "right"))


def _link_starts(raw: np.ndarray, eight_bytes: np.ndarray) -> np.ndarray:
    """Each way of starting a link ends in a slash, and slashes are few."""
    slashes, found = np.flatnonzero(raw == ord("/")), []
    for link in LINK_STARTS:
        starts = slashes[slashes >= len(link) - 1] - (len(link) - 1)
        opening = int.from_bytes(link[:8].encode().translate(_WORDS_ONLY), "little")
        found.append(starts[eight_bytes[starts] & _KEEP_BYTES[len(link[:8])] == opening])
    return np.concatenate(found)


def _words(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and size of each run of letters or of digits, which follow one blank."""
    kinds = letters >> 5  # In ASCII, this tells apart blanks, digits and small letters.
    edges = np.flatnonzero(kinds[1:] != kinds[:-1])
    words = np.flatnonzero(letters[1:].take(edges) != 0)
    starts = edges.take(words)
    return starts, edges[1:].take(words) - starts


def _keys(eight_bytes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return _pair(sizes.view(np.uint64), eight_bytes & _KEEP_BYTES.take(sizes, mode="clip"))


def _keys_of(words: list[str]) -> np.ndarray:
    return _keys(np.array(words, "S8").view("<u8"), np.fromiter(map(len, words), np.int64))


def _pair(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return firsts * _MULTIPLIER + seconds


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    sizes = sizes.clip(0)
    return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
