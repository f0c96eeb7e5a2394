"""What each word of a post adds to a label's probability, found by leaving the word out."""

import numpy as np

from .networks import ClassifierNetwork
from .segments import Segments, log_weights, merge, read_segments, segment_outputs
from .word_cache import Words

# Only a word's own segment is read again without it, and only in the segments that weigh most.
SEGMENT_WORDS, MOST_SEGMENTS = 256, 8


def word_effects(network: ClassifierNetwork, post: Words, label: int) -> np.ndarray:
    """For each word, the label's probability less what it is without that word."""
    segments = read_segments(network, post, length=SEGMENT_WORDS)
    whole = network.classify(merge(segments.vectors, segments.log_weights))[label]
    effects = [np.zeros(len(rows)) for rows in segments.rows]
    for index in np.argsort(-segments.log_weights.max(axis=1), kind="stable")[:MOST_SEGMENTS]:
        vectors = _without_each_word(network, post, segments, index)
        effects[index] = whole - network.classify(vectors)[:, label]
    return np.concatenate(effects)


def _without_each_word(
    network: ClassifierNetwork, post: Words, segments: Segments, index: int
) -> np.ndarray:
    """The post's vector, without each word of that segment in turn."""
    rows = segments.rows[index]
    shorter = np.broadcast_to(rows, (len(rows), len(rows)))[~np.eye(len(rows), dtype=bool)]
    variants = Words(post.vectors, shorter, np.full(len(rows), len(rows) - 1))
    vectors = np.empty((len(rows), segments.vectors.shape[1]))
    weights = np.tile(segments.log_weights[index], (len(rows), 1))
    for batch, posts, *attention in network.run_batches(
        segment_outputs(network), variants, segments.starts[index]
    ):
        vectors[batch.posts] = posts
        if attention:
            weights[batch.posts] = log_weights(*attention)
    if len(segments.rows) == 1:
        return vectors

    # Each variant takes the place of the segment in the post's weighted mean.
    others = np.delete(segments.log_weights, index, axis=0)
    rest = np.logaddexp.reduce(others)
    total = np.logaddexp(rest, weights)
    shares = np.exp(others - np.where(np.isfinite(rest), rest, 0))
    mean = (np.delete(segments.vectors, index, axis=0) * shares).sum(axis=0)
    return vectors * np.exp(weights - total) + mean * np.exp(rest - total)
