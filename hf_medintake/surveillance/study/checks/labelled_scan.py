"""Scans of labelled forum posts, each row with its truth: by the real model, or a simulated one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ....data import as_text_array
from ....drugs import DrugFinder
from ....model.decoding_drug_use import USED
from ....training.bundled.drug_use_labels import forum_rows
from ...scan.scanner import scan
from ..validation import Outcomes
from .coverage import Population

_NOT_A_DRUG = {"status": "general", "label": "non_intake", "reactions": []}


def labelled_posts(corpora: Path, splits: Sequence[str]) -> list[dict]:
    posts = [post for split in splits for post in forum_rows(corpora, split)]
    return [post for post in posts if "drugs" in post and "about" not in post]


def scanned(posts: Sequence[dict]) -> Population:
    rows = scan([post["text"] for post in posts])
    rows = rows.filter(~np.asarray(rows["retweet"]))
    return Population(rows, _truth(posts, rows))


def with_simulated_errors(posts: Sequence[dict], error_rate: float, seed: int = 0) -> Population:
    """Errors go mostly one way, differ by drug, and are made with too much confidence."""
    mentions = DrugFinder().mentions(as_text_array([post["text"] for post in posts]))
    rows = mentions.group_by(["row", "drug"], use_threads=False).aggregate([("start", "min")])
    rows = rows.rename_columns({"start_min": "start"})
    truth, generator = _truth(posts, rows), np.random.default_rng(seed)
    drug = rows["drug"].combine_chunks().dictionary_encode().indices.to_numpy()

    def judged(true: np.ndarray) -> np.ndarray:
        missed, invented = generator.uniform(0, 2 * error_rate, (2, drug.max() + 1))[:, drug]
        is_wrong = generator.random(len(true)) < np.where(true == 1, 1.5 * missed, invented / 2)
        doubt = generator.beta(1, np.where(is_wrong, 2, 6)) / 2
        return np.where((true == 1) != is_wrong, 1 - doubt, doubt)

    p_used, p_intake, _, p_adr = map(judged, truth)
    columns = {
        "row": rows["row"],
        "post": rows["row"].cast(pa.string()),
        "drug": rows["drug"],
        "retweet": np.zeros(len(rows), bool),
        "status": np.where(p_used > 0.5, "taking", "general"),
        "label": np.where(p_intake > 0.5, "intake", "non_intake"),
        "text": rows["drug"],
    }
    chances = {"p_used": p_used, "p_intake": p_intake, "p_adr": p_adr}
    return Population(pa.table(columns | chances), truth)


def _truth(posts: Sequence[dict], rows: pa.Table) -> np.ndarray:
    """(outcomes, rows). A mention that the labels do not have is no drug."""
    found = []
    for row, start in zip(rows["row"].to_pylist(), rows["start"].to_pylist(), strict=True):
        drugs = posts[row]["drugs"]
        drug = next((d for d in drugs if any(s - 1 <= start < e for s, e in d["at"])), _NOT_A_DRUG)
        used, reacted = drug["status"] in USED, bool(drug["reactions"])
        has_intake_labels = all("label" in other for other in drugs)
        intake = drug["label"] == "intake" if has_intake_labels else None
        found.append(Outcomes(used, intake, intake and reacted, used and reacted))
    return np.array(found, np.float32).T
