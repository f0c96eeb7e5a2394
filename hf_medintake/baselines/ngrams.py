"""The two plain baselines of Xiong et al., section 5.3, on word 1-, 2- and 3-grams."""

from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ..drugs.words import ngrams
from .classical import bag, linear_svms, train_best
from .trial import Predictor, Trial
from .words import split_words


def nb(trial: Trial) -> Predictor:
    return train_best(trial, _features(), [MultinomialNB(alpha=a) for a in (0.03, 0.1, 0.3, 1)])


def svm(trial: Trial) -> Predictor:
    return train_best(trial, _features(), linear_svms(trial))


def _features() -> Pipeline:
    return make_pipeline(FunctionTransformer(split_words), bag(lambda words: ngrams(words, 3)))
