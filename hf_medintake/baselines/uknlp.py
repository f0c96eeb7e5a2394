"""UKNLP, second in SMM4H 2017: CNNs with attention over their features, averaged over seeds."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from .embedded import EmbeddedWords, Embedding
from .ensembles import average, reseeded
from .layers import PooledConvolutions, mean_over_words
from .neural import CNN_RECIPE, Network, train_network
from .trial import Predictor, Trial

_RECIPE = replace(CNN_RECIPE, batch_size=50)
_WIDTHS, _HEADS, _DRIFT_PENALTY = (1, 2, 3, 4), 8, 1e-3


class AttentiveCNN(Network):
    """Each head attends over the pooled convolutions, the mean word vector and every word."""

    def __init__(self, trial: Trial, words: EmbeddedWords) -> None:
        super().__init__(trial)
        self.embedding = Embedding(words, tuned=True)
        size = self.embedding.size  # Filters stand beside word vectors, so they are as many.
        self.pooled = PooledConvolutions(size=size, widths=_WIDTHS, filters=size)
        self.attention = nn.Sequential(nn.Linear(size, 128), nn.Tanh(), nn.Linear(128, _HEADS))
        self.head = nn.Sequential(
            nn.Flatten(), nn.Dropout(0.5), nn.Linear(_HEADS * size, len(trial.labels))
        )

    def logits(self, ids: Tensor) -> Tensor:
        vectors, mask = self.embedding(ids), ids != 0
        mean = mean_over_words(vectors, mask)[:, None]
        items = torch.cat([self.pooled(vectors, mask), mean, vectors], dim=1)
        is_padding = nn.functional.pad(~mask, (len(_WIDTHS) + 1, 0))
        weights = self.attention(items).masked_fill(is_padding[..., None], -torch.inf).softmax(1)
        return self.head(weights.transpose(1, 2) @ items)  # (posts, heads, size)

    def penalty(self) -> Tensor:
        return _DRIFT_PENALTY * self.embedding.drift.square().sum()


def uknlp(trial: Trial) -> Predictor:
    words = EmbeddedWords(trial)
    members = reseeded(trial, trial.settings.uknlp_members)
    return average(
        [train_network(m, AttentiveCNN(m, words), words.encode, _RECIPE) for m in members]
    )
