"""What each vocabulary says a name stands for, and where they disagree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from ....drugs.names import combination
from ....drugs.words import spelling
from .ingredients import Ingredients
from .vocabularies import Vocabularies

_NAME = re.compile(r"[a-z]{2,}([ -][a-z0-9]+){0,3}")
_MARKETED = {"ORANGE BOOK", "PURPLE BOOK"}
_NAMED = {"INN", "USAN"}
_ALLERGEN = re.compile(r"\b(pollen|dander|hair|feather|venom)\b")
_MOST_INGREDIENTS = 4


class Listing(NamedTuple):
    name: str
    drug: str
    brand: str | None
    source: str


def listings(vocabularies: Vocabularies, ingredients: Ingredients, ours: set[str]) -> list[Listing]:
    """Those that are most to be trusted come first. `ours` are drugs that count as medicines."""
    medicines = ours | {
        part for drug in _medicines(vocabularies, ingredients) if drug for part in drug.split("/")
    }
    generics = list(_generics(vocabularies, ingredients, medicines))
    brands = [*_products(vocabularies, ingredients), *_brands(vocabularies, ingredients)]
    official = generics + [brand for brand in brands if medicines >= set(brand.drug.split("/"))]
    catalogue = [
        c for c in _catalogue(vocabularies, ingredients) if medicines >= set(c.drug.split("/"))
    ]
    catalogue = _agreeing(catalogue, official)
    # The UNII list often gives a combination's brand to only some of its parts.
    fuller = {listing.name: set(listing.drug.split("/")) for listing in catalogue}
    partial = {
        listing
        for listing in brands
        if listing.source == "unii"
        and set(listing.drug.split("/")) < fuller.get(listing.name, set())
    }
    return [listing for listing in official if listing not in partial] + catalogue + sorted(partial)


def disagreements(listed: list[Listing]) -> dict[str, dict[str, str]]:
    """For each name that sources read differently, each source's drug."""
    drugs: dict[str, dict[str, str]] = defaultdict(dict)
    for listing in listed:
        drugs[listing.name].setdefault(listing.source, listing.drug)
    return {name: said for name, said in drugs.items() if len(set(said.values())) > 1}


def _medicines(vocabularies: Vocabularies, ingredients: Ingredients) -> Iterator[str | None]:
    for name, substance in vocabularies.substances.items():
        if substance.listings & _MARKETED and not _ALLERGEN.search(name):
            yield ingredients.ingredient(name)
    yield from (ingredients.drug(p.substances) for p in vocabularies.products if p.is_approved)
    yield from map(ingredients.ingredient, vocabularies.mesh_classes)
    named = {
        ingredients.ingredient(name)
        for name, substance in vocabularies.substances.items()
        if substance.listings & _NAMED
    }
    for title in {synonym.generic for synonym in vocabularies.synonyms if synonym.is_medicine}:
        if (drug := ingredients.drug_titled(title)) and ("/" in drug or drug in named):
            yield drug


def _generics(
    vocabularies: Vocabularies, ingredients: Ingredients, medicines: set[str]
) -> Iterator[Listing]:
    """A medicine's official names and salts, and the bare names of drugs in trials."""
    found: dict[str, str] = {}
    for preferred, substance in vocabularies.substances.items():
        if not substance.listings & (_MARKETED | _NAMED) and preferred not in medicines:
            continue
        drug = ingredients.ingredient(preferred)
        if drug in medicines:
            found |= dict.fromkeys((*sorted(substance.generics), preferred, drug), drug)
        elif drug and re.fullmatch("[a-z]{8,}", drug):
            found[drug] = drug
    for name, drug in found.items():
        if _NAME.fullmatch(name):
            yield Listing(spelling(name), ingredients.ingredient(name) or drug, None, "unii")
    combinations = {ingredients.drug(p.substances) for p in vocabularies.products if p.is_approved}
    for drug in sorted(filter(None, combinations | {d for d in medicines if "/" in d})):
        if len(parts := drug.split("/")) == 2:
            for order in (parts, parts[::-1]):
                yield Listing(spelling(" ".join(order)), drug, None, "ndc")


def _products(vocabularies: Vocabularies, ingredients: Ingredients) -> Iterator[Listing]:
    """A brand is its commonest formula, and with a suffix it is listed where that differs."""
    formulas: dict[str, Counter[str]] = defaultdict(Counter)
    families: dict[str, Counter[str | None]] = defaultdict(Counter)
    brands = {}
    for product in dict.fromkeys(vocabularies.products):
        drug = ingredients.drug(product.substances)
        families[spelling(product.brand).partition(" ")[0]][drug] += 1
        if not drug or drug.count("/") >= _MOST_INGREDIENTS or not product.is_approved:
            continue
        for written in {product.brand, f"{product.brand} {product.suffix}".strip()}:
            name = spelling(written)
            is_generic = any(map(ingredients.is_generic, name.split()))
            if _NAME.fullmatch(name) and not is_generic:
                # Only its own products speak for a bare brand, if there are any.
                formulas[name][drug] += 100 if not product.suffix else 1
                brands[name] = " ".join(
                    word.upper() if len(word) < 3 else word.title() for word in written.split()
                )
    drugs = {name: counts.most_common(1)[0][0] for name, counts in formulas.items()}
    for name, drug in sorted(drugs.items()):
        first, _, rest = name.partition(" ")
        is_shop = len(families[name]) > 2 and families[name][drug] < families[name].total() / 2
        if not is_shop and (not rest or drugs.get(first) != drug):
            yield Listing(name, drug, brands[name], "ndc")


def _brands(vocabularies: Vocabularies, ingredients: Ingredients) -> Iterator[Listing]:
    single: dict[str, set[str]] = defaultdict(set)
    combined: dict[str, set[str]] = defaultdict(set)
    for preferred, substance in vocabularies.substances.items():
        for brands, found in ((substance.brands, single), (substance.parts_of, combined)):
            for brand in filter(_NAME.fullmatch, brands):
                found[brand].add(ingredients.ingredient(preferred) or preferred)
    # A lone component is a combination whose other parts the FDA's list lacks.
    known = {brand: parts for brand, parts in single.items() if len(parts) == 1}
    known |= {brand: parts for brand, parts in combined.items() if len(parts) > 1}
    for brand, parts in sorted(known.items()):
        if brand.count(" ") < 2 and not any(map(ingredients.is_generic, spelling(brand).split())):
            yield Listing(spelling(brand), combination("/".join(parts)), brand.title(), "unii")


def _catalogue(vocabularies: Vocabularies, ingredients: Ingredients) -> Iterator[Listing]:
    for name, generic, is_medicine in vocabularies.synonyms:
        is_short = _NAME.fullmatch(name) and len(spelling(name).split()) < 3
        if is_medicine and is_short and (drug := ingredients.drug_titled(generic)):
            is_brand = max(fuzz.partial_ratio(name, part) for part in drug.split("/")) < 75
            is_brand &= not ingredients.is_generic(name)
            if is_brand or "/" not in drug:  # A part's own name is no name for a combination.
                yield Listing(spelling(name), drug, name.title() if is_brand else None, "catalogue")


def _agreeing(catalogue: list[Listing], official: list[Listing]) -> list[Listing]:
    """The catalogue has whole pages of brands under one wrong drug, as 21 pills under elagolix.

    So where the FDA contradicts several of a drug's brands, and most that it has, the rest go too.
    """
    drugs = {listing.name: listing.drug for listing in reversed(official)}
    checks = Counter((c.drug, c.drug == drugs[c.name]) for c in catalogue if c.name in drugs)
    return [
        listing
        for listing in catalogue
        if listing.name in drugs
        or checks[listing.drug, False] <= checks[listing.drug, True] / 2 + 1
    ]
