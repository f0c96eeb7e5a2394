"""NRC-Canada, third in SMM4H 2017: a linear SVM on many kinds of feature."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import compress

import numpy as np
import snowballstemmer
from sklearn.cluster import MiniBatchKMeans
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, normalize

from ..drugs.words import ngrams
from .classical import PooledVectors, bag, linear_svms, train_best
from .trial import Predictor, Trial
from .words import FIRST_WORD, load_vectors, repeated, split_words

_NEGATION = re.compile(r"no|not|never|none|nothing|nobody|nor|cannot|without|\w+n't|(ca|do|wo)nt")
_PERSONS = (
    {"i", "me", "my", "mine", "myself", "i'm", "i've", "i'll", "i'd", "im", "we", "us", "our"},
    {"you", "your", "yours", "yourself", "you're", "you've", "you'll", "u", "ur"},
    {"he", "him", "his", "he's", "she", "her", "she's", "they", "them", "their", "they're"},
)
_MOST_CLUSTERS = 1_000
_COSTS = (0.001, 0.003, 0.01, 0.03)  # Low, as a post has hundreds of features


def nrc(trial: Trial) -> Predictor:
    drugs = trial.resources.drug_names
    clusters = trial.resources.clusters or _cluster_vectors(trial)
    stem = cache(snowballstemmer.stemmer("porter").stemWord)
    features = make_union(
        bag(lambda words: ngrams(mark_negation(words), 4)),
        bag(gapped_ngrams),
        bag(_character_ngrams),
        bag(lambda words: map(stem, words)),
        bag(lambda words: ngrams(["<drug>" if w in drugs else w for w in words], 4)),
        bag(lambda words: (clusters[word] for word in words if word in clusters)),
        PooledVectors(trial.resources.vector_source, mean=False),
        FunctionTransformer(_pronoun_counts),
    )
    pipeline = make_pipeline(FunctionTransformer(split_words), features)
    return train_best(trial, pipeline, linear_svms(trial, _COSTS))


def mark_negation(words: list[str]) -> list[str]:
    """Words from a negation to the next punctuation get a suffix."""
    marked, is_negated = [], False
    for word in words:
        is_negated = is_negated and word not in ".,:;!?"
        marked.append(f"{word}_NEG" if is_negated else word)
        is_negated = is_negated or bool(_NEGATION.fullmatch(word))
    return marked


def gapped_ngrams(words: list[str]) -> Iterator[str]:
    """Runs of three to five words, with one of the inner words left open."""
    for size in (3, 4, 5):
        for start in range(len(words) - size + 1):
            for gap in range(start + 1, start + size - 1):
                yield " ".join([*words[start:gap], "*", *words[gap + 1 : start + size]])


def _character_ngrams(words: list[str]) -> Iterator[str]:
    for word in words:
        yield from ngrams(f"<{word}>", 5)


def _pronoun_counts(posts: list[list[str]]) -> np.ndarray:
    return np.array([[sum(w in person for w in words) for person in _PERSONS] for words in posts])


def _cluster_vectors(trial: Trial) -> dict[str, str]:
    words = repeated(split_words(trial.texts))
    vocabulary, vectors = load_vectors(trial.resources.vector_source, words)
    points = vectors[FIRST_WORD:].numpy()
    found = ~np.isnan(points[:, 0])
    k_means = MiniBatchKMeans(min(found.sum() // 10 + 1, _MOST_CLUSTERS), random_state=trial.seed)
    clusters = k_means.fit_predict(normalize(points[found]))
    return dict(zip(compress(vocabulary.words, found), map(str, clusters), strict=True))
