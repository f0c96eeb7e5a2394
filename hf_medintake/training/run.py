"""A training run, from labelled rows to a finished model folder."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset
from transformers import Trainer, set_seed

from ..data import Labelled
from ..data.corpus.seen import save_seen
from ..errors import MedIntakeError
from ..metric.scores import positive_ids
from ..model import MedIntakeTokenizer
from .card import write_card
from .recipe import Recipe, as_dataset, fit
from .splits import (
    Split,
    choose_split,
    contents_of,
    fingerprints_of,
    folds,
    hold_out,
    training_rows,
)
from .start import Model, Start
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


def train(run: Run, *, fold_count: int | None = None, refit: bool = False) -> dict[str, Any]:
    """Train a model, after cross-validating the recipe if `fold_count` is given.

    `refit` then trains afresh on the validation rows too, for as many epochs as proved best.
    """
    split = run.split
    stage = run.stage("training", split, run.start.identity, run.recipe)
    results: dict[str, Any] = {}
    if fold_count is not None:
        results["cross_validation"] = _cross_validate(run, fold_count, stage)
    model, trainer = _fit(run, split, stage)
    if refit:
        state = trainer.state
        epochs = state.epoch * state.best_global_step / state.global_step
        results |= {"validation": scores_of(trainer), "refit_epochs": epochs}
        split = Split(training_rows(run.data), split.validation)
        again = replace(run, recipe=replace(run.recipe, epochs=epochs, patience=None))
        model, trainer = _fit(again, split, stage / "refit")
    return run.finish(model, trainer, split, discard=[stage], **results)


def _fit(run: Run, split: Split, checkpoints: Path) -> tuple[Model, Trainer]:
    set_seed(run.recipe.seed)
    model, tokenizer = run.start.build(split.train["text"].to_pylist(), run.data.labels)
    return model, fit(
        model,
        tokenizer,
        train=encode(tokenizer, split.train),
        validation=encode(tokenizer, split.validation),
        recipe=run.recipe,
        checkpoints=checkpoints,
        positives=run.positives,
    )


def _cross_validate(run: Run, count: int, stage: Path) -> dict[str, Any]:
    """Each fold stops early on a part of its own training rows, so its held-out score is fair."""
    seen, seed = run.start.seen, run.recipe.seed
    scores = []
    for index, fold in enumerate(folds(training_rows(run.data), count, seen=seen, seed=seed)):
        folder = stage / f"fold-{index + 1}-of-{count}"
        if not (folder / "done").exists():
            _, trainer = _fit(run, hold_out(fold.train, seen=seen, seed=seed), folder)
            held_out = encode(trainer.processing_class, fold.validation)
            fold_scores = scores_of(trainer, held_out) | {"posts": len(held_out)}
            write_folder(folder / "done", partial(_save_scores, fold_scores))
        scores.append(json.loads((folder / "done" / "scores.json").read_bytes()))
    f1 = [fold_scores["f1"] for fold_scores in scores]
    return {"f1_mean": statistics.mean(f1), "f1_deviation": statistics.stdev(f1), "folds": scores}


def _save_scores(scores: dict[str, float], folder: Path) -> None:
    (folder / "scores.json").write_text(json.dumps(scores))
