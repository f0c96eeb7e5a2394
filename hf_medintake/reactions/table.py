"""Terms, and the phrases that stand for them."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    body_system: str | None = None
    identifier: str | None = None


class TermTable(NamedTuple):
    terms: dict[str, Term]
    phrases: list[tuple[str, str]]
    """Each with its term's name. A phrase may repeat, as in a file of coded reports."""
