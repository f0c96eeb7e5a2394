"""Choosing between a trained model, the one it started from, and none."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor
from transformers import Trainer

from ..errors import MedIntakeError
from ..metric.scores import confusion_matrix, micro_average, positive_ids
from ..metric.uncertainty import small_sample_f1_interval
from .recipe import labels_of


class Score(NamedTuple):
    """On the validation posts."""

    f1: float
    f1_interval: tuple[float, float]


class Selection(NamedTuple):
    guessing: Score
    start: Score | None
    trained: Score

    @property
    def keeps_start(self) -> bool:
        return self.start is not None and self.start.f1 > self.trained.f1

    def as_json(self) -> dict[str, Any]:
        scores = {name: score._asdict() for name, score in self._asdict().items() if score}
        return {"candidates": scores, "kept": "start" if self.keeps_start else "trained"}


def copy_of_weights(model: Any) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in model.state_dict().items()}


def select(
    trainer: Trainer, model: Any, start: dict[str, Tensor] | None, positives: Sequence[str] | None
) -> Selection:
    """Leave the better weights in `model`: its own, or those it had at the `start`."""
    labels = labels_of(model)
    classes = positive_ids(labels, positives)

    def score(predictions: np.ndarray, references: np.ndarray) -> Score:
        confusion = confusion_matrix(predictions, references, labels)
        f1 = float(micro_average(confusion, classes)["f1"])
        return Score(f1, small_sample_f1_interval(confusion, classes))

    def score_of(weights: dict[str, Tensor]) -> Score:
        model.load_state_dict(weights)
        output = trainer.predict(trainer.eval_dataset)
        return score(output.predictions.argmax(axis=1), output.label_ids)

    references = trainer.predict(trainer.eval_dataset).label_ids
    guessing = max(score(np.full_like(references, guess), references) for guess in classes)
    trained = copy_of_weights(model)
    selection = Selection(guessing, score_of(start) if start else None, score_of(trained))
    if selection.keeps_start:
        model.load_state_dict(start)
    return selection


def require_better_than_guessing(selection: Selection, posts: int) -> None:
    best = max(filter(None, (selection.start, selection.trained)))
    if best.f1 <= selection.guessing.f1 and best.f1 < 1:
        low, high = best.f1_interval
        raise MedIntakeError(
            f"no model was saved: its F1 on {posts:,} validation posts is {best.f1:.3f} (95% "
            f"interval {low:.3f} to {high:.3f}), and giving them all one label scores "
            f"{selection.guessing.f1:.3f}; check the labels, label more posts, or name the "
            "rarer class with `positive=`"
        )
