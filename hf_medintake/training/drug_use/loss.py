"""The targets of a batch of per-drug examples, and their loss."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...model.heads_drug_use import DrugUseLogits
from .examples import Example

# A word's tags are mostly easy, so they are summed over a post and not averaged.
_WEIGHTS = {"status": 1.0, "label": 0.5, "reaction": 0.5, "tags": 0.25}


def stack_targets(examples: Sequence[Example]) -> list[Tensor]:
    """Of each example's `drugs`, shaped like `DrugUseLogits`."""
    chosen = [[torch.from_numpy(part[x.drugs]) for part in x.targets] for x in examples]
    *answers, tags = zip(*chosen, strict=True)
    by_drug = [words for of_post in tags for words in of_post]
    return [*map(torch.cat, answers), pad_sequence(by_drug).float()]


def drug_use_loss(logits: DrugUseLogits, targets: Sequence[Tensor]) -> Tensor:
    """Cross-entropy, summed over drugs. A target of zeros adds nothing."""
    parts = zip(_WEIGHTS.values(), logits, targets, strict=True)
    losses = [-w * (part.float().log_softmax(dim=-1) * target).sum() for w, part, target in parts]
    return torch.stack(losses).sum()
