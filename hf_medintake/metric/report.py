"""Everything that `medintake evaluate` says about a set of predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from .scores import confusion_matrix, micro_average, positive_ids
from .uncertainty import calibration_error, f1_interval


def evaluation_report(
    gold: pa.Table,
    predictions: np.ndarray,
    *,
    labels: Sequence[str],
    positives: Sequence[str] | None = None,
    probabilities: np.ndarray | None = None,
    is_seen: np.ndarray,
    groups: Sequence[str] = (),
    most_errors: int = 0,
) -> dict[str, Any]:
    """Plain data, ready for JSON. `gold` has `text`, `label` and the columns named in `groups`."""
    references = gold["label"].to_numpy()
    classes = positive_ids(labels, positives)

    def scores(confusion: np.ndarray, classes: list[int], posts: int) -> dict[str, float]:
        averages = micro_average(confusion, classes)
        return {name: float(value) for name, value in averages.items()} | {"posts": int(posts)}

    def scores_of(rows: np.ndarray | list[int]) -> dict[str, float]:
        confusion = confusion_matrix(predictions[rows], references[rows], labels)
        return scores(confusion, classes, confusion.sum())

    confusion = confusion_matrix(predictions, references, labels)
    report: dict[str, Any] = scores(confusion, classes, len(gold)) | {
        "f1_interval": f1_interval(confusion, classes),
        "positive_labels": [labels[index] for index in classes],
        "without_training_texts": scores_of(~is_seen),
        "by_class": {
            label: scores(confusion, [index], confusion[index].sum())
            for index, label in enumerate(labels)
        },
        "confusion": confusion.tolist(),
        "by_column": {
            column: {value: scores_of(rows) for value, rows in _rows_by_value(gold[column])}
            for column in groups
        },
    }
    if probabilities is not None:
        confidence = probabilities.max(axis=1)
        wrong = np.flatnonzero(predictions != references)
        report["calibration_error"] = calibration_error(probabilities, references)
        report["confident_errors"] = [
            {
                "true": labels[references[row]],
                "predicted": labels[predictions[row]],
                "score": float(confidence[row]),
                "text": gold["text"][row].as_py(),
            }
            for row in wrong[np.argsort(-confidence[wrong], kind="stable")][:most_errors].tolist()
        ]
    return report


def _rows_by_value(column: pa.ChunkedArray) -> list[tuple[str, list[int]]]:
    """The commonest value first."""
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(column.to_pylist()):
        rows.setdefault("(none)" if value in (None, "") else str(value), []).append(row)
    return sorted(rows.items(), key=lambda item: -len(item[1]))
