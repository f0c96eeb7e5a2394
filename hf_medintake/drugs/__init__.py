"""Drug names, their classes, and finding them in posts."""

from .classes import DrugFilter, classes_of, main_class
from .finder import Drug, DrugFinder, Mention
from .names import listed_names
from .own_names import read_names

__all__ = [
    "Drug",
    "DrugFilter",
    "DrugFinder",
    "Mention",
    "classes_of",
    "listed_names",
    "main_class",
    "read_names",
]
