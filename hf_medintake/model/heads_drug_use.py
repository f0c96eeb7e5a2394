"""From a post's word states to what it says about the marked drug."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .decoding_drug_use import LABEL_COUNT, SPAN_KINDS, STATUSES, TAG_COUNT
from .relations_drug_use import ROW_OF_RELATION


class DrugUseLogits(NamedTuple):
    """A reading is of one drug in one post."""

    status: Tensor  # (readings, statuses)
    label: Tensor  # (readings, SMM4H labels)
    reaction: Tensor  # (readings, 2): none, some
    tags: Tensor  # (steps, readings, span kinds, tags)


class RelationEmbedding(nn.Module):
    """`r`: a vector for a word's relation to the mention before it, plus one for that after.

    Shapes: before and after (...) -> (..., size).
    """

    def __init__(self, *, size: int):
        super().__init__()
        self.before = nn.Embedding(int(ROW_OF_RELATION[-1]) + 1, size)
        self.after = nn.Embedding(int(ROW_OF_RELATION[-1]) + 1, size)

    def forward(self, before: Tensor, after: Tensor) -> Tensor:
        rows = torch.as_tensor(ROW_OF_RELATION, device=before.device)
        return self.before(rows[before]) + self.after(rows[after])


class DrugUseHeads(nn.Module):
    """Equation 7's attention, keyed on the drug: `u = tanh(W_a h + U m + r + b_a)`.

    `m` is the mean state at the drug's marks. `u · D` weighs the words, whose sum joins `m` to give
    the post's answers; `u` also gives each word's tags.

    Shapes: (steps, readings, hidden_size), is_own and mask (steps, readings), and `r`
    (steps, readings, attention_size) -> `DrugUseLogits`.
    """

    def __init__(self, *, hidden_size: int, attention_size: int, dropout: float):
        super().__init__()
        self.perceptron = nn.Linear(hidden_size, attention_size)
        self.key = nn.Linear(hidden_size, attention_size, bias=False)
        self.domain = nn.Linear(attention_size, 1, bias=False)
        self.tags = nn.Linear(attention_size, len(SPAN_KINDS) * TAG_COUNT)
        self.dropout = nn.Dropout(dropout)
        self.summary = nn.Linear(2 * hidden_size, hidden_size // 2)
        self.answers = nn.Linear(hidden_size // 2, len(STATUSES) + LABEL_COUNT + 2)

    def forward(
        self, states: Tensor, is_own: Tensor, mask: Tensor, relations: Tensor | float = 0.0
    ) -> DrugUseLogits:
        shares = (is_own & mask).to(states.dtype)
        drug = _weighted_sum(states, shares / shares.sum(dim=0).clamp(min=1))
        keyed = (self.perceptron(states) + self.key(drug) + relations).tanh()
        scores = self.domain(keyed)[..., 0]
        weights = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=0)
        joined = self.dropout(torch.cat([drug, _weighted_sum(states, weights)], dim=-1))
        answers = self.answers(self.summary(joined).relu())
        status, label, reaction = answers.split([len(STATUSES), LABEL_COUNT, 2], dim=-1)
        tags = torch.stack(self.tags(keyed).split(TAG_COUNT, dim=-1), dim=-2)
        return DrugUseLogits(status, label, reaction, tags)


def _weighted_sum(states: Tensor, weights: Tensor) -> Tensor:
    return (weights[..., None] * states).sum(dim=0)
