"""Matching to a user's terms: the table's most similar phrases vote.

Two phrases are similar by their letters, their concepts, and the bundled term that each one gets.
The last is how "the runs" finds a table's "Diarrhoea".
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from .bundled import bundled_matcher
from .cosines import Cosines
from .meaning import HIGH, NO_DIRECTION, Meaning, meaning_of
from .spelling import Speller
from .table import TermTable
from .words import words_of

# Letters and concepts weigh 1 each.
_BUNDLED_TERM_WEIGHT = 0.7
_BUNDLED_NAME_DISCOUNT = 0.6
_LEAST_SIMILARITY = 0.2
_VOTERS, _VOTE_POWER = 30, 3
_NO_TERM = ""


class NeighbourMatcher:
    def __init__(self, table: TermTable) -> None:
        self.table = table
        uses: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for phrase, term in table.phrases:
            uses[tuple(words_of(phrase))][term] += 1
        for term in table.terms:
            uses.setdefault(tuple(words_of(term)), Counter([term]))
        uses.pop((), None)
        self._as_written = {words: terms.most_common(1)[0][0] for words, terms in uses.items()}
        self._uses = list(uses.values())
        self._speller = Speller(chain(bundled_matcher().words, *uses))

        meanings = [meaning_of(words) for words in uses]
        self._letters = Cosines(map(_letter_groups, uses))
        self._concepts = Cosines(meaning.concepts for meaning in meanings)
        self._directions = np.array([_side(meaning) for meaning in meanings], object)
        found = [bundled_matcher().find(words) for words in uses]
        self._bundled_terms = np.array([term or _NO_TERM for term, _ in found], object)
        self._is_whole = np.array([is_whole for _, is_whole in found])
        self._rows_by_bundled_term = defaultdict(list)
        for row, bundled_term in enumerate(self._bundled_terms):
            self._rows_by_bundled_term[bundled_term].append(row)

    def term_of(self, words: Sequence[str]) -> str | None:
        if term := self._as_written.get(tuple(words)):
            return term
        rows, similarities = self._candidates(words)
        if not len(rows) or similarities.max() < _LEAST_SIMILARITY:
            return None
        votes: dict[str, float] = defaultdict(float)
        for nearest in np.argsort(-similarities, kind="stable")[:_VOTERS]:
            uses = self._uses[rows[nearest]]
            for term, count in uses.items():
                votes[term] += similarities[nearest] ** _VOTE_POWER * count / uses.total()
        return max(votes, key=votes.__getitem__)

    def _candidates(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The rows that could be the same reaction, and their similarities. Letters alone are not
        enough, for "hypotension" looks much like "hypertension"."""
        corrected = [self._speller.correct(word) for word in words]
        meaning, bundled_term = meaning_of(corrected), bundled_matcher().term_of(corrected)
        concepts, covered = self._concepts.to(meaning.concepts)
        letters, _ = self._letters.to(_letter_groups(words))
        rows = concepts.nonzero()[0]
        rows = rows[self._directions[rows] == _side(meaning)]
        if bundled_term:
            same = np.array(self._rows_by_bundled_term.get(bundled_term, []), np.intp)
            rows = np.concatenate([same, rows[self._bundled_terms[rows] == _NO_TERM]])
            covered[same[self._is_whole[same]]] = 1
            like_name, _ = self._letters.to(_letter_groups(words_of(bundled_term)))
            letters = np.maximum(letters, _BUNDLED_NAME_DISCOUNT * like_name)
        agreement = _BUNDLED_TERM_WEIGHT * (self._bundled_terms[rows] == bundled_term)
        similarities = (letters[rows] + concepts[rows] + agreement) / (2 + _BUNDLED_TERM_WEIGHT)
        # A row that says more is another thing: "swelling" is not "brain edema".
        return rows, similarities * np.sqrt(covered[rows])


def _side(meaning: Meaning) -> str:
    """More of a thing is still that thing, and less of it is not."""
    return NO_DIRECTION if meaning.direction == HIGH else meaning.direction


def _letter_groups(words: Sequence[str]) -> set[str]:
    return {
        f" {word} "[at : at + size]
        for word in words
        for size in (3, 4)
        for at in range(len(word) + 3 - size)
    }
