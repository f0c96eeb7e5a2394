"""InfyNLP, first in SMM4H 2017: shallow CNNs, averaged over folds and then over configurations."""

from dataclasses import replace
from random import Random

from ..training.splits import NOTHING_SEEN, folds
from .embedded import EmbeddedWords
from .ensembles import average, reseeded
from .neural import CNN_RECIPE, train_network
from .trial import Predictor, Trial
from .word_cnn import WordCNN
from .words import split_words

_TOKENS, _FOLDS = 47, 5


def infynlp(trial: Trial) -> Predictor:
    words = EmbeddedWords(trial, lambda texts: [post[:_TOKENS] for post in split_words(texts)])
    tried = [_draw(member, words) for member in reseeded(trial, trial.settings.infynlp_tried)]
    tried.sort(key=lambda predict: -trial.validation_f1(predict(trial.validation_texts).argmax(1)))
    return average(tried[: trial.settings.infynlp_kept])


def _draw(trial: Trial, words: EmbeddedWords) -> Predictor:
    """A configuration drawn at random, trained on each fold."""
    random = Random(trial.seed)
    widths = random.choice([range(1, 6), range(2, 7)])
    filters, dense = random.randint(100, 200), random.randint(100, 200)
    dropout = random.uniform(0.1, 0.3)
    batch_size, learning_rate = random.randint(50, 150), random.choice([1e-4, 1e-3])
    recipe = replace(CNN_RECIPE, epochs=15, batch_size=batch_size, learning_rate=learning_rate)
    members = []
    splits = folds(trial.split.train, _FOLDS, seen=NOTHING_SEEN, seed=trial.seed)
    for member, split in zip(reseeded(trial, _FOLDS), splits, strict=True):
        cnn = WordCNN(trial, words, widths=widths, filters=filters, dense=dense, dropout=dropout)
        members.append(train_network(replace(member, split=split), cnn, words.encode, recipe))
    return average(members)
