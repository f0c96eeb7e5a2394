"""How well the scan agrees with a filled sheet, and two annotators with each other."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ...data.corpus.drug_labels import DrugLabel
from ...model.decoding_drug_use import STATUSES
from .frames import Frame, look_up, take
from .rates import Lines, counted_share
from .validation import Validation, outcomes_of

SCHEMA = pa.schema(
    [("outcome", pa.string()), ("measure", pa.string())]
    + [(name, pa.float64()) for name in ("value", "low", "high")]
    + [("labels", pa.int64())]
)
_FEWEST_ROWS = 10
_Measure = tuple[str, float | None, float | None, float | None, int]


def accuracy(validation: Validation) -> pa.Table:
    """By post and drug, weighted so as to describe the whole scan and not the sample."""
    scan, versions = validation.scan, list(validation.answers.values())
    keys = np.array(list(validation.answers), np.int32).reshape(-1, 2)
    indices = {"index": np.arange(len(scan.rows["post"]))}
    wanted = {"post": keys[:, 0], "drug": keys[:, 1]}
    rows = take(scan.rows, look_up(scan.rows | indices, "index", wanted))
    # The outcome whose weights apply, and the scan's answer.
    reaction = "used_reaction" if scan.has_statuses else "intake_reaction"
    outcomes = {
        "use": ("used", rows["used"]),
        "intake": ("intake", rows["intake"]),
        "reaction": (reaction, rows[reaction.partition("_")[0]] & rows["reacted"]),
        "status": ("used", rows["status"]),
    }
    lines = []
    for name, (outcome, predicted) in outcomes.items():
        if outcome == "used" and not scan.has_statuses:
            continue
        given = [
            [a for v in row if (a := _answer(v, name, outcome)) is not None] for row in versions
        ]
        measures = _measures(name, given, predicted, rows[f"weight_{outcome}"], rows)
        lines += [dict(zip(SCHEMA.names, (name, *line), strict=True)) for line in measures]
    return pa.Table.from_pylist(lines, SCHEMA)


def _answer(label: DrugLabel, name: str, outcome: str) -> int | None:
    if name == "status":
        return None if label.status is None else STATUSES.index(label.status)
    return getattr(outcomes_of(label), outcome)


def _measures(
    name: str, given: list[list[int]], predicted: np.ndarray, weights: np.ndarray, rows: Frame
) -> Iterator[_Measure]:
    lines = Lines(np.zeros(len(given), np.int32), rows["person"], 1)

    def share(
        part: np.ndarray, whole: np.ndarray
    ) -> tuple[float | None, float | None, float | None, int]:
        labels = int(np.count_nonzero(weights * whole))
        if labels < _FEWEST_ROWS:
            return None, None, None, labels
        value, low, high = counted_share(lines, weights * part, weights * whole)
        return value.item(), low.item(), high.item(), labels

    def mean_of_annotators(wanted: np.ndarray) -> np.ndarray:
        return np.array([a.count(w) / max(len(a), 1) for a, w in zip(given, wanted, strict=True)])

    everything = np.ones(len(given))
    if name != "status":
        true = mean_of_annotators(everything)
        yield "precision", *share(true * predicted, predicted)
        yield "recall", *share(true * predicted, true)
    yield "agreement", *share(mean_of_annotators(predicted), everything)

    is_double = np.array([len(answers) > 1 for answers in given], bool)
    if not (weights * is_double).any():
        return
    first, second = np.array([a[:2] if len(a) > 1 else (0, 0) for a in given], int).T
    *agreement, labels = share(is_double & (first == second), is_double)
    yield "annotator_agreement", agreement[0], agreement[1], agreement[2], labels
    shares = [np.bincount(a, weights * is_double, len(STATUSES)) for a in (first, second)]
    chance = shares[0] @ shares[1] / (weights * is_double).sum() ** 2
    kappa = [
        None if a is None or chance > 0.9999 else (a - chance) / (1 - chance) for a in agreement
    ]
    yield "annotator_kappa", kappa[0], kappa[1], kappa[2], labels
