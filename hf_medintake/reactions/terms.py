"""`ReactionTerms`: a standard term for each phrase."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from ..errors import MedIntakeError
from .bundled import BundledMatcher, bundled_matcher
from .table import Term
from .words import words_of

if TYPE_CHECKING:
    from .neighbours import NeighbourMatcher

MAX_PHRASE_CHARACTERS = 300
_CACHED_PHRASES = 100_000


class ReactionTerms:
    """The bundled terms, or those at `path`: a table of `phrase` and `term`, or MedDRA's files."""

    def __init__(self, path: str | Path | None = None) -> None:
        self._own_matcher: NeighbourMatcher | None = None
        if path is not None:
            # Arrow and NumPy take longer to load than the bundled terms, which need neither.
            from . import neighbours, own_terms

            self._own_matcher = neighbours.NeighbourMatcher(own_terms.read_terms(path))

    def match(self, phrases: Iterable[str | None]) -> list[str | None]:
        """Each phrase's term, or None where nothing is close."""
        if isinstance(phrases, str):
            raise MedIntakeError("Give a list of phrases, not one string.")
        if hasattr(phrases, "to_pylist"):
            phrases = phrases.to_pylist()
        return [self._term_of(phrase) if _is_phrase(phrase) else None for phrase in phrases]

    @property
    def terms(self) -> dict[str, Term]:
        """Every term, by name."""
        return dict(self._matcher.table.terms)

    def describe(self, name: str) -> Term | None:
        """The body system and identifier of a term. None if there is no term of this very name."""
        return self._matcher.table.terms.get(name)

    @cached_property
    def identity(self) -> str:
        """Changes with the user's table, and with the bundled lists that all matching rests on."""
        sha = hashlib.sha256(repr(self._own_matcher and self._own_matcher.table).encode())
        for name in ("terms.tsv", "synonyms.txt", "other_words.txt"):
            sha.update(Path(__file__).with_name(name).read_text("utf-8").encode())
        return sha.hexdigest()[:12]

    def __getstate__(self) -> dict[str, Any]:
        return {"_own_matcher": self._own_matcher}

    @property
    def _matcher(self) -> "BundledMatcher | NeighbourMatcher":
        return self._own_matcher or bundled_matcher()

    @cached_property
    def _term_of(self) -> Callable[[str], str | None]:
        matcher = self._matcher
        return lru_cache(_CACHED_PHRASES)(lambda phrase: matcher.term_of(words_of(phrase)))


def _is_phrase(value: object) -> TypeGuard[str]:
    if isinstance(value, str):
        return len(value) <= MAX_PHRASE_CHARACTERS
    # pandas marks a missing value with NaN or NA.
    if value is None or str(value) in ("nan", "<NA>"):
        return False
    raise MedIntakeError(f"A phrase must be a string, not {type(value).__name__}.")
