"""Score a model, or a shared-task run file, on labelled posts."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from ..data import Tally
from ..surveillance.evaluation import SPLITS, evaluate
from . import options
from .terminal import note, print_drug_use_scores, print_table, printable

_SCORES = ("precision", "recall", "f1", "posts")
_LONGEST_TEXT = 160


def add_arguments(parser: ArgumentParser) -> None:
    options.add_labelled(parser)
    options.add_model(parser)
    options.add_accurate(parser)
    parser.add_argument("--run", metavar="FILE", help="score this run file in place of a model")
    parser.add_argument("--split", choices=SPLITS, help="default: the first of these that exists")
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
    tally = Tally()
    report = evaluate(
        arguments.data,
        model=arguments.model,
        accurate=arguments.accurate,
        run=arguments.run,
        split=arguments.split,
        positive=arguments.positive,
        by=arguments.by,
        errors=arguments.errors,
        archive=arguments.archive,
        tally=tally,
        **asdict(options.read_options(arguments)),
    )
    if "drug_use" not in report:
        note(printable(str(tally)))
    options.note_skipped(report["skipped"])
    if report["training_is_on_record"] is False:
        note("This model has no record of its training posts, so some of these may be among them.")
    if arguments.json:
        print(json.dumps(report, indent=2))
    elif "drug_use" in report:
        print_drug_use_scores({"F1": report["drug_use"]})
        print(f"On {report['rows']:,} rows; {report['rows_trained_on']:,} more were trained on")
    else:
        _print_report(report)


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
