"""The bundled table of drug names."""

import re
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..data.formats.arrays import string_array
from .words import spelling

NAMES = Path(__file__).with_name("names.tsv")
ORDINARY_WORDS = Path(__file__).with_name("ordinary_words.txt")
WRITTEN = "supplement"  # The source of names that were chosen one by one

_BETWEEN_INGREDIENTS = re.compile(r"[/;,+&]| and | with ")


class Kind(StrEnum):
    SURE = "sure"
    DISTINCTIVE = "distinctive"  # Sure, well known, and part of no other word
    AMBIGUOUS = "ambiguous"  # Also a word or a person, so its context decides
    UNLIKELY = "unlikely"  # The same, and seldom a drug
    NO_DRUG = "no drug"  # A phrase with a name in it, such as "insulin resistance"

    @property
    def is_sure(self) -> bool:
        return self in (Kind.SURE, Kind.DISTINCTIVE)


class Entry(NamedTuple):
    name: str
    drug: str | None  # Its ingredients in order, such as "acetaminophen/codeine", or a class
    brand: str | None = None
    kind: Kind = Kind.SURE
    source: str = WRITTEN
    commonness: int = 0  # The name's Zipf frequency in English, rounded
    uses: int = 0  # The posts in the corpora that have it


SCHEMA = pa.schema(
    (name, pa.int64() if kind is int else pa.large_string())
    for name, kind in Entry.__annotations__.items()
)


@cache
def bundled_names() -> pa.Table:
    """A row for each `Entry`."""
    return csv.read_csv(
        NAMES,
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=SCHEMA, null_values=[""], strings_can_be_null=True),
    ).combine_chunks()


@cache
def ordinary_words() -> pa.Array:
    """Common words, and rarer ones that look like a name. None is a misspelling."""
    text = string_array([ORDINARY_WORDS.read_text(encoding="utf-8").strip()], large=True)
    return pc.ascii_split_whitespace(text).flatten()


@cache
def _rows() -> dict[str, int]:
    return {name: row for row, name in enumerate(bundled_names()["name"].to_pylist())}


def bundled_entry(name: str) -> Entry | None:
    """The entry for a name, however it is written, or for its singular."""
    name = spelling(name)
    row = _rows().get(name, _rows().get(name.removesuffix("s")))
    entry = None if row is None else Entry(**bundled_names().slice(row, 1).to_pylist()[0])
    return entry._replace(kind=Kind(entry.kind)) if entry and entry.drug else None


def standard_drug(generic: str) -> str:
    """Our way of writing it: "Codeine Phosphate and Paracetamol" is "acetaminophen/codeine"."""
    if (entry := bundled_entry(generic)) and entry.drug:
        return entry.drug
    parts = [part.strip() for part in _BETWEEN_INGREDIENTS.split(generic.lower()) if part.strip()]
    drugs = [(entry := bundled_entry(part)) and entry.drug for part in parts]
    if not any(drugs) and "/" not in generic:
        return generic.lower()
    return combination("/".join(drug or part for drug, part in zip(drugs, parts, strict=True)))


def combination(ingredients: str) -> str:
    return "/".join(sorted(set(ingredients.split("/"))))


def listed_names() -> frozenset[str]:
    """The bundled names that need no context."""
    rows = zip(*bundled_names().select(["name", "kind"]).to_pydict().values(), strict=True)
    return frozenset(name for name, kind in rows if Kind(kind).is_sure)
