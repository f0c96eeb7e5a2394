"""Training the finder's context model, in two steps whose weights add up to one linear model.

The first learns where a drug could stand, from unlabelled posts: sure names against other words.
The second learns from labelled posts, with the first one's score as a feature.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ....drugs.context import BITS, NEARBY, context_features, name_features
from ....drugs.lexicon import Lexicon, Matches
from .corpora import LabelledPost, answers, matched

# The spread that each kind of weight is expected to have, which sets how hard it is pulled to zero.
_NEXT_WORDS, _NEARBY_WORDS, _NAME = 0.5, 0.2, 0.6


def train_context(
    lexicon: Lexicon, texts: Sequence[str], posts: Sequence[LabelledPost]
) -> np.ndarray:
    """A weight for each slot of `hf_medintake.drugs.context`."""
    place_weights = _place_weights(lexicon, texts)
    contexts, names, labels = [], [], []
    for first, words, matches in matched(lexicon, [post.text for post in posts]):
        sure = matches.take(lexicon.are_sure(matches))
        spans = matches.take(lexicon.are_doubtful(matches))
        known = answers(posts[first:], words, spans)
        spans = spans.take(known >= 0)
        contexts.append(context_features(words, spans, sure))
        names.append(name_features(words, spans, sure, lexicon))
        labels.append(known[known >= 0])
    context, name = np.concatenate(contexts), np.concatenate(names)
    scores = place_weights[context].sum(axis=1)
    weights, trust = _fit(context, name, scores, np.concatenate(labels))
    return weights + trust * place_weights


def _place_weights(lexicon: Lexicon, texts: Sequence[str]) -> np.ndarray:
    """The other words are drawn so that rare ones, such as people's names, are as likely as any."""
    random, contexts, labels = np.random.default_rng(0), [], []
    for _, words, matches in matched(lexicon, texts):
        sure = matches.take(lexicon.are_sure(matches))
        _, word, counts = np.unique(words.keys, return_inverse=True, return_counts=True)
        chances = counts[word] ** -0.7
        chances[matches.first] = chances[matches.last] = 0
        at = random.choice(len(chances), 2 * len(sure.first) + 100, p=chances / chances.sum())
        starts, ends = words.starts[at], words.starts[at] + words.sizes[at]
        for spans, label in ((sure, 1), (Matches(at, at, starts, ends, at, at), 0)):
            contexts.append(context_features(words, spans, sure))
            labels.append(np.full(len(spans.first), label))
    context = np.concatenate(contexts)
    nothing = np.zeros((len(context), 1), np.int64)  # One slot, which serves as the bias
    weights, _ = _fit(context, nothing, nothing[:, 0], np.concatenate(labels))
    weights[0] = 0
    return weights


def _fit(
    context: np.ndarray, name: np.ndarray, scores: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, float]:
    """The weight of each slot, and that of the scores."""
    spreads = np.zeros(1 << BITS)
    spreads[context[:, -NEARBY:]] = _NEARBY_WORDS
    spreads[context[:, :-NEARBY]] = _NEXT_WORDS
    spreads[name] = _NAME
    slots = np.hstack([context, name])
    rows = np.arange(0, slots.size + 1, slots.shape[1])
    counts = sparse.csr_array(
        (spreads[slots.ravel()], slots.ravel(), rows), (len(slots), 1 << BITS)
    )
    features = sparse.hstack([counts, sparse.csr_array(scores[:, None].astype(float))], "csr")
    model = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=2e-4)
    fitted = model.fit(features, labels).coef_[0]
    return fitted[:-1] * spreads, fitted[-1]
