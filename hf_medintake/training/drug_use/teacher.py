"""Training the per-drug teacher."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, set_seed

from ...model.decoding_drug_use import STATUSES
from ...teachers.drug_use_model import DrugUseTeacherModel, teacher_inputs, tokenize_marked
from ..adapters import Base, save_adapter, with_adapter
from ..recipe import Recipe, fit
from ..workspace import write_folder
from .batches import Batches, only_batch
from .examples import Example
from .loss import drug_use_loss, stack_targets

_TOKENS_IN_A_BATCH = 1_000
_USUAL_DRUGS_IN_A_BATCH = 16
_READER_RATE_FACTOR = 3  # It starts from nothing, unlike the encoder.


class _WithLoss(DrugUseTeacherModel):
    def forward(self, labels: Sequence[Tensor], **inputs: Tensor) -> Any:  # type: ignore[override]
        return {"loss": drug_use_loss(super().forward(**inputs), labels) / _USUAL_DRUGS_IN_A_BATCH}


def train_teacher(
    base: Base,
    folder: Path,
    *,
    train: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
) -> None:
    set_seed(recipe.seed)
    tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
    # It sees most posts once, so there is nothing for dropout to prevent.
    encoder = base.load(AutoModel, add_pooling_layer=False, hidden_dropout_prob=0.0)
    model = with_adapter(_WithLoss(encoder), base, head="reader")
    trained = [(name, p) for name, p in model.named_parameters() if p.requires_grad]
    groups = [
        {"params": [p for name, p in trained if ("lora_" in name) == is_adapter], "lr": rate}
        for is_adapter, rate in (
            (True, recipe.learning_rate),
            (False, recipe.learning_rate * _READER_RATE_FACTOR),
        )
    ]
    fit(
        model,
        None,
        train=_batches(tokenizer, train),
        validation=_batches(tokenizer, validation),
        recipe=recipe,
        checkpoints=folder.with_name(f"{folder.name}-checkpoints"),
        data_collator=only_batch,
        optimizers=(torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True), None),
    )
    write_folder(folder, partial(save_adapter, model, base, STATUSES))


def _batches(tokenizer: Any, examples: Sequence[Example]) -> Batches:
    posts = [tokenize_marked(tokenizer, example.post) for example in examples]

    def collate(chosen: list[int]) -> dict:
        drugs = [examples[index].drugs for index in chosen]
        inputs = teacher_inputs([posts[index] for index in chosen], drugs, tokenizer.pad_token_id)
        return inputs | {"labels": stack_targets([examples[index] for index in chosen])}

    sizes = [sum(map(len, post.pieces)) for post in posts]
    return Batches(sizes, collate, budget=_TOKENS_IN_A_BATCH)
