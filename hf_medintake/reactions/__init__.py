"""Standard terms for reactions, and matching people's phrases to them. Imports no torch."""

from .table import Term
from .terms import ReactionTerms

__all__ = ["ReactionTerms", "Term"]
