"""The small character-level CNN of Zhang, Zhao and LeCun (2015)."""

import string
from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from ..training.recipe import PAPER
from ..training.teacher import tidy
from .neural import MOST_IDS, Network, train_network
from .trial import Predictor, Trial
from .words import FIRST_WORD, Vocabulary

# It starts slowly, so it keeps the learning rate and patience of Xiong et al.
_RECIPE = replace(PAPER, epochs=20, half_precision=True)
# Any other character, a space too, is all zeros.
_ALPHABET = Vocabulary(list(string.ascii_lowercase + string.digits + string.punctuation))
_WIDTHS_AND_POOLS = ((7, 3), (7, 3), (3, 1), (3, 1), (3, 1), (3, 3))
_FILTERS, _DENSE = 256, 1_024
_SHORTEST = 123  # What leaves one position after the last pooling


class CharCNN(Network):
    """Reads the first `length` characters of a post."""

    def __init__(self, trial: Trial, *, length: int) -> None:
        super().__init__(trial)
        self.length = length
        self.layers = nn.Sequential()
        size = len(_ALPHABET.words)
        for width, pool in _WIDTHS_AND_POOLS:
            self.layers.extend([nn.Conv1d(size, _FILTERS, width), nn.ReLU(), nn.MaxPool1d(pool)])
            size, length = _FILTERS, (length - width + 1) // pool
        self.layers.append(nn.Flatten())
        for size in (_FILTERS * length, _DENSE):
            self.layers.extend([nn.Linear(size, _DENSE), nn.ReLU(), nn.Dropout(0.5)])
        self.layers.append(nn.Linear(_DENSE, len(trial.labels)))
        # With PyTorch's own smaller weights, no signal gets through the nine layers.
        for layer in self.layers:
            if isinstance(layer, nn.Conv1d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)  # type: ignore[arg-type]

    def logits(self, ids: Tensor) -> Tensor:
        ids = nn.functional.pad(ids, (0, self.length - ids.shape[1]))
        one_hot = nn.functional.one_hot(ids, len(_ALPHABET))[..., FIRST_WORD:]
        return self.layers(one_hot.transpose(1, 2).float())


def charcnn(trial: Trial) -> Predictor:
    usual = np.percentile([len(post) for post in _encode(trial.texts)], 99)
    # The poolings keep every 27th position, and drop what is left over.
    length = min(_SHORTEST + 27 * max(int(np.ceil((usual - _SHORTEST) / 27)), 0), MOST_IDS)
    return train_network(trial, CharCNN(trial, length=length), _encode, _RECIPE)


def _encode(texts: list[str]) -> list[list[int]]:
    return _ALPHABET.ids(tidy(text).lower() for text in texts)
