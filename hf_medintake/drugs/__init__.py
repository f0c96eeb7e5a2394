"""Drug names, and finding them in posts."""

from .finder import DrugFinder
from .lexicon import Mention
from .names import listed_names
from .own_names import read_names

__all__ = ["DrugFinder", "Mention", "listed_names", "read_names"]
