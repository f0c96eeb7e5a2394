"""Names inside hashtags, where words run together."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .keys import KeyIndex, eight_bytes, ranges
from .words import Words

_SHORTEST_NAME, _LONGEST_NAME = 5, 30


class TagNames:
    """Finds "#ThankGodForAmbien" and "#advilplease", but not "#ambientmusic" or "#badvillain"."""

    def __init__(self, names: pa.Array, entries: np.ndarray, is_distinctive: np.ndarray) -> None:
        """`entries` has the entry of each name, and `is_distinctive` is by entry."""
        self._names = Words(pc.replace_substring(names, " ", ""))
        self._entries, self._is_distinctive = entries, is_distinctive
        sizes = self._names.sizes
        self._beginnings = KeyIndex(self._beginning(self._names, self._names.starts, sizes))

    @cached_property
    def _entry_of(self) -> dict[bytes, int]:
        pairs = zip(self._names.text.split(), self._entries.tolist(), strict=True)
        return dict(reversed(list(pairs)))

    @staticmethod
    def _beginning(words: Words, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Eight letters of a name that has them, and otherwise the fewest that a name has."""
        return eight_bytes(words.letters, starts, np.where(sizes < 8, _SHORTEST_NAME, 8))

    def find(self, words: Words, tags: np.ndarray) -> list[tuple[int, int, int, int]]:
        """Word, start, end and entry of each name in these words."""
        counts = (words.sizes[tags] - _SHORTEST_NAME + 1).clip(0)
        starts, tags = ranges(words.starts[tags], counts), tags.repeat(counts)
        sizes = np.array([[_SHORTEST_NAME], [8]])
        beginnings = self._beginning(words, starts, sizes).ravel()
        likely = self._beginnings.numbers(beginnings).reshape(2, -1).any(axis=0)
        return list(self._names_at(words, tags[likely], starts[likely]))

    def _names_at(
        self, words: Words, tags: np.ndarray, starts: np.ndarray
    ) -> Iterator[tuple[int, int, int, int]]:
        firsts, lasts = words.starts[tags], words.starts[tags] + words.sizes[tags]
        for tag, start, first, last in np.column_stack([tags, starts, firsts, lasts]).tolist():
            for end in range(min(last, start + _LONGEST_NAME), start + _SHORTEST_NAME - 1, -1):
                if (entry := self._entry_of.get(words.letters[start:end])) is not None:
                    edges = sum(
                        at in (first, last) or _starts_word(words.text, at) for at in (start, end)
                    )
                    if edges >= (1 if self._is_distinctive[entry] else 2):
                        yield tag, start, end, entry
                        break


def _starts_word(text: bytes, at: int) -> bool:
    """Whether a capital starts a word here."""
    before, here, after = (text[place : place + 1] for place in (at - 1, at, at + 1))
    return here.isupper() and (before.islower() or after.islower())
