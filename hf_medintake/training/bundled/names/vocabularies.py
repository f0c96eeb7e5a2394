"""The public vocabularies, read as they are. drugs/NOTICE credits them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..catalogue import catalogue

_TAGGED = re.compile(r"(.+?)(?: \[([A-Z .-]+)\])?")
_APPROVED = ("NDA", "ANDA", "BLA")


class Substance(NamedTuple):
    """One of the FDA's UNII records."""

    generics: set[str]  # Official names, national ones included
    synonyms: set[str]
    brands: set[str]
    parts_of: set[str]  # Brands in which it is one ingredient of several
    listings: set[str]  # Such as "INN" and "ORANGE BOOK"


class Product(NamedTuple):
    """One of the FDA's NDC directory."""

    brand: str
    suffix: str
    substances: tuple[str, ...]
    classes: tuple[str, ...]
    is_approved: bool


class Synonym(NamedTuple):
    """One of drug-named-entity-recognition's dictionary."""

    name: str
    generic: str
    is_medicine: bool


class Vocabularies(NamedTuple):
    substances: dict[str, Substance]
    products: list[Product]
    synonyms: list[Synonym]
    mesh_classes: dict[str, list[str]]


def read_vocabularies(folder: Path) -> Vocabularies:
    """`folder` has UNII_Names.txt, product.txt and drug-to-class.tsv."""
    classes = defaultdict(list)
    for row in _rows(folder / "drug-to-class.tsv"):
        classes[row["drugbank_name"].lower()].append(row["class_name"])
    substances = read_substances(folder / "UNII_Names.txt")
    return Vocabularies(substances, read_products(folder / "product.txt"), _synonyms(), classes)


def read_substances(path: Path) -> dict[str, Substance]:
    """By preferred name. Chemical formulas and codes are left out."""
    found: dict[str, Substance] = defaultdict(lambda: Substance(set(), set(), set(), set(), set()))
    for row in _rows(path):
        if row["TYPE"] not in ("of", "cn", "bn") or len(row["Display Name"]) > 60:
            continue
        tagged = _TAGGED.fullmatch(row["Name"])
        if not tagged or "IMPURITY" in tagged[0]:
            continue
        substance, name = found[row["Display Name"].lower()], tagged[1].lower()
        if " component " in name:
            before, _, after = name.partition(" component ")
            substance.parts_of.add(after[3:] if after.startswith("of ") else before)
        elif row["TYPE"] == "bn":
            substance.brands.add(name)
        elif row["TYPE"] == "of" or tagged[2] in ("INN", "USAN", "JAN"):
            substance.generics.add(name)
        else:
            substance.synonyms.add(name)
        substance.listings.add(tagged[2])
    return dict(found)


def read_products(path: Path) -> list[Product]:
    """Without homeopathic products, gases and allergen extracts."""
    return [
        Product(
            row["PROPRIETARYNAME"].strip(),
            row["PROPRIETARYNAMESUFFIX"].strip(),
            tuple(row["SUBSTANCENAME"].lower().split("; ")),
            tuple(re.findall(r"(?:^|\],)([^[]+) \[EPC", row["PHARM_CLASSES"])),
            row["MARKETINGCATEGORYNAME"].startswith(_APPROVED),
        )
        for row in _rows(path)
        if row["SUBSTANCENAME"] and "ALLERGENIC" not in row["PRODUCTTYPENAME"]
        if "Allergenic Extract" not in row["PHARM_CLASSES"]
        if not row["MARKETINGCATEGORYNAME"].endswith(("HOMEOPATHIC", "GAS"))
    ]


def _synonyms() -> list[Synonym]:
    guides = {"medline_plus_id", "nhs_url", "wikipedia_url"}
    return [
        Synonym(name, generic, bool(guides & facts.keys()))
        for name, (generic, facts) in sorted(catalogue().items())
    ]


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="latin-1", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
