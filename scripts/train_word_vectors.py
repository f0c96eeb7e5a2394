"""Make 400-d word vectors to stand in for the paper's Twitter ones. No label is used."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from hf_medintake import MedIntakeTokenizer
from hf_medintake.cli.terminal import quieten_transformers
from hf_medintake.data import read_labelled
from hf_medintake.training.bundled.corpora import SOURCES, texts
from hf_medintake.training.vectors import encoder_vectors

ENCODER, FROM_ENCODER, FROM_TWEETS = "FacebookAI/roberta-base", 250, 150


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", help="a word2vec file, ending in .bin")
    arguments = parser.parse_args()
    quieten_transformers()

    posts = read_labelled(arguments.corpora / "intake").splits["train"]["text"].to_pylist()
    posts += [text for name in SOURCES for text in texts(arguments.corpora, name)]
    sentences = list(map(MedIntakeTokenizer.from_words().split_words, posts))
    # One worker, so that the seed fixes the result.
    skip_gram = Word2Vec(sentences, vector_size=FROM_TWEETS, sg=1, min_count=3, workers=1).wv
    words, centred = skip_gram.index_to_key, skip_gram.vectors - skip_gram.vectors.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    from_encoder = encoder_vectors(ENCODER, words, size=FROM_ENCODER).numpy()

    joined = KeyedVectors(FROM_TWEETS + FROM_ENCODER)
    joined.add_vectors(words, np.hstack([centred / centred.std(), from_encoder]))
    joined.save_word2vec_format(arguments.output, binary=True)


if __name__ == "__main__":
    main()
