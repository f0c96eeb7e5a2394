"""Whether a corpus gives back reactions that the drugs' labels list, and no signals by chance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ....model.decoding_drug_use import USED
from ....reactions import ReactionTerms
from ..summary import Summary

# Well-known entries of each drug's US prescribing information, written down by a language model
# before any scan was looked at.
KNOWN_REACTIONS = {
    "semaglutide": ("nausea", "vomiting", "diarrhea", "constipation"),
    "tirzepatide": ("nausea", "diarrhea"),
    "metformin": ("diarrhea", "nausea"),
    "lamotrigine": ("rash",),
    "lithium": ("tremor",),
    "quetiapine": ("drowsiness", "weight gain"),
    "olanzapine": ("weight gain",),
    "aripiprazole": ("akathisia",),
    "mirtazapine": ("weight gain", "drowsiness"),
    "sertraline": ("nausea", "low libido"),
    "escitalopram": ("low libido",),
    "bupropion": ("insomnia",),
    "topiramate": ("tingling",),
    "prednisone": ("weight gain", "insomnia"),
    "isotretinoin": ("dry skin",),
    "lisinopril": ("cough",),
}


@dataclass(frozen=True)
class Finding:
    drug: str
    reaction: str
    used: int
    people: int
    signal: dict | None  # Its row of `Summary.signals`, if enough people had it


def findings(summary: Summary) -> Iterator[Finding]:
    def by_pair(table: pa.Table) -> dict[tuple[str, str], dict]:
        return {(r["name"], r["reaction"]): r for r in table.to_pylist() if r["level"] == "drug"}

    reactions, signals = by_pair(summary.reactions), by_pair(summary.signals)
    used = {row["drug"]: row["people_used"] for row in summary.by_drug.to_pylist()}
    terms = ReactionTerms()
    for drug, phrases in KNOWN_REACTIONS.items():
        for phrase, term in zip(phrases, terms.match(list(phrases)), strict=True):
            pair = (drug, term or phrase)
            people = reactions[pair]["people"] if pair in reactions else 0
            yield Finding(*pair, used.get(drug, 0), people, signals.get(pair))


def shuffled(scan: pa.Table, seed: int) -> pa.Table:
    """Each row of use gets another's reactions, so that any signal is false."""
    order = np.arange(len(scan))
    used = np.flatnonzero(np.isin(scan["status"], USED))
    order[used] = np.random.default_rng(seed).permutation(used)
    column = scan.column_names.index("reactions")
    return scan.set_column(column, "reactions", scan["reactions"].take(order))
