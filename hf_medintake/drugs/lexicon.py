"""Matching drug names in a batch of posts."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.formats.arrays import number_array, numbers_of, string_array
from .hashtags import TagNames
from .keys import KeyIndex, eight_bytes, joined
from .misspellings import LONGEST, SHORTEST, Speller
from .names import WRITTEN, Kind
from .words import Words

# What may stand between the words of one name. "No sleep - meds" has no "sleep meds".
_JOINS = ["", "  ", " #", " / ", " & ", " + ", *" \t#'/+_-&;"]
_JOIN_KEYS = np.array([int.from_bytes(join.encode(), "little") for join in _JOINS], np.uint64)
_MAY_PRECEDE_TYPO = np.array([chr(byte) not in "@#_0123456789" for byte in range(256)])
_SHORTEST_WITH_PLURAL = 5
_S, _NOTHING = string_array(["s", ""], large=True)


class Matches(NamedTuple):
    """Every name in the posts, those inside longer ones too, by start and then longest first."""

    first: np.ndarray  # Word
    last: np.ndarray  # Word
    start: np.ndarray  # In `Words.text`
    end: np.ndarray
    entry: np.ndarray  # Row of the table
    distance: np.ndarray  # From the listed spelling

    def take(self, chosen: np.ndarray) -> "Matches":
        return Matches(*(column[chosen] for column in self))


class Lexicon:
    """`table` has a row for each `Entry`. Of two rows for one name, the first counts."""

    def __init__(self, table: pa.Table, ordinary_words: pa.Array) -> None:
        self.table = table
        names = table["name"].combine_chunks()
        self.kinds = numbers_of(pc.index_in(table["kind"], string_array(list(Kind), large=True)))
        self.is_sure = self._are_of(Kind.SURE, Kind.DISTINCTIVE)
        self.is_likely = self.is_sure | self._are_of(Kind.AMBIGUOUS)
        self.is_drug = ~self._are_of(Kind.NO_DRUG)
        self.is_written = _are(table["source"], f"^{WRITTEN}$")
        self.uses, self.commonness = numbers_of(table["uses"]), numbers_of(table["commonness"])
        drugs = table["drug"].combine_chunks().dictionary_encode(null_encoding="encode")
        self.drugs: list[str] = drugs.dictionary.to_pylist()
        self.drug_numbers = numbers_of(drugs.indices)

        singulars = np.flatnonzero(
            (self.is_sure | ~self.is_drug)
            & _are(names, f"^.{{{_SHORTEST_WITH_PLURAL - 2},}}[a-z][a-rt-z]$")
        )
        plurals = pc.binary_join_element_wise(names.take(number_array(singulars)), _S, _NOTHING)
        forms = pa.concat_arrays([names, plurals])
        entries = np.concatenate([np.arange(len(names)), singulars])
        words, ordinary = Words(forms), Words(ordinary_words).keys
        keys, beginnings = _phrase_keys(words)
        self.keys = keys[: len(names)]

        self._index = KeyIndex(np.concatenate([keys, beginnings, words.keys, ordinary]))
        numbers = self._index.numbers(keys)
        self._entries = np.full(len(self._index), -1)
        self._entries[numbers[::-1]] = entries[::-1]
        self._entries[self._index.numbers(ordinary)] = -1  # A plural may be a word of its own.
        self._entries[numbers[: len(names)][::-1]] = entries[: len(names)][::-1]
        self._goes_on = np.zeros(len(self._index), bool)
        self._goes_on[self._index.numbers(beginnings)] = True
        self._is_of_note = self._goes_on | (self._entries >= 0)
        self._is_of_note[0] = True  # An unknown word

        in_tags = np.flatnonzero(self.is_sure[entries] & _are(forms, "^[a-z ]{5,}$"))
        self._tags = TagNames(
            forms.take(number_array(in_tags)), entries[in_tags], self._are_of(Kind.DISTINCTIVE)
        )
        self._speller = Speller(self._misspellable(forms, entries))

    def _are_of(self, *kinds: Kind) -> np.ndarray:
        return np.array([kind in kinds for kind in Kind])[self.kinds]

    def _misspellable(self, forms: pa.Array, entries: np.ndarray) -> pa.Array:
        """The words of the names that people use, commonest first."""
        is_used = (self.is_written & self.is_likely) | (self.is_sure & (self.uses > 0))
        chosen = np.flatnonzero(is_used[entries])
        chosen = chosen[np.argsort(-self.uses[entries[chosen]], kind="stable")]
        words = pc.ascii_split_whitespace(forms.take(number_array(chosen))).flatten().unique()
        return words.filter(pc.match_substring_regex(words, f"^[a-z]{{{SHORTEST},{LONGEST}}}$"))

    def are_sure(self, matches: Matches) -> np.ndarray:
        return self.is_sure[matches.entry] & (matches.distance == 0)

    def are_doubtful(self, matches: Matches) -> np.ndarray:
        return ~self.are_sure(matches) & self.is_drug[matches.entry]

    def match(self, words: Words) -> Matches:
        """Misspelt words get the keys of those that were meant."""
        numbers = self._index.numbers(words.keys)
        places = np.flatnonzero(self._is_of_note.take(numbers))
        unknown = places[numbers[places] == 0]
        if len(cut := words.cut_off_links(unknown)):
            numbers[cut] = self._index.numbers(words.keys[cut])
            unknown = unknown[numbers[unknown] == 0]
        before = words.bytes[words.starts[unknown] - 1]
        tags = unknown[before == ord("#")]
        in_tags = self._tags.find(words, tags) if len(tags) else np.empty((0, 4), np.int64)

        distances = np.zeros(len(numbers), np.int8)
        misspelt, meant, distance = self._speller.corrections(
            words, unknown[_MAY_PRECEDE_TYPO[before]]
        )
        if len(misspelt):
            words.keys[misspelt], distances[misspelt] = meant, distance
            numbers[misspelt] = self._index.numbers(meant)

        found = self._phrases(words, places[numbers[places] > 0], numbers, distances)
        tag, start, end, entry = in_tags.T
        found.append(Matches(tag, tag, start, end, entry, np.zeros(len(tag), np.int8)))
        matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
        if not len(matches.start):
            return matches
        matches = matches.take(np.lexsort((-matches.end, matches.start)))
        return matches.take(~words.are_hidden(matches.start, matches.end))

    def _phrases(
        self, words: Words, first: np.ndarray, numbers: np.ndarray, distances: np.ndarray
    ) -> list[Matches]:
        """The names that start at these words: those of one word, then of two, and so on."""
        found = []
        last, keys, numbers, distance = first, words.keys[first], numbers[first], distances[first]
        while len(first):
            ends, entries = words.starts[last] + words.sizes[last], self._entries[numbers]
            if (is_name := entries >= 0).any():
                matches = Matches(first, last, words.starts[first], ends, entries, distance)
                found.append(matches.take(is_name))
            on = np.flatnonzero(self._goes_on[numbers] & (last + 1 < len(words.keys)))
            keys = joined(keys[on], words.keys[last[on] + 1])
            numbers = self._index.numbers(keys)
            if not len(known := np.flatnonzero(numbers)):
                break
            on = on[known]
            gaps = eight_bytes(words.text, ends[on], words.starts[last[on] + 1] - ends[on])
            is_joined = (gaps[:, None] == _JOIN_KEYS).any(axis=1)
            on, known = on[is_joined], known[is_joined]
            first, last, keys, numbers = first[on], last[on] + 1, keys[known], numbers[known]
            distance = distance[on] + distances[last]
        return found


def _phrase_keys(names: Words) -> tuple[np.ndarray, np.ndarray]:
    """The key of each name, and those of the beginnings of longer names."""
    firsts, sizes = names.first_words[:-1], np.diff(names.first_words)
    keys, beginnings = names.keys[firsts], [np.empty(0, np.uint64)]
    longer = np.arange(len(firsts))
    for size in range(1, sizes.max()):
        longer = longer[sizes[longer] > size]
        beginnings.append(keys[longer])
        keys[longer] = joined(keys[longer], names.keys[firsts[longer] + size])
    return keys, np.concatenate(beginnings)


def _are(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return numbers_of(pc.match_substring_regex(texts, pattern).cast(pa.int8())) > 0
