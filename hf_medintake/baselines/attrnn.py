"""AttRNN, as Xiong et al. describe it in section 5.3."""

import torch
from torch import Tensor, nn

from ..model.layers_medintake import BiLSTM, DomainAttention
from .embedded import EmbeddedWords, Embedding
from .neural import RECIPE, Network, train_network
from .trial import Predictor, Trial

_HIDDEN = 300


class AttRNN(Network):
    """A post is a BiLSTM's first state, its last, and an attention-weighted sum of them all."""

    def __init__(self, trial: Trial, words: EmbeddedWords) -> None:
        super().__init__(trial)
        self.embedding = Embedding(words)
        self.dropout = nn.Dropout(0.3)
        self.lstm = BiLSTM(input_size=self.embedding.size, hidden_size=_HIDDEN)
        self.attention = DomainAttention(hidden_size=_HIDDEN, attention_size=_HIDDEN)
        self.head = nn.Linear(3 * _HIDDEN, len(trial.labels))

    def logits(self, ids: Tensor) -> Tensor:
        mask = ids.T != 0  # (steps, posts)
        lengths = mask.sum(dim=0).clamp(min=1)
        states = self.lstm(self.dropout(self.embedding(ids.T)), lengths)
        last = states[lengths - 1, torch.arange(len(ids))]
        attended = (self.attention(states, mask)[..., None] * states).sum(dim=0)
        return self.head(self.dropout(torch.cat([states[0], last, attended], dim=-1)))


def attrnn(trial: Trial) -> Predictor:
    words = EmbeddedWords(trial)
    return train_network(trial, AttRNN(trial, words), words.encode, RECIPE)
