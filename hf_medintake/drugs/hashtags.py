"""Names inside hashtags, where words run together."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.formats.arrays import ranges
from .keys import KeyIndex, eight_bytes, keys_at
from .words import Words

_SHORTEST_NAME, _LONGEST_NAME = 5, 30


class TagNames:
    """Finds "#ThankGodForAmbien" and "#advilplease", but not "#ambientmusic" or "#badvillain"."""

    def __init__(self, names: pa.Array, entries: np.ndarray, is_distinctive: np.ndarray) -> None:
        """`entries` has the entry of each name, and `is_distinctive` is by entry."""
        words = Words(pc.replace_substring(names, " ", ""))
        self._beginnings = KeyIndex(_beginnings(words, words.starts))
        self._names = KeyIndex(words.keys)
        self._entries = np.zeros(len(self._names), np.int64)
        self._entries[self._names.numbers(words.keys)[::-1]] = entries[::-1]
        self._is_distinctive = is_distinctive

    def find(self, words: Words, tags: np.ndarray) -> np.ndarray:
        """(names, 4): the word, start, end and entry of each name in these words."""
        counts = np.maximum(words.sizes[tags] - _SHORTEST_NAME + 1, 0)
        starts, tags = ranges(words.starts[tags], counts), tags.repeat(counts)
        likely = np.flatnonzero(self._beginnings.numbers(_beginnings(words, starts)))
        starts, tags = starts[likely], tags[likely]

        room = np.minimum(words.starts[tags] + words.sizes[tags] - starts, _LONGEST_NAME)
        counts = room - _SHORTEST_NAME + 1
        ends = ranges(starts + _SHORTEST_NAME, counts)
        starts, tags = starts.repeat(counts), tags.repeat(counts)
        numbers = self._names.numbers(keys_at(words.letters, starts, ends - starts))
        names = np.column_stack([tags, starts, ends, self._entries[numbers]])[numbers > 0]
        return names[[self._stands_apart(words, *name) for name in names.tolist()]]

    def _stands_apart(self, words: Words, tag: int, start: int, end: int, entry: int) -> bool:
        first, last = words.starts[tag], words.starts[tag] + words.sizes[tag]
        edges = sum(at in (first, last) or _starts_word(words.text, at) for at in (start, end))
        return edges >= (1 if self._is_distinctive[entry] else 2)


def _beginnings(words: Words, starts: np.ndarray) -> np.ndarray:
    return eight_bytes(words.letters, starts, np.array(_SHORTEST_NAME))


def _starts_word(text: bytes, at: int) -> bool:
    """Whether a capital starts a word here."""
    before, here, after = (text[place : place + 1] for place in (at - 1, at, at + 1))
    return here.isupper() and (before.islower() or after.islower())
