"""Matching to the bundled terms, whose phrases are short enough to be found inside a longer one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .meaning import HIGH, NO_DIRECTION, Meaning, meaning_of, synonyms
from .spelling import Speller
from .table import Term, TermTable
from .words import stem, words_of

TABLE = Path(__file__).with_name("terms.tsv")
ONLY_ALONE = "="
"""Marks a phrase that means something else inside a longer one, as "cutting" does."""

# What a concept that the listed phrase lacks costs, against one that it has.
_EXTRA_COST = 0.3
_LEAST_SCORE = 0.6
# "More tired" is still tired, but "more hungry" should prefer a phrase that says so.
_UNSAID_INCREASE = 0.9
_VAGUE = frozenset(map(stem, ["bad", "feel", "worse", "weird", "crazy", "symptom"]))
_VAGUE_WEIGHT = 0.4


class Found(NamedTuple):
    term: str | None
    is_whole: bool
    """Whether the term accounts for every word: "puffy" is swelling, and no more."""


class BundledMatcher:
    def __init__(self, table: TermTable) -> None:
        self.table = table
        listed = [*((name, name) for name in table.terms), *table.phrases]
        # Of phrases that mean the same, the first decides.
        listed.sort(key=lambda pair: pair[0].startswith(ONLY_ALONE))
        phrases = [(words_of(phrase), term) for phrase, term in listed]
        self.words = [*synonyms().words, *(word for words, _ in phrases for word in words)]
        self._speller = Speller(self.words)
        self._as_written: dict[str, str] = {}
        self._meanings: dict[Meaning, str] = {}
        parts = []
        for (phrase, _), (words, term) in zip(listed, phrases, strict=True):
            self._as_written.setdefault("".join(words), term)
            if (meaning := meaning_of(words)).concepts and meaning not in self._meanings:
                self._meanings[meaning] = term
                if not phrase.startswith(ONLY_ALONE):
                    parts.append(meaning)

        terms_with = defaultdict(set)
        for meaning, term in self._meanings.items():
            for concept in meaning.concepts:
                terms_with[concept].add(term)
        self._unknown_weight = math.log(len(table.terms))
        self._weights = {
            concept: math.log(len(table.terms) / len(terms))
            * (_VAGUE_WEIGHT if concept in _VAGUE else 1)
            for concept, terms in terms_with.items()
        }
        # A phrase must be there whole, so its rarest concept is enough to find it by.
        self._by_concept: dict[str, list[Meaning]] = defaultdict(list)
        for part in parts:
            self._by_concept[max(sorted(part.concepts), key=self._weight)].append(part)

    def term_of(self, words: Sequence[str]) -> str | None:
        return self.find(words).term

    def find(self, words: Sequence[str]) -> Found:
        if term := self._as_written.get("".join(words)):
            return Found(term, is_whole=True)
        words = [self._speller.correct(word) for word in words]
        meaning = meaning_of(words)
        plain = meaning._replace(concepts=meaning.concepts - {"feel"})
        term = (
            self._as_written.get("".join(words))
            or self._meanings.get(meaning)
            or self._meanings.get(plain)
        )
        return Found(term or self._best_part(meaning), is_whole=bool(term))

    def _best_part(self, meaning: Meaning) -> str | None:
        """The term of the listed phrase that accounts for most of this one."""
        fits = {meaning.direction: 1.0}
        if meaning.direction == HIGH:
            fits[NO_DIRECTION] = _UNSAID_INCREASE
        best, best_score = None, _LEAST_SCORE
        whole = math.fsum(map(self._weight, meaning.concepts))
        for concept in sorted(meaning.concepts):
            for part in self._by_concept.get(concept, ()):
                if part.direction in fits and part.concepts <= meaning.concepts:
                    shared = math.fsum(map(self._weight, part.concepts))
                    score = shared / (shared + _EXTRA_COST * (whole - shared))
                    if (score := score * fits[part.direction]) > best_score:
                        best, best_score = self._meanings[part], score
        return best

    def _weight(self, concept: str) -> float:
        """The fewer terms a concept occurs in, the more it tells. A stray number tells nothing."""
        return self._weights.get(concept, 0.0 if concept.isdigit() else self._unknown_weight)


def read_bundled() -> TermTable:
    table = TermTable({}, [])
    for line in TABLE.read_text("utf-8").splitlines()[1:]:
        name, body_system, identifier, *phrase_lists = line.split("\t")
        table.terms[name] = Term(name, body_system, identifier or None)
        table.phrases.extend((p, name) for ps in phrase_lists for p in ps.split(", ") if p)
    return table


@cache
def bundled_matcher() -> BundledMatcher:
    return BundledMatcher(read_bundled())
