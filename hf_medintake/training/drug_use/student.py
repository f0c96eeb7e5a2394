"""Training the per-drug model, on labels or on a teacher's view."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import Trainer

from ...model import DrugUseTokenizer, MedIntakeForDrugUse
from ...model.decoding_drug_use import BEGIN
from ...model.marking_drug_use import FIRST_MARK_ID, NO_DRUG, MarkedPost
from ...model.text_medintake import UNKNOWN_WORD_ID
from ...model.words_medintake import pad_ids
from ..recipe import Recipe, fit
from ..student import StateProbe, best_scale
from .batches import Batches, drug_use_loss, only_batch, stack_targets, targets_of
from .examples import Example

# Through `pipeline`, only the name that the user gives is hidden.
_SHARE_WITH_NAMES_SHOWN = 0.12
_USUAL_WORDS = 128
# An excerpt has between these many words before the drug's first mention, and after its last.
_WORDS_BEFORE, _WORDS_AFTER = (15, 60), (40, 130)


class _Reading(NamedTuple):
    example: Example
    drug: int
    words: slice


class _Student(nn.Module):
    def __init__(self, model: MedIntakeForDrugUse, *, usual_drugs: float) -> None:
        super().__init__()
        self.model, self.config, self.usual_drugs = model, model.config, usual_drugs
        self.probe = StateProbe(model.config.hidden_size)

    def forward(
        self, input_ids: Tensor, labels: Sequence[Tensor], has_state: Tensor, states: Tensor
    ) -> dict[str, Tensor]:
        logits, own_states = self.model.judge(input_ids)
        loss = drug_use_loss(logits, labels) / self.usual_drugs
        return {"loss": loss + self.probe(own_states[has_state], states)}


def teach(
    model: MedIntakeForDrugUse,
    tokenizer: DrugUseTokenizer,
    *,
    examples: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    checkpoints: Path,
    excerpts: int = 0,
) -> Trainer:
    """Train `model` in place. A batch has as many words as `batch_size` posts of usual length.

    An epoch reads each post whole for each drug, and `excerpts` times cut short, which costs half.
    """
    usual_drugs = recipe.batch_size or 1
    words_in_a_batch = usual_drugs * _USUAL_WORDS
    return fit(
        _Student(model, usual_drugs=usual_drugs),
        None,
        train=_batches(
            tokenizer, _readings(examples, excerpts), words_in_a_batch, _SHARE_WITH_NAMES_SHOWN
        ),
        validation=_batches(tokenizer, _readings(validation, 0), words_in_a_batch, 0),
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
    batches = _batches(tokenizer, _readings(validation, 0), 32 * _USUAL_WORDS, 0)
    scored = [
        (model.judge(batch["input_ids"].to(model.device))[0], batch["labels"])
        for batch in map(batches.__getitem__, range(len(batches)))
    ]
    scales = []
    for head in range(3):
        logits, targets = (
            torch.cat([pair[side][head].cpu() for pair in scored]) for side in (0, 1)
        )
        scales += [best_scale(logits, targets)] * logits.shape[1]
    layer = model.heads.answers
    layer.weight.mul_(layer.weight.new_tensor(scales)[:, None])
    layer.bias.mul_(layer.bias.new_tensor(scales))


def _readings(examples: Sequence[Example], excerpts: int) -> list[_Reading]:
    chance, readings = random.Random(0), []
    for example in examples:
        size = len(example.post.spans)
        for drug in example.drugs:
            readings.append(_Reading(example, drug, slice(0, size)))
            is_tagged = (example.targets.tags[drug, :, :, BEGIN:].sum(axis=-1) > 0.3).any(axis=-1)
            needed = np.flatnonzero((example.post.drugs == drug) | is_tagged).tolist()
            for _ in range(excerpts):
                first = max(needed[0] - chance.randint(*_WORDS_BEFORE), 0)
                stop = min(needed[-1] + chance.randint(*_WORDS_AFTER), size)
                readings.append(_Reading(example, drug, slice(first, stop)))
    return readings


def _batches(
    tokenizer: DrugUseTokenizer, readings: Sequence[_Reading], budget: int, shown_share: float
) -> Batches:
    lengths = np.array([reading.words.stop - reading.words.start for reading in readings])

    def input_ids(example: Example, drug: int, words: slice) -> list[int]:
        # Trainer seeds, saves and restores the `random` module.
        post, is_shown = example.post, random.random() < shown_share
        ids = with_names_shown(tokenizer, post, drug) if is_shown else post.input_ids(drug)
        edges = np.append(np.flatnonzero(ids >= UNKNOWN_WORD_ID), len(ids))
        return ids[edges[words.start] : edges[words.stop]].tolist()

    def collate(chosen: list[int]) -> dict:
        batch = [readings[index] for index in chosen]
        states = [None if x.states is None else x.states[words] for x, _, words in batch]
        has_states = np.array([by_word is not None for by_word in states])
        return {
            "input_ids": pad_ids([input_ids(*reading) for reading in batch]),
            "labels": stack_targets([targets_of(*reading) for reading in batch]),
            "has_state": torch.from_numpy(has_states.repeat(lengths[chosen])),
            "states": StateProbe.stack(states),
        }

    return Batches(lengths.tolist(), collate, budget=budget)


def with_names_shown(tokenizer: DrugUseTokenizer, post: MarkedPost, drug: int) -> np.ndarray:
    """Only the drug's first spelling is hidden. A name stays one word, so that tags still fit."""
    ids = post.input_ids(drug)
    marks = np.flatnonzero(post.drugs != NO_DRUG)
    names = [post.text[start:end].lower() for start, end in post.spans[marks].tolist()]
    hidden = names[post.drugs[marks].tolist().index(drug)]
    places = np.flatnonzero(post.ids == FIRST_MARK_ID)
    pieces = np.split(ids, np.stack([places, places + 1], axis=1).ravel())
    for index, name in enumerate(names):
        if name != hidden and (shown := tokenizer.backend_tokenizer.encode(name).ids):
            later_words = np.flatnonzero(np.array(shown) >= UNKNOWN_WORD_ID)[1:]
            pieces[2 * index + 1] = np.array(shown[: min(later_words, default=None)], ids.dtype)
    return np.concatenate(pieces)
