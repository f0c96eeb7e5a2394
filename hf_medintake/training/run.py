"""A training run, from labelled rows to a finished model folder."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from datasets import Dataset
from torch import Tensor
from transformers import Trainer, set_seed

from ..data import Labelled
from ..data.corpus.seen import save_seen
from ..errors import MedIntakeError
from ..metric.scores import positive_ids
from ..model import MedIntakeTokenizer
from .absent_classes import absent_classes, soft_label_loss, with_soft_labels
from .card import write_card
from .dependencies import code_identity
from .head import fit_head
from .recipe import Recipe, as_dataset, fit
from .selection import Selection, copy_of_weights, require_better_than_guessing, select
from .splits import (
    Split,
    choose_split,
    contents_of,
    fingerprints_of,
    folds,
    hold_out,
    training_rows,
)
from .start import FromCheckpoint, Model, Start
from .workspace import Workspace, write_folder


@dataclass(frozen=True)
class Run:
    """What `train` and `distill` have in common. F1 is averaged over the labels in `positives`."""

    data: Labelled
    start: Start
    recipe: Recipe
    workspace: Workspace
    positives: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if len(self.data.labels) < 2:
            raise MedIntakeError(f"every post has the label {self.data.labels[0]!r}")
        positive_ids(self.data.labels, self.positives)

    @property
    def split(self) -> Split:
        return choose_split(self.data, seen=self.start.seen, seed=self.recipe.seed)

    def stage(self, name: str, split: Split, *inputs: object) -> Path:
        rows = contents_of(split)
        return self.workspace.stage(name, *rows, self.data.labels, self.positives, *inputs)

    def finish(
        self,
        model: Model,
        trainer: Trainer,
        split: Split,
        *,
        discard: Sequence[Path],
        validation: dict[str, float] | None = None,
        **results: Any,
    ) -> dict[str, Any]:
        """Save the trained model with its results and card, and return the results.

        `validation` gives the scores to report, if not this model's own.
        """
        labels = self.data.labels
        results = {
            "started_from": self.start.description,
            "start_is_on_record": self.start.is_on_record,
            "labels": list(labels),
            "positive_labels": [labels[i] for i in positive_ids(labels, self.positives)],
            "training_posts": len(split.train),
            "validation_posts": len(split.validation),
            "validation": validation or scores_of(trainer),
            "recipe": asdict(self.recipe),
            "processes": trainer.args.world_size,
            **results,
        }

        def save(folder: Path) -> None:
            model.config.positive_labels = results["positive_labels"]
            trainer.processing_class.save_pretrained(folder)
            model.save_pretrained(folder)
            save_seen(folder, np.union1d(self.start.seen, fingerprints_of(split.train)))
            (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n")
            write_card(folder, results)

        self.workspace.finish(save, discard=discard)
        return results


def encode(tokenizer: MedIntakeTokenizer, rows: pa.Table) -> Dataset:
    return as_dataset(rows, lambda texts: tokenizer(texts)["input_ids"])


def scores_of(trainer: Trainer, rows: Dataset | None = None) -> dict[str, float]:
    metrics = trainer.predict(trainer.eval_dataset if rows is None else rows).metrics or {}
    scores = {name.removeprefix("test_"): value for name, value in metrics.items()}
    return {k: v for k, v in scores.items() if k.startswith(("precision", "recall", "f1"))}


class _Fitted(NamedTuple):
    model: Model
    trainer: Trainer
    start_weights: dict[str, Tensor] | None  # Before fine-tuning; none for a model from scratch


def train(run: Run, *, fold_count: int | None = None, refit: bool = False) -> dict[str, Any]:
    """Train a model, after cross-validating the recipe if `fold_count` is given.

    If fine-tuning does harm, the model from before it is saved; none is if it cannot beat a guess.
    `refit` then trains afresh on the validation rows too, for as many epochs as proved best.
    """
    split, labels = run.split, run.data.labels
    absent = [labels[index] for index in absent_classes(split.train, labels)]
    if len(present := [label for label in labels if label not in absent]) < 2:
        raise MedIntakeError(f"every post to train on has the label {present[0]!r}")
    stage = run.stage("training", split, run.start.identity, run.recipe, code_identity(__name__))
    results: dict[str, Any] = {"absent_labels": absent, "new_head": _needs_new_head(run)}
    if fold_count is not None:
        results["cross_validation"] = _cross_validate(run, fold_count, stage)
    (model, trainer, _), selection = _fit_and_select(run, split, stage)
    require_better_than_guessing(selection, len(split.validation))
    results |= selection.as_json()
    if refit:
        results |= {"validation": scores_of(trainer), "refit": True}
        split = Split(training_rows(run.data), split.validation)
        if selection.keeps_start:
            model, _ = _build(run, split.train)
        else:
            state = trainer.state
            epochs = results["refit_epochs"] = (
                state.epoch * state.best_global_step / state.global_step
            )
            again = replace(run, recipe=replace(run.recipe, epochs=epochs, patience=None))
            model, trainer, _ = _fit(again, split, stage / "refit")
    return run.finish(model, trainer, split, discard=[stage], **results)


def _needs_new_head(run: Run) -> bool:
    return run.start.labels is not None and tuple(run.start.labels) != run.data.labels


def _build(run: Run, rows: pa.Table) -> tuple[Model, MedIntakeTokenizer]:
    set_seed(run.recipe.seed)
    texts = rows["text"].to_pylist()
    model, tokenizer = run.start.build(texts, run.data.labels)
    if isinstance(run.start, FromCheckpoint) and _needs_new_head(run):
        old = run.start.checkpoint.weights["classifier.weight"]
        fit_head(model, tokenizer(texts)["input_ids"], rows["label"].to_pylist(), old_weights=old)
    return model, tokenizer


def _fit(run: Run, split: Split, checkpoints: Path) -> _Fitted:
    model, tokenizer = _build(run, split.train)
    posts, loss = encode(tokenizer, split.train), None
    absent = absent_classes(split.train, run.data.labels)
    if absent and run.start.labels == run.data.labels:
        posts, loss = with_soft_labels(posts, model, absent), soft_label_loss
    start_weights = None if run.start.labels is None else copy_of_weights(model)
    trainer = fit(
        model,
        tokenizer,
        train=posts,
        validation=encode(tokenizer, split.validation),
        recipe=run.recipe,
        checkpoints=checkpoints,
        positives=run.positives,
        compute_loss_func=loss,
    )
    return _Fitted(model, trainer, start_weights)


def _fit_and_select(run: Run, split: Split, checkpoints: Path) -> tuple[_Fitted, Selection]:
    fitted = _fit(run, split, checkpoints)
    return fitted, select(fitted.trainer, fitted.model, fitted.start_weights, run.positives)


def _cross_validate(run: Run, count: int, stage: Path) -> dict[str, Any]:
    """Each fold stops early on a part of its own training rows, so its held-out score is fair."""
    seen, seed = run.start.seen, run.recipe.seed
    scores = []
    for index, fold in enumerate(folds(training_rows(run.data), count, seen=seen, seed=seed)):
        folder = stage / f"fold-{index + 1}-of-{count}"
        if not (folder / "done").exists():
            split = hold_out(fold.train, seen=seen, seed=seed)
            trainer = _fit_and_select(run, split, folder)[0].trainer
            held_out = encode(trainer.processing_class, fold.validation)
            fold_scores = scores_of(trainer, held_out) | {"posts": len(held_out)}
            write_folder(folder / "done", partial(_save_scores, fold_scores))
        scores.append(json.loads((folder / "done" / "scores.json").read_bytes()))
    f1 = [fold_scores["f1"] for fold_scores in scores]
    return {"f1_mean": statistics.mean(f1), "f1_deviation": statistics.stdev(f1), "folds": scores}


def _save_scores(scores: dict[str, float], folder: Path) -> None:
    (folder / "scores.json").write_text(json.dumps(scores))
