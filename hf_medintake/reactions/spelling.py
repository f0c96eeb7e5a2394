"""Correcting a misspelt word, without turning one real word into another."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .words import stem

OTHER_WORDS = Path(__file__).with_name("other_words.txt")

_SHORTEST, _SHORTEST_WITH_TWO_SLIPS = 5, 8
# A slip here could as well be the opposite condition.
_PREFIXES = ("hyper", "hypo")


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        """Of equally near words, the one that comes first in `words` is chosen."""
        self._stems: set[str] = set()
        self._by_start: dict[str, list[str]] = {}
        for word in dict.fromkeys(words):
            self._stems.add(stem(word))
            self._by_start.setdefault(_start(word), []).append(word)

    def correct(self, word: str) -> str:
        return word if word in _other_words() else self.nearest(word)

    def nearest(self, word: str) -> str:
        """The known word within a slip or two of `word`, or else `word`."""
        if len(word) < _SHORTEST or stem(word) in self._stems or not word.isalpha():
            return word
        from rapidfuzz import distance, process

        nearest = process.extractOne(
            word,
            self._by_start.get(_start(word), ()),
            scorer=distance.OSA.distance,
            score_cutoff=1 if len(word) < _SHORTEST_WITH_TWO_SLIPS else 2,
        )
        return nearest[0] if nearest else word


def _start(word: str) -> str:
    return next((prefix for prefix in _PREFIXES if word.startswith(prefix)), word[0])


@cache
def _other_words() -> frozenset[str]:
    """Real words that are close to a bundled one, as "tasking" is to "tasting"."""
    return frozenset(OTHER_WORDS.read_text("utf-8").split())
