"""UZH, section 3.2: tuned word vectors, averaged, under one dense layer."""

from functools import partial

from torch import Tensor, nn

from .embedded import EmbeddedWords, Embedding
from .layers import mean_over_words
from .lemmas import tokenise
from .neural import RECIPE, Network, train_network
from .trial import Predictor, Trial


class Shallow(Network):
    def __init__(self, trial: Trial, words: EmbeddedWords) -> None:
        super().__init__(trial)
        self.embedding = Embedding(words, tuned=True)
        self.head = nn.Linear(self.embedding.size, len(trial.labels))

    def logits(self, ids: Tensor) -> Tensor:
        return self.head(mean_over_words(self.embedding(ids), ids != 0))


def shallow(trial: Trial) -> Predictor:
    # Not lemmas: "took" and "take" tell different stories.
    words = EmbeddedWords(trial, partial(tokenise, language=trial.resources.spacy))
    return train_network(trial, Shallow(trial, words), words.encode, RECIPE)
