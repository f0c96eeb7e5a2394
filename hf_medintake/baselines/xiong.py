"""The model of Xiong et al. (2022) and its ablations (their table 3)."""

from functools import partial

from ..training.start import FromScratch
from .neural import RECIPE, train_network
from .trial import Predictor, Trial


def full(trial: Trial, **switches: bool) -> Predictor:
    start = FromScratch(trial.resources.vector_source, every_word=True)
    model, tokenizer = start.build(trial.texts, trial.labels, **switches)
    return train_network(
        trial, model, lambda texts: tokenizer(texts)["input_ids"], RECIPE, tokenizer=tokenizer
    )


no_char = partial(full, use_char_cnn=False)
no_attention = partial(full, use_attention=False)
bilstm = partial(full, use_char_cnn=False, use_attention=False)
