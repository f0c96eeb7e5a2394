"""Scoring a model, or a shared-task run file, on labelled posts."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ..data import LABELS, Labelled, Tally, read_labelled, read_run
from ..data.corpus.drug_labels import read_drug_labels
from ..data.corpus.seen import fingerprints, is_on_record, load_seen
from ..data.sources.in_memory import options_of
from ..drugs import DrugFinder
from ..errors import MedIntakeError, listing
from ..metric.report import evaluation_report
from ..runtime import Classifier
from ..runtime.accurate import Accurate
from ..runtime.checkpoint import Checkpoint, locate
from ..runtime.drug_use import DrugUseReader
from ..training.drug_use.labels import located
from ..training.drug_use.scoring import answers, drug_use_scores

SPLITS = ("test", "validation", "train")


def evaluate(
    data: Any,
    *,
    model: str | Path | None = None,
    accurate: Accurate = False,
    run: str | Path | None = None,
    split: str | None = None,
    positive: Sequence[str] | None = None,
    by: Sequence[str] = (),
    errors: int = 0,
    archive: str | Path | None = None,
    tally: Tally | None = None,
    **columns: Any,
) -> dict[str, Any]:
    """How well `model`, or the run file `run`, does on labelled posts: plain data, ready for JSON.

    Args:
        data: A file, several, a folder of splits, or a table of any library.
        model: A per-drug model is scored on rows of `text`, `drug` and what is known of it.
        accurate: Pass what the model doubts to the teacher.
        split: By default, the first of `SPLITS` that the data has.
        positive: The classes to average F1 over. By default, all but the negative one.
        by: Columns to break the scores down by.
        errors: How many of the most confident errors to list, with their posts.
        archive: Tweets to join with files that hold only their IDs.
        tally: Is told which source and columns the files were read by.
        columns: How to read the data, such as `label_column="gold"`.
    """
    if run is not None and (model is not None or accurate or errors):
        raise MedIntakeError(
            "`run=` has its own predictions and no scores: drop `model=`, `accurate=` and `errors=`"
        )
    positive, by = _as_names(positive), _as_names(by)
    labels: tuple[str, ...] = LABELS
    seen, on_record, probabilities = np.empty(0, np.uint32), None, None
    if run is None:
        folder = locate(model)
        checkpoint = Checkpoint.read(folder)
        labels, seen, on_record = checkpoint.labels, load_seen(folder), is_on_record(folder)
        if checkpoint.is_drug_use:
            if split or positive or by or errors or archive:
                raise MedIntakeError("a per-drug model is scored with no option but `accurate=`")
            report = _per_drug_report(data, DrugUseReader(checkpoint, accurate=accurate), seen)
            return {"skipped": 0, "training_is_on_record": on_record} | report
        positive = positive or _saved_positives(checkpoint)

    labelled = read_labelled(
        data, options_of(columns), known_labels=labels, archive=archive, tally=tally
    )
    split = _choose_split(labelled, split)
    gold = labelled.splits[split]
    if labelled.labels != labels:
        raise MedIntakeError(
            f"the data's labels are {listing(labelled.labels, most=10)}, but the predictions' are "
            f"{listing(labels)}; map them with `label_names=`"
        )
    if missing := [column for column in by if column not in gold.column_names]:
        raise MedIntakeError(
            f"cannot score by {missing[0]!r}: the columns are {listing(gold.column_names)}"
        )

    if run is None:
        probabilities = Classifier(checkpoint, accurate=accurate).predict_proba(gold["text"])
        predictions = probabilities.argmax(axis=1)
    else:
        predictions = read_run(run, gold, ignore=labelled.skipped_ids)
    for name, rows in labelled.splits.items():
        if name not in (split, "test"):
            seen = np.union1d(seen, fingerprints(rows["text"].to_pylist()))
    about = {"split": split, "skipped": labelled.skipped, "training_is_on_record": on_record}
    return about | evaluation_report(
        gold,
        predictions,
        labels=labels,
        positives=positive,
        probabilities=probabilities,
        is_seen=np.isin(fingerprints(gold["text"].to_pylist()), seen),
        groups=by,
        most_errors=errors,
    )


def _per_drug_report(data: Any, reader: DrugUseReader, seen: np.ndarray) -> dict[str, Any]:
    """Posts that the model was trained on are counted, and left out."""
    labels = read_drug_labels(data)
    is_seen = np.isin(fingerprints(label.text for label in labels), seen)
    if is_seen.all():
        raise MedIntakeError(f"none of the {len(labels):,} labelled rows is new to the model")
    posts = located(DrugFinder(), list(compress(labels, ~is_seen)))
    scores = drug_use_scores(answers(reader, posts))
    return {"rows": len(posts), "rows_trained_on": int(is_seen.sum()), "drug_use": scores}


def _as_names(names: Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _saved_positives(checkpoint: Checkpoint) -> list[str]:
    """A config can outlive its labels, when a plain Trainer gives the model new ones."""
    saved = checkpoint.config.get("positive_labels", [])
    return saved if set(saved) <= set(checkpoint.labels) else []


def _choose_split(data: Labelled, split: str | None) -> str:
    split = split or next(name for name in (*SPLITS, "all") if name in data.splits)
    if split not in data.splits:
        raise MedIntakeError(f"there is no {split} split, only {', '.join(data.splits)}")
    return split
