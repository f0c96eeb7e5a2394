"""A CNN over characters: the shallow network of Kim (2014), on the alphabet of Zhang et al. (2015).

Their own nine layers were made for 100,000 documents or more, and overfit a few thousand tweets.
"""

import string
from dataclasses import replace

from torch import Tensor, nn

from ..training.teacher import tidy
from .layers import PooledConvolutions
from .neural import CNN_RECIPE, Network, train_network
from .trial import Predictor, Trial
from .words import Vocabulary

_RECIPE = replace(CNN_RECIPE, epochs=15, batch_size=50, learning_rate=2e-3)
_ALPHABET = Vocabulary(list(f" {string.ascii_lowercase}{string.digits}{string.punctuation}"))
_SIZE, _WIDTHS, _FILTERS = 32, (3, 5, 7), 256


class CharCNN(Network):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.embedding = nn.Embedding(len(_ALPHABET), _SIZE, padding_idx=0)
        self.pooled = PooledConvolutions(size=_SIZE, widths=_WIDTHS, filters=_FILTERS)
        self.head = nn.Sequential(
            nn.Flatten(), nn.Dropout(0.5), nn.Linear(len(_WIDTHS) * _FILTERS, len(trial.labels))
        )

    def logits(self, ids: Tensor) -> Tensor:
        return self.head(self.pooled(self.embedding(ids), ids != 0))


def charcnn(trial: Trial) -> Predictor:
    return train_network(trial, CharCNN(trial), _encode, _RECIPE)


def _encode(texts: list[str]) -> list[list[int]]:
    return _ALPHABET.ids(tidy(text).lower() for text in texts)
