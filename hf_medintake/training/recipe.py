"""The one Trainer recipe: early stopping on the task's F1, a seed, and resuming."""

import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from datasets import Dataset
from transformers import (
    EarlyStoppingCallback,
    EvalPrediction,
    PrinterCallback,
    ProgressCallback,
    Trainer,
    TrainingArguments,
)

from ..metric.scores import score
from .averaging import WeightAveraging

# On a small table, patience would otherwise run out before the model has moved.
_FEWEST_STEPS_APART = 10


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`patience` counts evaluations without a better F1; with `None` the last weights are kept.

    With no `batch_size`, each of the data's items is a batch, and only the loss is evaluated.
    """

    epochs: float
    batch_size: int | None
    learning_rate: float
    weight_decay: float = 0.0
    l2_penalty: float = 0.0
    schedule: str = "linear"
    warmup: float = 0.06
    evaluations_per_epoch: int = 1
    patience: int | None = None
    averaged_steps: int | None = None
    half_precision: bool = False
    seed: int = 0


PAPER = Recipe(
    epochs=100,
    batch_size=100,
    learning_rate=3e-4,
    l2_penalty=5e-7,
    schedule="constant",
    warmup=0,
    evaluations_per_epoch=3,
    patience=40,
    averaged_steps=100,
)
FINE_TUNE = Recipe(
    epochs=10, batch_size=32, learning_rate=5e-4, evaluations_per_epoch=2, patience=6
)


Encode = Callable[[list[str]], list[list[int]]]


def as_dataset(rows: pa.Table, encode: Encode) -> Dataset:
    ids = encode(rows["text"].to_pylist())
    return Dataset.from_dict({"input_ids": ids, "labels": rows["label"].to_pylist()})


def labels_of(model: Any) -> list[str]:
    return [model.config.id2label[index] for index in range(model.config.num_labels)]


def has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def arguments(folder: Path, **settings: Any) -> TrainingArguments:
    """Settings that every Trainer here shares. Nothing is reported to an outside service."""
    return TrainingArguments(
        str(folder),
        report_to=[],
        use_cpu=not torch.cuda.is_available(),
        disable_tqdm=not sys.stderr.isatty(),
        **settings,
    )


class _Progress(ProgressCallback):
    """The progress bar, with the latest F1 beside it in place of pages of logs."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if self.training_bar is not None and "eval_f1" in logs:
            self.training_bar.set_postfix(validation_f1=f"{logs['eval_f1']:.3f}")


class _EarlyStopping(EarlyStoppingCallback):
    """Patience starts once F1 is above zero: with a rare class, that can take some epochs."""

    def check_metric_value(self, args: Any, state: Any, control: Any, metric_value: float) -> None:
        if state.best_metric:
            super().check_metric_value(args, state, control, metric_value)


def fit(
    model: torch.nn.Module,
    tokenizer: Any,
    *,
    train: Any,
    validation: Any,
    recipe: Recipe,
    checkpoints: Path,
    positives: Sequence[str] | None = None,
    **trainer_options: Any,
) -> Trainer:
    """Train on tokenised rows, from the last whole checkpoint in `checkpoints` if there is one."""

    def compute_metrics(output: EvalPrediction) -> dict[str, float]:
        logits = output.predictions
        predictions = (logits[0] if isinstance(logits, tuple) else logits).argmax(axis=-1)
        return score(predictions, output.label_ids, labels_of(model), positives)

    stops_early = recipe.patience is not None
    args = arguments(
        checkpoints,
        num_train_epochs=recipe.epochs,
        per_device_train_batch_size=recipe.batch_size or 1,
        per_device_eval_batch_size=4 * recipe.batch_size if recipe.batch_size else 1,
        prediction_loss_only=not recipe.batch_size,
        learning_rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        lr_scheduler_type=recipe.schedule,
        warmup_steps=recipe.warmup,
        bf16=recipe.half_precision and has_fast_bfloat16(),
        seed=recipe.seed,
        train_sampling_strategy="group_by_length" if recipe.batch_size else "random",
        eval_strategy="steps",
        save_total_limit=2,
        load_best_model_at_end=stops_early,
        metric_for_best_model="f1" if stops_early else None,
        restore_callback_states_from_checkpoint=True,
        label_names=["labels"],
        remove_unused_columns=False,
        ddp_find_unused_parameters=False,
    )
    steps_per_epoch = math.ceil(len(train) / (args.train_batch_size * args.world_size))
    steps_apart = math.ceil(steps_per_epoch / recipe.evaluations_per_epoch)
    args.eval_steps = args.save_steps = max(steps_apart, _FEWEST_STEPS_APART)
    if recipe.l2_penalty:  # Adam's weight decay is an L2 penalty; that of AdamW is not.
        settings = {"lr": recipe.learning_rate, "weight_decay": recipe.l2_penalty, "fused": True}
        trainer_options["optimizer_cls_and_kwargs"] = (torch.optim.Adam, settings)

    trainer = Trainer(
        model,
        args,
        train_dataset=train,
        eval_dataset=validation,
        processing_class=tokenizer,
        compute_metrics=compute_metrics,
        **trainer_options,
    )
    if stops_early:
        trainer.add_callback(_EarlyStopping(recipe.patience))
    if recipe.averaged_steps:
        trainer.add_callback(WeightAveraging(recipe.averaged_steps))
    trainer.remove_callback(PrinterCallback)
    if trainer.pop_callback(ProgressCallback):
        trainer.add_callback(_Progress)
    trainer.train(resume_from_checkpoint=_last_whole_checkpoint(checkpoints))
    return trainer


def predict_by_length(trainer: Trainer, ids: Sequence[Sequence[int]]) -> list[np.ndarray]:
    """Each of the model's outputs, in the order of `ids`. Posts of a length share a batch."""
    order = np.argsort([len(post) for post in ids], kind="stable")
    outputs = trainer.predict([{"input_ids": ids[i]} for i in order]).predictions
    restore = order.argsort()
    return [output[restore] for output in (outputs if isinstance(outputs, tuple) else [outputs])]


def _last_whole_checkpoint(checkpoints: Path) -> str | None:
    """Trainer writes its state last, so a checkpoint cut short has none, or half of one."""
    steps = {}
    for state in checkpoints.glob("checkpoint-*/trainer_state.json"):
        try:
            steps[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except json.JSONDecodeError:
            continue
    return steps[max(steps)] if steps else None
