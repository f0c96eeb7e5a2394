"""UZH, section 3.4: CNNs on samples that thin the commonest class, voting in two tiers."""

from dataclasses import replace
from functools import partial

import numpy as np

from .embedded import EmbeddedWords
from .ensembles import reseeded, vote
from .lemmas import lemmatise
from .neural import CNN_RECIPE, train_network
from .trial import Predictor, Trial
from .word_cnn import WordCNN

_RECIPE = replace(CNN_RECIPE, epochs=20, batch_size=50)
_MEMBERS = 5


def tiered_cnn(trial: Trial) -> Predictor:
    words = EmbeddedWords(trial, partial(lemmatise, language=trial.resources.spacy))
    return vote([_ensemble(t, words) for t in reseeded(trial, trial.settings.tiered_ensembles)])


def samples(classes: np.ndarray, seed: int) -> list[np.ndarray]:
    """Each member's rows: a part of the commonest class, and all the rest.

    The paper's five parts are each twice the rest. Better-balanced data gets fewer, or just one.
    """
    is_commonest = classes == np.bincount(classes).argmax()
    commonest, rest = np.flatnonzero(is_commonest), np.flatnonzero(~is_commonest)
    count = np.clip(round(len(commonest) / (2 * len(rest))), 1, _MEMBERS)
    parts = np.array_split(np.random.default_rng(seed).permutation(commonest), count)
    return [np.concatenate([parts[member % count], rest]) for member in range(_MEMBERS)]


def _ensemble(trial: Trial, words: EmbeddedWords) -> Predictor:
    members = []
    for member, rows in zip(
        reseeded(trial, _MEMBERS), samples(trial.classes, trial.seed), strict=True
    ):
        split = trial.split._replace(train=trial.split.train.take(rows))
        cnn = WordCNN(trial, words, widths=(3, 4, 5), filters=100, dropout=0.5)
        members.append(train_network(replace(member, split=split), cnn, words.encode, _RECIPE))
    return vote(members)
