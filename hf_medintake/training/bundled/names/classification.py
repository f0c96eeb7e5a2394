"""The classes of each ingredient, by the rules at the head of classes.txt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import filter as matching

from .ingredients import Ingredients
from .vocabularies import Vocabularies
from .written import DrugClass


def classify(
    drugs: Iterable[str],
    classes: Sequence[DrugClass],
    vocabularies: Vocabularies,
    ingredients: Ingredients,
) -> dict[str, list[str]]:
    """The classes themselves, in their order, and then each ingredient that has one."""
    parts = sorted({part for drug in drugs for part in drug.split("/")})
    named: dict[str, list[str]] = defaultdict(list)
    also: dict[str, list[str]] = defaultdict(list)
    by_pattern: dict[str, str] = {}
    for drug_class in classes:
        named[drug_class.name.lower()].insert(0, drug_class.name)
        for member in drug_class.members:
            if "*" in member:
                by_pattern = dict.fromkeys(matching(parts, member), drug_class.name) | by_pattern
            else:
                (also if member[0] == "+" else named)[member.lstrip("+")].append(drug_class.name)

    fda: dict[str | None, list[str]] = defaultdict(list)
    for product in vocabularies.products:
        if len(product.substances) == 1:
            fda[ingredients.drug(product.substances)] += product.classes
    mesh = {ingredients.ingredient(name): said for name, said in vocabularies.mesh_classes.items()}
    for part in parts:
        if part not in named:
            choices = (
                _first_of({_ours(fda[part], classes), by_pattern.get(part)}, classes),
                min(map(_in_small_letters, fda[part]), default=None),
                _ours(mesh.get(part, []), classes),
            )
            named[part] = list(filter(None, choices))[:1]

    parents = {drug_class.name: drug_class.parents for drug_class in classes}
    order = dict.fromkeys([*(drug_class.name.lower() for drug_class in classes), *sorted(named)])
    return {drug: _widened(named[drug] + also[drug], parents) for drug in order if named[drug]}


def _ours(source_classes: Iterable[str], classes: Sequence[DrugClass]) -> str | None:
    said = "|".join(source_classes).lower()
    return next((c.name for c in classes if any(name in said for name in c.source_classes)), None)


def _first_of(names: set[str | None], classes: Sequence[DrugClass]) -> str | None:
    return next((drug_class.name for drug_class in classes if drug_class.name in names), None)


def _widened(names: Sequence[str], parents: Mapping[str, list[str]]) -> list[str]:
    wider = [parent for name in names for parent in parents.get(name, [])]
    return list(dict.fromkeys([*names, *(_widened(wider, parents) if wider else [])]))


def _in_small_letters(name: str) -> str:
    """The FDA's "Vasopressin V2 Receptor Antagonist" keeps only the capital of "V2"."""
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), name)
