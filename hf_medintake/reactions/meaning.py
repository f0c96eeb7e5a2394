"""What a phrase says, whatever its wording: "way less hungry" is hunger, in the direction "low"."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .words import stem

LOW, HIGH, NO_DIRECTION = "low", "high", ""
_NOT = "not"
_DIRECTION_WORDS = frozenset({LOW, HIGH, _NOT})
_SYNONYMS = Path(__file__).with_name("synonyms.txt")


class Meaning(NamedTuple):
    concepts: frozenset[str]
    direction: str
    """Low, high, none, or a denial of the first two, as in "can't lose weight"."""


def meaning_of(words: Sequence[str]) -> Meaning:
    concepts = frozenset(synonyms().replace(words))
    if LOW in concepts or any(word.startswith("hypo") for word in words):
        direction = LOW
    else:
        direction = HIGH if HIGH in concepts else NO_DIRECTION
    if _NOT in concepts:
        direction = f"{_NOT} {direction}" if direction else LOW
    return Meaning(concepts - _DIRECTION_WORDS, direction)


class Synonyms:
    def __init__(self, lines: Sequence[str]) -> None:
        self.words: dict[str, list[str]] = {}
        self._stems: dict[tuple[str, ...], list[str]] = {}
        self._longest: dict[str, int] = {}
        for line in lines:
            head, _, others = line.partition(":")
            concepts = [stem(word) for word in head.split()]
            for words in map(str.split, filter(None, [head, *others.split(",")])):
                stems = tuple(map(stem, words))
                self._stems.setdefault(stems, concepts)
                if len(words) == 1:
                    self.words[words[0]] = concepts
                else:
                    self._longest[stems[0]] = max(len(stems), self._longest.get(stems[0], 0))

    def replace(self, words: Sequence[str]) -> Iterator[str]:
        """The longest synonym at each place wins, and a word as written wins over its stem."""
        stems, at = tuple(map(stem, words)), 0
        while at < len(stems):
            key = stems[at : at + self._longest.get(stems[at], 1)]
            while len(key) > 1 and key not in self._stems:
                key = key[:-1]
            as_written = self.words.get(words[at]) if len(key) == 1 else None
            yield from self._stems.get(key, key) if as_written is None else as_written
            at += len(key)


@cache
def synonyms() -> Synonyms:
    lines = _SYNONYMS.read_text("utf-8").splitlines()
    return Synonyms([line for line in lines if not line.startswith("#")])
