"""Users' own terms: a table of `phrase` and `term`, or MedDRA's files."""

from collections.abc import Iterator
from pathlib import Path

from ..data import ReadOptions, read_tables
from ..data.formats.cells import as_strings
from ..data.formats.files import FilePath, lines_of
from ..data.formats.grid import key
from ..errors import MedIntakeError, listing
from .table import Term, TermTable

_COLUMNS = {
    "phrase": ("phrase", "phrases", "lltname", "llt"),
    "term": ("term", "terms", "preferredterm", "ptname", "pt"),
    "body_system": ("bodysystem", "systemorganclass", "socname", "soc"),
    "identifier": ("identifier", "code", "ptcode"),
}
_LLT_CURRENCY, _PT_PRIMARY_SOC = 9, 3

_Row = tuple[str, Term]


def read_terms(path: FilePath) -> TermTable:
    if not Path(path).exists():
        raise MedIntakeError(f"{path}: no such file or folder.")
    is_meddra = Path(path).is_dir() or Path(path).suffix.lower() == ".asc"
    table = TermTable({}, [])
    for phrase, term in _meddra(Path(path)) if is_meddra else _table(path):
        # Flat files join a post's reactions with semicolons.
        name = term.name.replace(";", ",")
        known = table.terms.get(name, Term(name))
        table.terms[name] = Term(
            name, known.body_system or term.body_system, known.identifier or term.identifier
        )
        if phrase:
            table.phrases.append((phrase, name))
    if not table.terms:
        raise MedIntakeError(f"{path}: there is no term in this file.")
    return table


def _table(path: FilePath) -> Iterator[_Row]:
    for table in read_tables(path, ReadOptions(text_column="phrase")):
        written = {key(name): name for name in table.column_names}
        names = [
            next((written[k] for k in keys if k in written), None) for keys in _COLUMNS.values()
        ]
        if len(table) and None in names[:2]:
            raise MedIntakeError(
                f"{path}: a table of terms needs the columns 'phrase' and 'term', "
                f"and this has {listing(table.column_names)}."
            )
        columns = [
            as_strings(table[name].combine_chunks()).to_pylist() if name else [None] * len(table)
            for name in names
        ]
        for cells in zip(*columns, strict=True):
            phrase, term, body_system, identifier = (" ".join((c or "").split()) for c in cells)
            if term:
                yield phrase, Term(term, body_system or None, identifier or None)
            elif phrase:
                raise MedIntakeError(f"{path}: the phrase {listing([phrase])} has no term.")


def _meddra(path: Path) -> Iterator[_Row]:
    """Each current lowest-level term, with its preferred term, code and primary organ class."""
    folder = path if path.is_dir() else path.parent
    files = {file.name.lower(): file for file in folder.iterdir()}
    if path.is_dir() and "medascii" in files:
        yield from _meddra(files["medascii"])
        return
    if missing := [name for name in ("llt.asc", "pt.asc") if name not in files]:
        raise MedIntakeError(
            f"{folder} lacks {listing(missing)}: MedDRA's llt.asc and pt.asc must be side by side."
        )
    organ_classes = (
        {soc[0]: soc[1] for soc in _records(files["soc.asc"], 2)} if "soc.asc" in files else {}
    )
    preferred = {
        pt[0]: Term(pt[1], organ_classes.get(pt[_PT_PRIMARY_SOC]), pt[0])
        for pt in _records(files["pt.asc"], _PT_PRIMARY_SOC + 1)
    }
    for llt in _records(files["llt.asc"], _LLT_CURRENCY + 1):
        if llt[_LLT_CURRENCY] == "N":
            continue
        if llt[2] not in preferred:
            raise MedIntakeError(
                f"{files['llt.asc']} names the code {listing([llt[2]])}, which is not in pt.asc. "
                "Use both files of one version."
            )
        yield llt[1], preferred[llt[2]]


def _records(path: Path, least_fields: int) -> Iterator[list[str]]:
    for number, line in enumerate(lines_of(path), 1):
        if len(fields := line.strip().split("$")) >= least_fields:
            yield fields
        elif line.strip():
            raise MedIntakeError(
                f"{path}, line {number}: MedDRA has at least {least_fields} fields here, "
                "separated by '$'."
            )
