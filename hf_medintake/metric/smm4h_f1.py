"""The shared task's score as an `evaluate` module."""

from collections.abc import Sequence

import datasets
import evaluate

from .scores import LABELS, default_positives, score

_DESCRIPTION = "Precision, recall and F1, micro-averaged over intake and possible intake."
_INPUTS = """
Args:
    predictions, references: Class ids: 0 intake, 1 possible intake, 2 non-intake.
    labels: Class names in id order, for another task. Needed if every id is 0 or 1.
    positives: The names to average over. By default, all but the negative class.

Returns:
    `precision`, `recall` and `f1`, and the same for each class, such as `f1_intake`.
"""


class Smm4hF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        # Floats, because an integer feature would silently round probabilities down to class 0.
        ids = datasets.Value("float64")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation="Sarker et al. (2018), doi:10.1093/jamia/ocy114",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": ids, "references": ids}),
        )

    def _compute(
        self,
        predictions: Sequence[int],
        references: Sequence[int],
        labels: Sequence[str] | None = None,
        positives: Sequence[str] | None = None,
    ) -> dict[str, float]:
        if labels is None and {*predictions, *references} <= {0, 1}:
            raise ValueError(
                "every id is 0 or 1, as in a task with two classes, but by default both would "
                'count as positive; name the classes, as in labels=["no", "yes"] or '
                f"labels={list(LABELS)}"
            )
        if labels and not positives and len(default_positives(labels)) == len(labels) == 2:
            raise ValueError(
                f"F1 over both of {list(labels)} would be accuracy; name the one that matters, "
                f"as in positives={[labels[1]]}"
            )
        return score(predictions, references, labels or LABELS, positives)
