"""Batches of per-drug examples, and their loss."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...model.heads_drug_use import DrugUseLogits
from .examples import Example, Targets

# A word's tags are mostly easy, so they are summed over a post and not averaged.
_WEIGHTS = {"status": 1.0, "label": 0.5, "reaction": 0.5, "tags": 0.25}


class Batches(torch.utils.data.Dataset):
    """Each item is a whole batch: posts of similar length, of about `budget` in all."""

    def __init__(
        self,
        lengths: Sequence[int],
        collate: Callable[[list[int]], dict],
        *,
        budget: int,
    ) -> None:
        self.collate = collate
        order = np.lexsort((np.random.default_rng(0).random(len(lengths)), np.array(lengths)))
        spent = np.asarray(lengths)[order].cumsum()
        self.groups = np.split(order, np.flatnonzero(np.diff(spent // budget)) + 1)

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, index: int) -> dict:
        return self.collate(self.groups[index].tolist())


def only_batch(batches: list[dict]) -> dict:
    return batches[0]


def targets_of(example: Example, drug: int, words: slice = slice(None)) -> Targets:
    *answers, tags = (part[drug] for part in example.targets)
    return Targets._make([*answers, tags[words]])


def stack_targets(readings: Sequence[Targets]) -> list[Tensor]:
    """Shaped like `DrugUseLogits`."""
    *answers, tags = ([*map(torch.from_numpy, part)] for part in zip(*readings, strict=True))
    return [*map(torch.stack, answers), pad_sequence(tags).float()]


def drug_use_loss(logits: DrugUseLogits, targets: Sequence[Tensor]) -> Tensor:
    """Cross-entropy, summed over drugs. A target of zeros adds nothing."""
    parts = zip(_WEIGHTS.values(), logits, targets, strict=True)
    losses = [-w * (part.float().log_softmax(dim=-1) * target).sum() for w, part, target in parts]
    return torch.stack(losses).sum()
