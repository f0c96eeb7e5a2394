"""The bundled table of drug names."""

from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("names.tsv")


class Kind(StrEnum):
    PLAIN = "plain"
    DISTINCTIVE = "distinctive"  # Well known, and part of no other word
    DOUBTFUL = "doubtful"  # Perhaps an ordinary word, so its context decides


class Entry(NamedTuple):
    drug: str
    kind: str = Kind.PLAIN


@cache
def bundled_entries() -> dict[str, Entry]:
    return {name: Entry(drug, kind) for name, drug, kind, _ in _rows()}


def listed_names() -> frozenset[str]:
    """The catalogue's names that are no ordinary words. None comes from a corpus."""
    return frozenset(name for name, _, _, source in _rows() if source == "catalogue")


def _rows() -> list[list[str]]:
    return [line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines()[1:]]
