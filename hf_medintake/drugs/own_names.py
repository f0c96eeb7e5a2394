"""Users' own drug names: a list, a table, or RxNorm's RXNCONSO.RRF."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..data import ReadOptions
from ..data.formats import files
from ..data.formats.cells import as_strings
from ..data.sources.names import key
from ..data.sources.reader import read_file
from ..errors import MedIntakeError, listing
from .words import spelling

_NAME_COLUMNS = ("name", "brand", "brandname", "term", "drugname", "text")
_DRUG_COLUMNS = ("drug", "generic", "genericname", "ingredient")
_RRF_FIELDS = 18
_SOURCE, _TERM_TYPE, _STRING, _SUPPRESSED = 11, 12, 14, 16


def is_rxnorm(path: files.FilePath) -> bool:
    return ".rrf" in Path(path).name.lower()


def read_names(path: files.FilePath) -> dict[str, str | None]:
    """Each name in the file, as it is looked up, with its generic name if the file gives one."""
    names: dict[str, str | None] = {}
    for name, drug in _rxnorm(path) if is_rxnorm(path) else _table(path):
        if any(map(str.isalpha, name := spelling(name or ""))):
            names[name] = (drug or "").strip().lower() or names.get(name)
    if not names:
        raise MedIntakeError(f"{path}: there is no drug name in this file.")
    return names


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
