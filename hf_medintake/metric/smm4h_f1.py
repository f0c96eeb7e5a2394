"""The shared task's score as an `evaluate` module."""

from collections.abc import Sequence

import datasets
import evaluate

from .scores import LABELS, score

_DESCRIPTION = "Precision, recall and F1, micro-averaged over intake and possible intake."
_INPUTS = """
Args:
    predictions, references: Class ids: 0 intake, 1 possible intake, 2 non-intake.
    labels: Class names in id order, for another task.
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
        labels: Sequence[str] = LABELS,
        positives: Sequence[str] | None = None,
    ) -> dict[str, float]:
        return score(predictions, references, labels, positives)
