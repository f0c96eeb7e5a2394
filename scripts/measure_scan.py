"""Measure the drug finder, the scan and its two models. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pyarrow as pa

from hf_medintake import Classifier, DrugFinder, pretrained_path, scan
from hf_medintake.data import ReadOptions, read_labelled
from hf_medintake.metric.scores import confusion_matrix, micro_average
from hf_medintake.metric.uncertainty import f1_interval
from hf_medintake.training.bundled.binary_models import LABELS, split_of


def show(name: str, predictions: np.ndarray, rows: pa.Table) -> None:
    confusion = confusion_matrix(predictions.astype(int), rows["label"], ("0", "1"))
    scores = ", ".join(f"{k} {value:.3f}" for k, value in micro_average(confusion, [1]).items())
    low, high = f1_interval(confusion, [1])
    print(f"{name}: {scores} ({low:.3f} to {high:.3f}); confusion {confusion.tolist()}")


def is_scanned(rows: pa.Table) -> np.ndarray:
    return np.isin(np.arange(len(rows)), scan(rows["text"])["row"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--test", action="store_true", help="for reporting only, never to choose")
    arguments = parser.parse_args()

    def rows_of(task: str) -> pa.Table:
        if arguments.test:
            return read_labelled(arguments.corpora / task).splits["test"]
        return split_of(arguments.corpora, task).validation

    for task in LABELS:
        rows, model = rows_of(task), Classifier.from_pretrained(pretrained_path(task))
        show(f"{task} model", model.predict_proba(rows["text"]).argmax(axis=1), rows)
    rows = rows_of("drug_mention")
    show("Finder on drug_mention", np.array([*map(bool, DrugFinder().find(rows["text"]))]), rows)
    intake = read_labelled(arguments.corpora / "intake").splits
    rows = intake["test" if arguments.test else "validation"]
    print(f"Intake tweets found: {is_scanned(rows).mean():.2%}")
    if arguments.test:
        options = ReadOptions(label_column="mentions_drug")
        rows = read_labelled(arguments.corpora / "timeline.jsonl", options).splits["all"]
        show("Scan on timelines", is_scanned(rows), rows)


if __name__ == "__main__":
    main()
