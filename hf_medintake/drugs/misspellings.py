"""Words that are in no list, and are near a word of a name."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import OSA

from .keys import FIRST_BYTES, KeyIndex, eight_bytes
from .words import Words

SHORTEST, LONGEST = 5, 24
_SOUNDS = bytes.maketrans(b"eiouyckqzxj", b"aaaaasssssg")
_BYTE = np.uint64(8)
_MOST_REMEMBERED = 100_000


class Correction(NamedTuple):
    key: int  # Of the word that was meant, or 0
    distance: int  # Edits to the spelling, plus edits to its sound


class Speller:
    """`targets` are the words that may be misspelt, commonest first."""

    def __init__(self, targets: pa.Array) -> None:
        words = Words(targets)
        self._targets, self._keys = words.text.split(), words.keys.tolist()
        openings = _openings(words, np.arange(len(targets)))
        self._index = KeyIndex(openings.ravel())
        numbers = self._index.numbers(openings.ravel())
        # Opening n belongs to the targets from _owners[_firsts[n]] up to _owners[_firsts[n + 1]].
        self._owners = numbers.argsort() // openings.shape[1]
        self._firsts = np.append(0, np.bincount(numbers, minlength=len(self._index)).cumsum())
        self._decided: dict[int, Correction] = {}

    def corrections(self, words: Words, places: np.ndarray) -> tuple[np.ndarray, ...]:
        """Those of these words that are misspellings, and the two parts of each `Correction`."""
        sizes = words.sizes[places]
        places = places[(sizes >= SHORTEST) & (sizes <= LONGEST)]
        openings = _openings(words, places)
        numbers = self._index.numbers(openings.ravel()).reshape(openings.shape)
        near = np.flatnonzero(numbers.any(axis=1))
        found = []
        for at, key in zip(near.tolist(), words.keys[places[near]].tolist(), strict=True):
            if (correction := self._decided.get(key)) is None:
                if len(self._decided) > _MOST_REMEMBERED:
                    self._decided.clear()
                start = words.starts[places[at]]
                word = words.letters[start : start + words.sizes[places[at]]]
                self._decided[key] = correction = self._nearest(word, numbers[at].tolist())
            found.append(correction)
        keys, distances = np.array(found, np.uint64).reshape(-1, 2).T
        return places[near[keys > 0]], keys[keys > 0], distances[keys > 0]

    def _nearest(self, word: bytes, openings: list[int]) -> Correction:
        owners = {
            owner
            for number in filter(None, openings)
            for owner in self._owners[self._firsts[number] : self._firsts[number + 1]].tolist()
        }
        distance, owner = min((_distance(word, self._targets[owner]), owner) for owner in owners)
        most = 2 if len(word) < 7 else 3 if len(word) < 9 else 4 if len(word) < 11 else 5
        return Correction(self._keys[owner] if distance <= most else 0, distance)


def _distance(word: bytes, target: bytes) -> int:
    sounds = word.translate(_SOUNDS), target.translate(_SOUNDS)
    return OSA.distance(word, target) + OSA.distance(*sounds) + (sounds[0][0] != sounds[1][0])


def _openings(words: Words, places: np.ndarray) -> np.ndarray:
    """(words, 9): the first eight letters less each in turn, and the sound of the first seven.

    Two words share one if their openings are an edit apart, or differ only in like sounds.
    """
    first = eight_bytes(words.letters, words.starts[places], words.sizes[places])[:, None]
    shortened = first & FIRST_BYTES[:8] | first >> _BYTE & ~FIRST_BYTES[:8]
    sounds = np.frombuffer((first & FIRST_BYTES[7]).tobytes().translate(_SOUNDS), "<u8")
    return np.column_stack([shortened, ~sounds])
