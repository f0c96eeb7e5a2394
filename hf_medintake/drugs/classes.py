"""The classes that drugs belong to, and choosing drugs by name or by class."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

from ..errors import MedIntakeError, listing
from .names import bundled_entry, bundled_names, standard_drug
from .words import spelling

CLASSES = Path(__file__).with_name("classes.tsv")


@cache
def _classes() -> dict[str, tuple[str, ...]]:
    """By ingredient or class. Classes come first, in the order that decides for a combination."""
    rows = (line.split("\t") for line in CLASSES.read_text(encoding="utf-8").splitlines()[1:])
    return {drug: tuple(filter(None, classes.split("; "))) for drug, classes in rows}


@cache
def _ranks() -> dict[str, int]:
    return {drug: rank for rank, drug in enumerate(_classes())}


@lru_cache(maxsize=1 << 16)
def classes_of(drug: str) -> tuple[str, ...]:
    """The main class, then any others: ("SSRI", "antidepressant") for "sertraline"."""
    table = _classes()
    if drug not in table and not table.keys() >= set(drug.split("/")):
        drug = standard_drug(drug)
    parts = [table[part] for part in drug.split("/") if table.get(part)]
    parts.sort(key=lambda classes: _ranks().get(classes[0].lower(), len(table)))
    return tuple(dict.fromkeys(name for part in (table.get(drug, ()), *parts) for name in part))


def main_class(drug: str) -> str | None:
    return next(iter(classes_of(drug)), None)


class DrugFilter:
    """Keeps the drugs that `names` stand for, those that contain them, and the members of classes.

    `more_drugs` are known beside the bundled ones, and `own_names` gives the drug of further names.
    """

    def __init__(
        self,
        names: Iterable[str],
        *,
        more_drugs: Iterable[str] = (),
        own_names: Mapping[str, str] | None = None,
    ) -> None:
        own_names = own_names or {}
        known = {*bundled_names()["drug"].drop_null().unique().to_pylist(), *own_names.values()}
        readings = {drug: drug for drug in known} | {
            drug: f"{drug}/{standard_drug(drug)}" for drug in {*more_drugs, *own_names.values()}
        }
        kept: set[str] = set()
        for name in filter(spelling, [names] if isinstance(names, str) else names):
            drug = own_names.get(spelling(name)) or standard_drug(name.strip())
            if drug not in readings and _is_class(singular := drug.removesuffix("s")):
                drug = singular
            if not (found := _matching(drug, readings) or _matching(name, readings)):
                raise MedIntakeError(_unknown(name, [*readings, *own_names]))
            kept |= found
        if not kept:
            raise MedIntakeError("The list of drugs to keep is empty.")
        self.drugs = frozenset(kept)

    def keeps(self, drug: str) -> bool:
        return drug in self.drugs


def _is_class(drug: str) -> bool:
    return (main_class(drug) or "").lower() == drug


def _matching(wanted: str, readings: Mapping[str, str]) -> set[str]:
    if _is_class(wanted):
        return {drug for drug in readings if wanted in map(str.lower, classes_of(drug))}
    parts = [f" {spelling(part)} " for part in wanted.split("/")]
    first = parts[0].strip().partition(" ")[0]
    return {
        drug
        for drug, reading in readings.items()
        if first in reading.lower() or not reading.isascii()
        if all(part in f" {spelling(reading)} " for part in parts)
    }


def _unknown(name: str, drugs: Iterable[str]) -> str:
    table = bundled_names()
    pairs = zip(table["name"].to_pylist(), table["uses"].to_pylist(), strict=True)
    choices = {*drugs, *(name for name, uses in pairs if uses and bundled_entry(name))}
    near = difflib.get_close_matches(name.strip().lower(), sorted(choices), n=3, cutoff=0.75)
    hint = f"did you mean {listing(near)}?" if near else "add it with `names=`."
    return f"{name!r} is not a known drug or class; {hint}"
