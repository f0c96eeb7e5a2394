"""Words that are in no list, and are near a word of a name."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import OSA

from ..data.formats.arrays import ranges
from .keys import FIRST_BYTES, KeyIndex, eight_bytes
from .words import Words

SHORTEST, LONGEST = 5, 24
_SOUNDS = bytes.maketrans(b"eiouyckqzxj", b"aaaaasssssg")
_CONSONANT_BITS = np.zeros(256, np.uint32)
_CONSONANT_BITS[list(b"bcdfgjlmnprstvwx")] = 1 << np.arange(16)
_CONSONANT_BITS[list(b"kqz")] = _CONSONANT_BITS[list(b"ccs")]
_FARTHEST = 7
_CASE_BITS = np.uint64(0x2020202020202020)
_BYTE = np.uint64(8)


class Corrections(NamedTuple):
    places: np.ndarray
    keys: np.ndarray  # Of the words that were meant
    distances: np.ndarray


class _Spellings(NamedTuple):
    letters: list[bytes]
    sounds: list[bytes]

    @classmethod
    def of(cls, text: bytes) -> "_Spellings":
        return cls(text.split(), text.translate(_SOUNDS).split())

    def distances(self, others: "_Spellings", places: list[int]) -> np.ndarray:
        """Edits to the letters, plus edits to the sounds, plus one for another first sound."""
        letters, sounds = ([*map(forms.__getitem__, places)] for forms in others)
        edits = [*map(OSA.distance, self.letters + self.sounds, letters + sounds)]
        is_other_start = np.array(self.sounds, "S1") != np.array(sounds, "S1")
        return np.reshape(edits, (2, -1)).sum(axis=0) + is_other_start


class Speller:
    """`targets` are the words that may be misspelt, commonest first."""

    def __init__(self, targets: pa.Array) -> None:
        self._targets = words = Words(targets)
        self._spellings = _Spellings.of(words.text)
        sketches = _sketches(words, np.arange(len(targets)))
        self._index = KeyIndex(sketches.ravel())
        numbers = self._index.numbers(sketches.ravel())
        # Sketch n belongs to _counts[n] targets, which are listed from _owners[_firsts[n]] on.
        self._owners = numbers.argsort() // sketches.shape[1]
        self._counts = np.bincount(numbers, minlength=len(self._index))
        self._firsts = self._counts.cumsum() - self._counts

    def corrections(self, words: Words, places: np.ndarray) -> Corrections:
        """For those of these words that are misspellings. Each distinct word is judged once."""
        sizes = words.sizes[places]
        places = places[(sizes >= SHORTEST) & (sizes <= LONGEST)]
        places = places[_are_cased_as_words(words, places)]
        _, examples, copies = np.unique(words.keys[places], return_index=True, return_inverse=True)
        word, target = self._likely_pairs(words, places[examples])
        if not len(word):
            return Corrections(word, words.keys[word], word)
        starts, sizes = words.starts[places[examples[word]]], words.sizes[places[examples[word]]]
        spans = map(slice, starts.tolist(), (starts + sizes).tolist())
        distances = _Spellings.of(b" ".join(map(words.letters.__getitem__, spans))).distances(
            self._spellings, target.tolist()
        )
        is_near = distances <= np.minimum(sizes - 3, _FARTHEST) - (sizes > 6)

        count = len(self._targets.keys)
        best = np.full(len(examples), nothing := (_FARTHEST + 1) * count)
        np.minimum.at(best, word[is_near], (distances * count + target)[is_near])
        found = np.flatnonzero(best[copies] < nothing)
        distances, target = np.divmod(best[copies[found]], count)
        return Corrections(places[found], self._targets.keys[target], distances)

    def _likely_pairs(self, words: Words, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word, by its position in `places`, with each target that shares a sketch."""
        sketches = _sketches(words, places)
        numbers = self._index.numbers(sketches.ravel())
        shared = np.flatnonzero(numbers)
        counts = self._counts[numbers[shared]]
        target = self._owners[ranges(self._firsts[numbers[shared]], counts)]
        word = (shared // sketches.shape[1]).repeat(counts)
        is_alike = abs(words.sizes[places[word]] - self._targets.sizes[target]) <= 3
        count = len(self._targets.keys)
        return np.divmod(np.unique((word * count + target)[is_alike]), count)


def _are_cased_as_words(words: Words, places: np.ndarray) -> np.ndarray:
    """Unlike the random letters of a short link, those after the first are all of one case."""
    starts, sizes = words.starts[places] + 1, words.sizes[places] - 1
    small = eight_bytes(words.text, starts, sizes) & _CASE_BITS
    return (small == 0) | (small == FIRST_BYTES.take(sizes, mode="clip") & _CASE_BITS)


def _sketches(words: Words, places: np.ndarray) -> np.ndarray:
    """(words, 10): keys that a misspelling is likely to share with its word.

    They are the first eight letters less each in turn, the sound of the first seven, and the first
    sound with the set of consonants.
    """
    starts, sizes = words.starts[places], words.sizes[places]
    first = eight_bytes(words.letters, starts, sizes)[:, None]
    second = eight_bytes(words.letters, starts + np.minimum(sizes, 8), sizes - 8)[:, None]
    letters = np.hstack([first, second]).view(np.uint8).T
    consonants = np.bitwise_or.reduce(_CONSONANT_BITS.take(letters)).astype(np.uint64)
    shortened = first & FIRST_BYTES[:8] | first >> _BYTE & ~FIRST_BYTES[:8]
    sounds = np.frombuffer((first & FIRST_BYTES[7]).tobytes().translate(_SOUNDS), "<u8")
    # Too many short words have the same consonants, so each of them repeats its sound instead.
    outline = np.where(sizes > 6, consonants << _BYTE | sounds & FIRST_BYTES[1], sounds)
    return np.column_stack([shortened, ~sounds, ~outline])
