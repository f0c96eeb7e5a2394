"""From the vocabularies and corpora to the files that `hf_medintake.drugs` loads."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....data import as_text_array, atomic_file
from ....drugs.classes import CLASSES
from ....drugs.context import WEIGHTS
from ....drugs.lexicon import Lexicon
from ....drugs.names import NAMES, ORDINARY_WORDS, Entry
from ....drugs.own_names import table_of
from .classification import classify
from .context_model import train_context
from .corpora import Corpora
from .ingredients import Ingredients
from .listings import disagreements, listings
from .table import first_entries, ordinary_words, with_evidence
from .vocabularies import Vocabularies
from .written import Written


class Tables(NamedTuple):
    entries: list[Entry]
    classes: dict[str, list[str]]
    ordinary_words: list[str]
    disagreements: dict[str, dict[str, str]]


def build_tables(vocabularies: Vocabularies, written: Written, corpora: Corpora) -> Tables:
    ingredients = Ingredients(vocabularies.substances, written.entries)
    ours = {entry.drug for entry in written.entries.values() if entry.drug}
    ours |= {m.lstrip("+") for c in written.classes for m in c.members if "*" not in m}
    listed = listings(vocabularies, ingredients, ours)
    drugs = ours | {listing.drug for listing in listed}
    classes = classify(drugs, written.classes, vocabularies, ingredients)
    entries = with_evidence(first_entries(written, listed, classes), corpora)
    ordinary = ordinary_words(entries, corpora, [*vocabularies.substances, *written.left_out])
    return Tables(entries, classes, ordinary, disagreements(listed))


def save_tables(tables: Tables) -> None:
    _save_rows(NAMES, [Entry._fields, *tables.entries])
    classes = [(drug, "; ".join(names)) for drug, names in tables.classes.items()]
    _save_rows(CLASSES, [("drug", "classes"), *classes])
    _save_rows(ORDINARY_WORDS, [[word] for word in tables.ordinary_words])


def save_context(tables: Tables, corpora: Corpora) -> None:
    """Its features have the drugs' classes, so the tables are saved first."""
    lexicon = Lexicon(table_of(tables.entries), as_text_array(tables.ordinary_words))
    weights = train_context(lexicon, corpora.forums + corpora.tweets[::4], corpora.labelled)
    with atomic_file(WEIGHTS) as file:
        np.save(file, weights.astype(np.float16))


def _save_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    lines = ("\t".join("" if cell is None else str(cell) for cell in row) for row in rows)
    with atomic_file(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
