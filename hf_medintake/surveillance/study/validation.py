"""A filled sheet, as the truth of some of a scan's rows and the weight that each carries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.corpus.drug_labels import Annotation, DrugLabel, read_annotations
from ...errors import MedIntakeError
from ...model.decoding_drug_use import USED
from .frames import MISSING, Frame, count, look_up
from .sampling import Design
from .scan_rows import ScanRows


class Outcomes(NamedTuple):
    """What labels show of a row. The tables' rates are ratios of these."""

    used: bool | None
    intake: bool | None
    intake_reaction: bool | None
    used_reaction: bool | None


OUTCOMES = Outcomes._fields


@dataclass(frozen=True)
class Validation:
    """`scan` has `true_` and `weight_` columns for each of `OUTCOMES`, and a `stratum`."""

    scan: ScanRows
    answers: dict[tuple[int, int], list[DrugLabel]]  # By post and drug; one from each annotator

    @property
    def posts(self) -> int:
        return len({post for post, _ in self.answers})


def validate(scan: ScanRows, sheets: Any, drugs: Iterable[str] | None) -> Validation:
    """`drugs` limits the result, whether the sheet was drawn from them or from the whole scan."""
    annotations = read_annotations(sheets)
    if not annotations:
        raise MedIntakeError("`validation=` has no answers yet; fill in its `status` column.")
    for annotator in {annotation.annotator for annotation in annotations}:
        _refuse_blanks_for_no([a.answers for a in annotations if a.annotator == annotator])
    codes = {annotation.cells.get("sample", "").strip() for annotation in annotations}
    if "" in codes or any("key" not in annotation.cells for annotation in annotations):
        raise MedIntakeError(
            "`validation=` needs the `key` and `sample` of each row, as `medintake sample` wrote "
            "them: only a random sample of this scan can show how often it errs."
        )
    design = Design.of(scan)
    if codes != {design.code} and drugs is not None:
        design = Design.of(scan := scan.only(drugs))
    if codes != {design.code}:
        raise MedIntakeError(
            "`validation=` was not drawn from these rows. Give the scan and the `drugs=` that "
            "`medintake sample` had; a new scan needs a new sheet."
        )
    by_row = defaultdict(list)
    for index, annotation in zip(_rows_of(scan, annotations), annotations, strict=True):
        by_row[index].append(annotation.answers)
    truth = np.full((len(OUTCOMES), len(design.post_of_row)), np.nan, np.float32)
    for index, versions in by_row.items():
        # Disagreements count by halves: leaving them out would leave out the hardest posts.
        for outcome, values in enumerate(zip(*map(outcomes_of, versions), strict=True)):
            if given := [value for value in values if value is not None]:
                truth[outcome, index] = sum(given) / len(given)
    labelled = scan.with_columns(label_columns(design, truth)).only(drugs)
    rows, kept = scan.rows, set(np.unique(labelled.rows["drug"]).tolist())
    answers = {(int(rows["post"][i]), int(rows["drug"][i])): v for i, v in by_row.items()}
    return Validation(labelled, {key: v for key, v in answers.items() if key[1] in kept})


def outcomes_of(label: DrugLabel) -> Outcomes:
    """A drug that was not used was not taken, and caused nothing."""
    used = None if label.status is None else label.status in USED
    implied = False if used is False else None
    intake = implied if label.label is None else label.label == "intake"
    reacted = implied if label.reaction_mentions is None else bool(label.reaction_mentions)

    def with_reaction(flag: bool | None) -> bool | None:
        return None if flag is None or reacted is None else flag and reacted

    return Outcomes(used, intake, with_reaction(intake), with_reaction(used))


def label_columns(design: Design, truth: np.ndarray) -> Frame:
    """`truth` is (outcomes, rows), with NaN where there is no label."""

    def in_every_row(flags: np.ndarray) -> np.ndarray:
        return count(design.post_of_row, len(design.strata), ~flags) == 0

    has_status, is_unused = in_every_row(~np.isnan(truth[0])), in_every_row(truth[0] == 0)
    columns = {"stratum": design.strata[design.post_of_row]}
    for outcome, values in zip(OUTCOMES, truth, strict=True):
        is_known = in_every_row(~np.isnan(values))
        # Posts without use need no further answers. If the others have only some, those stand
        # for the rest of them, or the sample would have too little use in it.
        asked, answered = (
            ((has_status | is_known) & ~is_unused).sum(),
            (is_known & ~is_unused).sum(),
        )
        labelled = is_known * np.where(is_unused, bool(answered), asked / max(answered, 1))
        columns[f"weight_{outcome}"] = design.weights(labelled).astype("f4")[design.post_of_row]
        columns[f"true_{outcome}"] = np.nan_to_num(values)
    return columns


def _rows_of(scan: ScanRows, annotations: Sequence[Annotation]) -> list[int]:
    wanted = {}
    for name, column in (("post", "key"), ("drug", "drug")):
        cells = pa.array([annotation.cells.get(column, "").strip() for annotation in annotations])
        wanted[name] = pc.index_in(cells, scan.names[name]).fill_null(MISSING).to_numpy()
    indices = {"index": np.arange(len(scan.rows["post"]))}
    found = look_up(scan.rows | indices, "index", wanted, MISSING)
    if (found == MISSING).any():
        place = annotations[(found == MISSING).argmax()].place
        raise MedIntakeError(
            f"{place}: the scan has no such `key` and `drug`; leave both as drawn."
        )
    return found.tolist()


def _refuse_blanks_for_no(labels: Sequence[DrugLabel]) -> None:
    """If only the yeses are filled in, taking blanks for unread rows would give 100%."""
    used = [label for label in labels if label.status in (*USED, None)]
    reactions = {None if x.reaction_mentions is None else bool(x.reaction_mentions) for x in used}
    intakes = {x.label and x.label == "intake" for x in used}
    for column, answers, no in (("reactions", reactions, "none"), ("label", intakes, "non_intake")):
        if answers == {True, None}:
            raise MedIntakeError(
                f"`validation=` has empty `{column}` cells and never says {no!r}; write that "
                "where it is so, for an empty cell means that the row was not read."
            )
