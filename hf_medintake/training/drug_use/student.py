"""Training the per-drug model, on labels or on a teacher's view."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import Trainer

from ...model import DrugUseTokenizer, MedIntakeForDrugUse
from ...model.modeling_drug_use import Readings
from ...model.words_medintake import pad_ids
from ..recipe import Recipe, fit
from ..student import StateProbe, best_scale
from .batches import Batches, only_batch
from .examples import Example
from .loss import drug_use_loss, stack_targets
from .variation import with_names_shown

# Through `pipeline`, only the name that the user gives is hidden.
_SHARE_WITH_NAMES_SHOWN = 0.08
# A post counts as this many words more, or a batch of tweets would outweigh one of forum posts.
_USUAL_WORDS, _WORDS_FOR_A_POST = 96, 30


class _Student(nn.Module):
    def __init__(self, model: MedIntakeForDrugUse, *, usual_drugs: float) -> None:
        super().__init__()
        self.model, self.config, self.usual_drugs = model, model.config, usual_drugs
        self.probe = StateProbe(model.config.hidden_size)

    def forward(
        self,
        input_ids: Tensor,
        readings: Sequence[Tensor],
        labels: Sequence[Tensor],
        has_state: Tensor,
        states: Tensor,
    ) -> dict[str, Tensor]:
        logits, own_states = self.model.judge(input_ids, readings=Readings(*readings))
        loss = drug_use_loss(logits, labels) / self.usual_drugs
        share = len(states) / (self.usual_drugs * _USUAL_WORDS)
        return {"loss": loss + share * self.probe(own_states[has_state], states)}


def teach(
    model: MedIntakeForDrugUse,
    tokenizer: DrugUseTokenizer,
    *,
    examples: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    checkpoints: Path,
) -> Trainer:
    """Train `model` in place. A batch has as many words as `batch_size` posts of usual length."""
    usual_drugs = recipe.batch_size or 1
    return fit(
        _Student(model, usual_drugs=usual_drugs),
        None,
        train=_batches(tokenizer, examples, usual_drugs, _SHARE_WITH_NAMES_SHOWN),
        validation=_batches(tokenizer, validation, usual_drugs, 0),
        recipe=replace(recipe, batch_size=None),
        checkpoints=checkpoints,
        data_collator=only_batch,
    )


@torch.no_grad()
def calibrate(
    model: MedIntakeForDrugUse, tokenizer: DrugUseTokenizer, validation: Sequence[Example]
) -> None:
    """Temperature scaling of the status, the label and the reaction, folded into the last layer."""
    model.eval()
    batches, scored = _batches(tokenizer, validation, 32, 0), []
    for batch in map(batches.__getitem__, range(len(batches))):
        input_ids, *readings = (
            x.to(model.device) for x in (batch["input_ids"], *batch["readings"])
        )
        scored.append((model.judge(input_ids, readings=Readings(*readings))[0], batch["labels"]))
    scales = []
    for head in range(3):
        logits, targets = (
            torch.cat([pair[side][head].cpu() for pair in scored]) for side in (0, 1)
        )
        scales += [best_scale(logits, targets)] * logits.shape[1]
    layer = model.heads.answers
    layer.weight.mul_(layer.weight.new_tensor(scales)[:, None])
    layer.bias.mul_(layer.bias.new_tensor(scales))


def _batches(
    tokenizer: DrugUseTokenizer, examples: Sequence[Example], usual_drugs: int, shown_share: float
) -> Batches:
    examples = [example for example in examples if example.drugs]

    def varied(example: Example) -> Example:
        # Trainer seeds, saves and restores the `random` module.
        if random.random() >= shown_share:
            return example
        return with_names_shown(tokenizer, example, random.choice(example.drugs))

    def collate(chosen: list[int]) -> dict:
        batch = [varied(examples[index]) for index in chosen]
        readings = [(post, drug) for post, example in enumerate(batch) for drug in example.drugs]
        drugs = [example.post.drugs for example in batch]
        has_state = np.repeat([x.states is not None for x in batch], list(map(len, drugs)))
        return {
            "input_ids": pad_ids([example.post.ids.tolist() for example in batch]),
            "readings": [*torch.tensor(readings).T, torch.from_numpy(np.concatenate(drugs))],
            "labels": stack_targets(batch),
            "has_state": torch.from_numpy(has_state),
            "states": StateProbe.stack([example.states for example in batch]),
        }

    sizes = [len(example.post.spans) + _WORDS_FOR_A_POST for example in examples]
    return Batches(sizes, collate, budget=usual_drugs * _USUAL_WORDS)
