"""Training any network with the project's one Trainer recipe."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PrinterCallback, Trainer

from ..model.words_medintake import pad_ids
from ..training.recipe import PAPER, Encode, Recipe, arguments, as_dataset, fit, predict_by_length
from .settings import RECIPE_SETTINGS
from .trial import Predictor, Trial

# Every network starts from this. At the paper's rate and patience, runs are several times as long.
RECIPE = replace(PAPER, learning_rate=1e-3, patience=9)
# bfloat16 speeds up wide convolutions, where the processor has it; it does nothing for an LSTM.
CNN_RECIPE = replace(RECIPE, half_precision=True)
MOST_IDS = 1_014  # Of a post. This is the input length of Zhang et al., for whole documents.


class Network(nn.Module):
    """What Trainer needs of a network. A subclass gives `logits`, for ids padded with zeros."""

    def __init__(self, trial: Trial) -> None:
        super().__init__()
        self.config = PreTrainedConfig(id2label=dict(enumerate(trial.labels)))

    def logits(self, ids: Tensor) -> Tensor:
        raise NotImplementedError

    def penalty(self) -> Tensor | float:
        return 0.0

    def forward(self, input_ids: Tensor, labels: Tensor | None = None) -> dict[str, Tensor]:
        logits = self.logits(input_ids).float()
        if labels is None:
            return {"logits": logits}
        loss = nn.functional.cross_entropy(logits, labels) + self.penalty()
        return {"loss": loss, "logits": logits}


def train_network(
    trial: Trial, model: nn.Module, encode: Encode, recipe: Recipe, *, tokenizer: Any = None
) -> Predictor:
    """Batches are padded by `tokenizer`, or with zeros if there is none."""
    settings = vars(trial.settings)
    chosen = {name: settings[name] for name in RECIPE_SETTINGS if settings[name] is not None}
    with TemporaryDirectory(dir=trial.scratch) as checkpoints:
        trained = fit(
            model,
            tokenizer,
            train=as_dataset(trial.split.train, encode),
            validation=as_dataset(trial.split.validation, encode),
            recipe=replace(recipe, seed=trial.seed, **chosen),
            checkpoints=Path(checkpoints),
            positives=trial.positives,
            data_collator=None if tokenizer is not None else _collate,
        )
    # The Trainer that trained would shuffle the posts as it groups them by length.
    args = arguments(
        trial.scratch, per_device_eval_batch_size=128, bf16=trained.args.bf16, seed=trial.seed
    )
    reader = Trainer(model, args, data_collator=trained.data_collator)
    reader.remove_callback(PrinterCallback)

    def predict(texts: list[str]) -> np.ndarray:
        logits = predict_by_length(reader, encode(texts))[0]
        return torch.from_numpy(logits).softmax(dim=1).numpy()

    return predict


def _collate(rows: list[dict[str, Any]]) -> dict[str, Tensor]:
    # A post with no words is one step of padding.
    batch = {"input_ids": pad_ids([row["input_ids"][:MOST_IDS] or [0] for row in rows])}
    if "labels" in rows[0]:
        batch["labels"] = torch.tensor([row["labels"] for row in rows])
    return batch
