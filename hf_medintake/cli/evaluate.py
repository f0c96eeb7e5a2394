"""Score a model, or a shared-task run file, on labelled posts."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ..data import LABELS, Labelled, read_run
from ..data.corpus.seen import fingerprints, is_on_record, load_seen
from ..errors import MedIntakeError
from ..metric.report import evaluation_report
from ..runtime import Classifier
from ..runtime.checkpoint import Checkpoint, locate
from . import options
from .terminal import note, print_table, printable

_SPLITS = ("test", "validation", "train")
_SCORES = ("precision", "recall", "f1", "posts")
_LONGEST_TEXT = 160


def add_arguments(parser: ArgumentParser) -> None:
    options.add_labelled(parser)
    options.add_model(parser)
    parser.add_argument("--run", metavar="FILE", help="score this run file in place of a model")
    parser.add_argument("--split", choices=_SPLITS, help="default: the first of these that exists")
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="also score by this column"
    )
    parser.add_argument(
        "--errors",
        type=options.at_least(0),
        default=0,
        metavar="N",
        help="show the N most confident errors, with their posts",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: Namespace) -> None:
    if arguments.run and (arguments.model or arguments.errors):
        raise MedIntakeError(
            "--run has its own predictions and no scores: drop --model and --errors"
        )
    labels: tuple[str, ...] = LABELS
    positives, seen, probabilities = arguments.positive, np.empty(0, np.uint32), None
    if not arguments.run:
        folder = locate(arguments.model)
        checkpoint = Checkpoint.read(folder)
        labels, seen = checkpoint.labels, load_seen(folder)
        # A config can outlive its labels, when a plain Trainer gives the model new ones.
        if not positives and set(saved := checkpoint.config.get("positive_labels", ())) <= {
            *labels
        }:
            positives = saved

    data = options.labelled_data(arguments, labels)
    split = _choose_split(data, labels, arguments)
    gold = data.splits[split]
    if arguments.run:
        predictions = read_run(arguments.run, gold, ignore=data.skipped_ids)
    else:
        probabilities = Classifier(checkpoint).predict_proba(gold["text"])
        predictions = probabilities.argmax(axis=1)

    for name, rows in data.splits.items():
        if name not in (split, "test"):
            seen = np.union1d(seen, fingerprints(rows["text"].to_pylist()))
    report = {"split": split} | evaluation_report(
        gold,
        predictions,
        labels=labels,
        positives=positives,
        probabilities=probabilities,
        is_seen=np.isin(fingerprints(gold["text"].to_pylist()), seen),
        groups=arguments.by,
        most_errors=arguments.errors,
    )
    if not arguments.run and not is_on_record(folder):
        note("This model has no record of its training posts, so some of these may be among them.")
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        _print_report(report)


def _choose_split(data: Labelled, labels: tuple[str, ...], arguments: Namespace) -> str:
    if data.labels != labels:
        raise MedIntakeError(
            f"the data's labels are {', '.join(data.labels[:10])}, but the predictions' are "
            f"{', '.join(labels)}; map them with --label-names"
        )
    split = arguments.split or next(name for name in (*_SPLITS, "all") if name in data.splits)
    if split not in data.splits:
        raise MedIntakeError(f"there is no {split} split, only {', '.join(data.splits)}")
    columns = data.splits[split].column_names
    if missing := [column for column in arguments.by if column not in columns]:
        raise MedIntakeError(f"--by {missing[0]}: the columns are {', '.join(columns)}")
    return split


def _print_report(report: dict[str, Any]) -> None:
    def print_scores(title: str, groups: dict[str, dict[str, Any]]) -> None:
        print()
        rows = [(name, *(scores[key] for key in _SCORES)) for name, scores in groups.items()]
        print_table([(title, *_SCORES), *rows])

    low, high = report["f1_interval"]
    positives = printable(", ".join(report["positive_labels"]))
    print(f"F1 {report['f1']:.3f} (95% interval {low:.3f} to {high:.3f}), over {positives}")
    if "calibration_error" in report:
        print(f"Expected calibration error {report['calibration_error']:.3f}")
    unseen = report["without_training_texts"]
    print_scores("", {report["split"]: report, "without training texts": unseen})
    print_scores("class", report["by_class"])

    print()
    confusion = zip(report["by_class"], report["confusion"], strict=True)
    print_table([("true \\ predicted", *report["by_class"]), *((n, *row) for n, row in confusion)])
    for column, groups in report["by_column"].items():
        print_scores(column, groups)
    if errors := report.get("confident_errors"):
        print()
        rows = [(e["true"], e["predicted"], e["score"], e["text"][:_LONGEST_TEXT]) for e in errors]
        print_table([("true", "predicted", "score", "post"), *rows])
