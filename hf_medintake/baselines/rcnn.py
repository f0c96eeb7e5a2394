"""UZH, section 3.3: the recurrent convolutional network of Lai et al. (2015)."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from ..model.layers_medintake import BiLSTM
from .embedded import EmbeddedWords, Embedding
from .lemmas import lemmatise
from .neural import CNN_RECIPE, Network, train_network
from .trial import Predictor, Trial
from .words import FIRST_WORD, Vocabulary, repeated

_RECIPE = replace(CNN_RECIPE, epochs=45)
_LISTED, _NOT_LISTED = 5.0, -1.0
_NGRAM_SIZE = 64


class BiGRU(BiLSTM):
    """`BiLSTM`'s handling of directions and padding, around GRU cells."""

    def __init__(self, *, input_size: int, size: int) -> None:
        nn.Module.__init__(self)
        self.left_to_right = nn.GRU(input_size, size)  # type: ignore[assignment]
        self.right_to_left = nn.GRU(input_size, size)  # type: ignore[assignment]


class RCNN(Network):
    """`max over steps of tanh(W [x; two-layer BiGRU(x)] + b)`, then a softmax layer."""

    def __init__(self, trial: Trial, embedding: nn.Module, *, input_size: int, size: int) -> None:
        super().__init__(trial)
        self.embedding = embedding
        self.lower = BiGRU(input_size=input_size, size=size)
        self.dropout = nn.Dropout(0.8)
        self.upper = BiGRU(input_size=2 * size, size=size)
        self.in_context = nn.Linear(input_size + 2 * size, size)
        self.head = nn.Linear(size, len(trial.labels))

    def logits(self, ids: Tensor) -> Tensor:
        mask = ids.T != 0  # (steps, posts)
        vectors, lengths = self.embedding(ids.T), mask.sum(dim=0)
        states = self.upper(self.dropout(self.lower(vectors, lengths)), lengths)
        features = self.in_context(torch.cat([vectors, states], dim=-1)).tanh()
        return self.head(features.masked_fill(~mask[..., None], -1).amax(dim=0))


def mark_drugs(vocabulary: Vocabulary, vectors: Tensor, drugs: Collection[str]) -> Tensor:
    """Add the drug-list dimension, and give drugs with no vector the mean of the others'."""
    is_drug = torch.tensor([False] * FIRST_WORD + [word in drugs for word in vocabulary.words])
    mean = vectors[is_drug].nanmean(dim=0)
    vectors = torch.where(is_drug[:, None] & vectors.isnan(), mean, vectors)
    return torch.cat([vectors, torch.where(is_drug, _LISTED, _NOT_LISTED)[:, None]], dim=1)


def words(trial: Trial) -> Predictor:
    drugs = {name for name in trial.resources.drug_names if " " not in name}
    tokenise = partial(lemmatise, language=trial.resources.spacy)
    lemmas = EmbeddedWords(trial, tokenise, extra=sorted(drugs))
    lemmas.vectors = mark_drugs(lemmas.vocabulary, lemmas.vectors, drugs)
    embedding = Embedding(lemmas)
    network = RCNN(trial, embedding, input_size=embedding.size, size=trial.settings.rcnn_size)
    return train_network(trial, network, lemmas.encode, _RECIPE)


def characters(trial: Trial) -> Predictor:
    width = trial.settings.rcnn_char_ngram

    def tokenise(texts: list[str]) -> list[list[str]]:
        lines = (f" {' '.join(post)} " for post in lemmatise(texts, trial.resources.spacy))
        return [[line[at : at + width] for at in range(len(line) - width + 1)] for line in lines]

    ngrams = Vocabulary(repeated(tokenise(trial.texts)))
    embedding = nn.Embedding(len(ngrams), _NGRAM_SIZE)
    nn.init.normal_(embedding.weight, std=0.3)
    network = RCNN(trial, embedding, input_size=_NGRAM_SIZE, size=trial.settings.rcnn_char_size)
    return train_network(trial, network, lambda texts: ngrams.ids(tokenise(texts)), _RECIPE)
