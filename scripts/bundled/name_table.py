"""The table of drug names. Each source adds only names that the ones before it lack."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from wordfreq import top_n_list, zipf_frequency

from hf_medintake.data import read_labelled
from hf_medintake.drugs.mining import mine_terms, phrases
from hf_medintake.drugs.names import Kind
from hf_medintake.drugs.words import spelling, words

from .catalogue import catalogue
from .corpora import SOURCES, rows
from .generics import standard, without_route
from .misspellings import nearest, slips

_FORMS = ("med", "medicine", "medication", "pill", "tablet", "drug")
_FEWEST_POSTS_IF_ATTESTED, _FEWEST_POSTS_IF_WELL_KNOWN = 5, 12


class Row(NamedTuple):
    name: str
    drug: str
    kind: Kind
    source: str


def zipf(word: str) -> float:
    return zipf_frequency(word, "en")


def name_table(corpora: Path) -> list[Row]:
    labelled = rows(corpora, "drug_mention/train")
    annotated = Counter(spelling(n) for post in labelled for n in post["drug"].split(";") if n)
    written = read_labelled(corpora / "intake").splits["train"]["text"].to_pylist()
    written += [post["text"] for source in SOURCES for post in rows(corpora, source)]
    uses = Counter(word for post in set(written) for word in set(words(post)))

    table = {row.name: row for row in _supplement()}
    # Our name for a drug replaces the catalogue's: "antibiotic" for "anti-bacterial agents".
    renamed = {catalogue()[r.drug][0]: r.drug for r in table.values() if r.drug in catalogue()}
    attested = {word for word, count in uses.items() if count >= _FEWEST_POSTS_IF_ATTESTED}
    for row in _catalogue(annotated, attested, renamed):
        _add(table, row)
    well_known = {
        name: row.drug
        for name, row in table.items()
        if row.kind == Kind.PLAIN and row.drug != "-"
        if name.isalpha() and uses[name] >= _FEWEST_POSTS_IF_WELL_KNOWN
    }
    users = {name.lower() for name in re.findall(r"@(\w+)", " ".join(written))}
    for row in (*_mined(labelled, annotated, table, well_known), *_misspelt(well_known, uses)):
        if row.name not in users:
            _add(table, row)

    ordinary = " ".join(w for w in top_n_list("en", 100_000) if w.removesuffix("s") not in table)
    ordinary += "".join(f" a{word}" for word in top_n_list("en", 3_000))  # As in "#alevels"
    for name in well_known:
        if not re.search(rf"\b{name}[^s'\s]|\w{name}\b", ordinary):
            table[name] = table[name]._replace(kind=Kind.DISTINCTIVE)
    for name in _often_no_drug(labelled) & table.keys():
        table[name] = table[name]._replace(kind=Kind.DOUBTFUL)
    return _standardised([row for row in table.values() if row.drug != "-"])


def _standardised(table: list[Row]) -> list[Row]:
    for _ in range(3):  # A generic's own entry may lead on to another.
        drugs = {row.name: row.drug for row in table}
        table = [row._replace(drug=standard(row.drug, drugs)) for row in table]
    return sorted(table)


def _add(table: dict[str, Row], row: Row) -> None:
    """A plural is left out where the lexicon will form it."""
    singular = table.get(row.name.removesuffix("s")) if len(row.name) > 5 else None
    if row.name in table:
        if row.source == "catalogue":
            table[row.name] = table[row.name]._replace(source=row.source)
    elif singular is None or singular.kind == Kind.DOUBTFUL:
        table[row.name] = row


def _often_no_drug(labelled: list[dict]) -> set[str]:
    """Names that annotators passed over in more than a third of their posts."""
    uses = Counter((p, post["label"]) for post in labelled for p in {*phrases(words(post["text"]))})
    return {name for name, _ in uses if uses[name, 0] > max(2, uses[name, 1] / 2)}


def _supplement() -> Iterator[Row]:
    for line in Path(__file__).with_name("supplement.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            drug, others = line.split(":")
            for name, form in product([drug, *others.split(",")], _FORMS):
                kind = Kind.DOUBTFUL if name.endswith("?") else Kind.PLAIN
                if name.strip("-") and "/" not in name:
                    yield Row(spelling(name.replace("*", form)), drug, kind, "supplement")


def _catalogue(annotated: Counter, attested: set[str], renamed: dict[str, str]) -> Iterator[Row]:
    """The catalogue also has foods, proteins, pesticides, and brands that are people's names."""
    names = {g: (g, facts) for g, facts in catalogue().values() if g.isalpha()} | catalogue()
    for written, (generic, facts) in sorted(names.items()):
        if not re.fullmatch(r"[a-z]+([ -][a-z0-9]+){0,2}", written):
            continue
        is_medicine = bool({"medline_plus_id", "nhs_url", "wikipedia_url"} & facts.keys())
        name = spelling(written)
        drug = renamed.get(generic) or without_route(generic, is_medicine=is_medicine)
        commonness = min((zipf(w) for w in name.split() if len(w) > 2 and w.isalpha()), default=9)
        # How common a word may be and still be a sure name, and a doubtful one.
        if not is_medicine:
            is_chemical = "drugbank_id" in facts and name.isalpha() and len(name) > 6
            sure, doubtful = 0.0, 2 * is_chemical
        elif name == drug:
            sure, doubtful = 3.1 * (not name.endswith(" oil")), 3.5
        elif name in attested:
            sure, doubtful = 2.6, 2.6
        else:
            sure, doubtful = 1.6, (2.6 if len(name) > 6 else 1.5)

        if len(name) > 5 and commonness < sure:
            yield Row(name, drug, Kind.PLAIN, "catalogue")
        elif annotated[name] > (commonness > 3.5):
            source = "catalogue" if commonness < 3.5 else "mined"
            yield Row(name, drug, Kind.PLAIN if annotated[name] > 1 else Kind.DOUBTFUL, source)
        elif len(name) > 3 and commonness < doubtful:
            yield Row(name, drug, Kind.DOUBTFUL, "catalogue")


def _mined(
    labelled: list[dict], annotated: Counter, table: dict[str, Row], well_known: dict[str, str]
) -> list[Row]:
    """The paper's method. Its authors read the terms; here an annotator must have marked them."""
    listed = {*table, *(f"{name}s" for name in table)}
    terms = mine_terms([p["text"] for p in labelled], [p["label"] for p in labelled], listed)
    mined = []
    for name, count in annotated.items():
        is_mined = name in terms and zipf(name) < 3
        is_repeated = count > 2 and name.count(" ") < 2 and zipf(name) < (5 if " " in name else 3.6)
        if (is_mined or is_repeated) and not listed.intersection(phrases(name.split())):
            meant = nearest(name, well_known) if zipf(name) < 2.2 else None
            is_sure = is_mined and (meant or count > 1) and len(name) > 5 and zipf(name) < 2.5
            kind = Kind.PLAIN if is_sure else Kind.DOUBTFUL
            mined.append(Row(name, well_known.get(meant, name), kind, "mined"))
    return sorted(mined)


def _misspelt(well_known: dict[str, str], uses: Counter) -> Iterator[Row]:
    """Those that recur in the corpora, then the likeliest slips. None is a word of its own."""
    for word in sorted(word for word, count in uses.items() if count > 1 and word.isascii()):
        if zipf(word) < 1.8 and word not in catalogue() and (meant := nearest(word, well_known)):
            kind = Kind.PLAIN if len(word) > 6 and not zipf(word) else Kind.DOUBTFUL
            if not zipf(word) or word in slips(meant):  # Else it is likelier somebody's name.
                yield Row(word, well_known[meant], kind, "misspelt")
    for name in sorted(well_known, key=uses.get, reverse=True)[:150]:
        for slip in slips(name):
            if len(slip) > 4 and not zipf(slip) and slip not in catalogue():
                kind = Kind.PLAIN if len(slip) > 6 else Kind.DOUBTFUL
                yield Row(slip, well_known[name], kind, "misspelt")
