"""UZH, section 3.1: three classifiers on lemmas, averaged word vectors and two term lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import wordfreq  # noqa: F401 (so that its absence shows before any training)
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from ..drugs.mining import mine_terms
from ..drugs.words import ngrams
from ..metric.scores import positive_ids
from .classical import PooledVectors, bag, linear_svms, train_best
from .lemmas import lemmatise
from .terms import terms_in
from .trial import Predictor, Trial


def logreg(trial: Trial) -> Predictor:
    classifiers = [LogisticRegression(C=c, max_iter=200) for c in (0.03, 0.1, 0.3, 1, 3, 10)]
    return train_best(trial, _features(trial), classifiers)


def svm(trial: Trial) -> Predictor:
    return train_best(trial, _features(trial), linear_svms(trial))


def mlp(trial: Trial) -> Predictor:
    perceptron = partial(MLPClassifier, (100, 50), activation="tanh", random_state=trial.seed)
    return train_best(trial, _features(trial), [perceptron(max_iter=n) for n in (1, 2, 4, 8)])


def _features(trial: Trial) -> FeatureUnion:
    listed = trial.resources.drug_names
    is_positive = np.isin(trial.classes, positive_ids(trial.labels, trial.positives))
    terms = listed | mine_terms(trial.texts, is_positive.tolist(), listed)

    def term_features(text: str) -> Iterator[str]:
        for term in terms_in(text, terms):
            yield from (term, "<any term>")

    of_lemmas = make_union(
        bag(lambda lemmas: ngrams(lemmas, 2)),
        PooledVectors(trial.resources.vector_source, mean=True),
    )
    lemmas = FunctionTransformer(partial(lemmatise, language=trial.resources.spacy))
    return make_union(make_pipeline(lemmas, of_lemmas), bag(term_features))
