"""Users' own drug names: a list, a table, or RxNorm's RXNCONSO.RRF."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..data import ReadOptions
from ..data.formats import files
from ..data.formats.arrays import number_array, string_array
from ..data.formats.cells import as_strings
from ..data.sources.names import key
from ..data.sources.reader import read_file
from ..errors import MedIntakeError, listing
from .names import SCHEMA, Entry, Kind, bundled_entry, ordinary_words, standard_drug
from .words import spelling

Names = files.FilePath | Mapping[str, str | None] | Iterable[str]

_NAME_COLUMNS = ("name", "brand", "brandname", "tradename", "term", "drugname", "text")
_DRUG_COLUMNS = (
    *("drug", "generic", "genericname", "ingredient", "ingredients", "activeingredient"),
    *("activeingredients", "substance", "activesubstance", "inn"),
)
# What R, pandas, databases and people write in a cell that has no value.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "-", "?", "unknown"}
_SHORTEST_SURE_NAME = 7
_RRF_FIELDS = 18
_SOURCE, _TERM_TYPE, _STRING, _SUPPRESSED = 11, 12, 14, 16


def own_entries(names: Names) -> list[Entry]:
    """A user's names as entries of the table. They go before the bundled ones, and so win."""
    everyday = set(ordinary_words().to_pylist())
    if isinstance(names, str | Path) and is_rxnorm(names):
        return list(_rxnorm_entries(_written_names(names), everyday))
    given = _written_names(names) if isinstance(names, str | Path) else _given_names(names)
    # A generic that the user gives as its own generic stays as it is: "ozempic,Ozempic".
    as_given = {spelling(g) for name, g in given.items() if g and spelling(g) == spelling(name)}
    entries = {}
    for written, generic in given.items():
        name, known = spelling(written), bundled_entry(written)
        if generic and spelling(generic) in as_given:
            drug = generic.lower()
        else:
            drug = standard_drug(generic or written)
        is_other_name = generic and name != spelling(generic)
        brand = (
            known.brand if known else written if is_other_name and written[0].isupper() else None
        )
        is_word = not known.kind.is_sure and known.commonness > 2 if known else name in everyday
        kind = Kind.AMBIGUOUS if is_word else Kind.SURE
        if known and known.kind == Kind.DISTINCTIVE:
            kind = known.kind
        entries[name] = Entry(
            name, drug, brand, kind, commonness=3 * is_word, uses=known.uses if known else 0
        )
    return list(entries.values())


def _rxnorm_entries(names: Mapping[str, str | None], everyday: set[str]) -> Iterator[Entry]:
    """RxNorm has "water", "honey" and "Today", which in a post are next to never drugs."""
    for written, generic in names.items():
        name = spelling(written)
        if not bundled_entry(name) and not everyday.issuperset(name.split()):
            kind = Kind.AMBIGUOUS if len(name) < _SHORTEST_SURE_NAME else Kind.SURE
            brand = None if generic == written else written.title()
            yield Entry(name, standard_drug(generic or written), brand, kind, source="rxnorm")


def table_of(entries: Sequence[Entry]) -> pa.Table:
    columns = [
        number_array(np.array(values, np.int64))
        if field.type == pa.int64()
        else string_array(values, large=True)
        for field, values in zip(SCHEMA, zip(*entries, strict=True), strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=SCHEMA)


def is_rxnorm(path: files.FilePath) -> bool:
    return ".rrf" in Path(path).name.lower()


def read_names(path: files.FilePath) -> dict[str, str | None]:
    """Each name in the file, as it is looked up, with its generic name if the file gives one."""
    return {spelling(name): drug and drug.lower() for name, drug in _written_names(path).items()}


def _written_names(path: files.FilePath) -> dict[str, str | None]:
    names: dict[str, str | None] = {}
    for name, drug in _rxnorm(path) if is_rxnorm(path) else _table(path):
        if (name := _value(name)) and _is_name(name):
            names[name] = _value(drug) or names.get(name)
    if not names:
        raise MedIntakeError(f"{path}: there is no drug name in this file.")
    return names


def _given_names(names: Mapping[str, str | None] | Iterable[str]) -> dict[str, str | None]:
    if hasattr(names, "columns"):
        raise MedIntakeError("names is a path, a list, or a dict of name and generic; not a table.")
    given = names if isinstance(names, Mapping) else dict.fromkeys(names)
    for name in given:
        if not isinstance(name, str) or not _is_name(name):
            raise MedIntakeError(f"A drug's name is text with a letter in it, unlike {name!r}.")
    return {name.strip(): _value(drug) for name, drug in given.items()}


def _is_name(text: str) -> bool:
    return any(map(str.isalpha, spelling(text)))


def _value(cell: object) -> str | None:
    text = " ".join(cell.split()) if isinstance(cell, str) else ""
    return None if text.lower() in _MISSING else text


def _table(path: files.FilePath) -> Iterator[tuple[str | None, str | None]]:
    for batch in read_file(path, ReadOptions(text_column="name")):
        table = batch.table
        columns = {key(name): table[name].combine_chunks() for name in table.column_names}
        names = next((columns[name] for name in _NAME_COLUMNS if name in columns), None)
        drugs = next((columns[name] for name in _DRUG_COLUMNS if name in columns), None)
        if names is None and (drugs is None or len(columns) > 1):
            raise MedIntakeError(
                f"{path}: no column 'name' among {listing(table.column_names)}. Give a table of "
                "'name' and 'drug', or a .txt file with a name on each line."
            )
        if drugs is None and len(columns) > 1:
            warnings.warn(
                f"{path}: none of {listing(table.column_names)} is called 'drug' or 'generic', so "
                "only the names are read.",
                stacklevel=1,
            )
        written = as_strings(drugs if names is None else names).to_pylist()
        if table.column_names == ["text"] and any(re.search("[,;\t]", w or "") for w in written):
            raise MedIntakeError(
                f"{path}: a list has one name on each line; a table needs the header name,drug."
            )
        generics = None if names is None or drugs is None else as_strings(drugs).to_pylist()
        yield from zip(written, generics or [None] * len(written), strict=True)


def _rxnorm(path: files.FilePath) -> Iterator[tuple[str, str | None]]:
    """Ingredients (IN) and brands (BN). A brand's ingredients are in its SBDC terms."""
    terms: dict[str, list[str]] = {"IN": [], "BN": [], "SBDC": []}
    for line in files.lines_of(path):
        fields = line.split("|")
        if line.strip() and len(fields) < _RRF_FIELDS:
            raise MedIntakeError(f"{path} is not RxNorm's RXNCONSO.RRF, which has 18 fields.")
        is_current = line.strip() and fields[_SOURCE] == "RXNORM" and fields[_SUPPRESSED] != "O"
        if is_current and fields[_TERM_TYPE] in terms:
            terms[fields[_TERM_TYPE]].append(fields[_STRING].lower())

    ingredients, generics = set(terms["IN"]), {}
    for term in terms["SBDC"]:  # "acetaminophen 325 MG / oxycodone hydrochloride 5 MG [Percocet]"
        parts, _, brand = term.removesuffix("]").rpartition(" [")
        generics[brand] = "/".join(_ingredient(part, ingredients) for part in parts.split(" / "))
    yield from ((name, name) for name in terms["IN"])
    yield from ((name, generics.get(name)) for name in terms["BN"])


def _ingredient(part: str, ingredients: set[str]) -> str:
    """Without its strength, and without its salt."""
    words = re.sub(r" [\d.]+ \S+$", "", part).split()
    beginnings = (" ".join(words[:size]) for size in range(len(words), 0, -1))
    return next((name for name in beginnings if name in ingredients), " ".join(words))
