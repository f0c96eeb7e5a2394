"""Today's choice: a pretrained encoder, fine-tuned as a teacher is in `medintake distill`."""

from functools import partial

from ..training.teacher import TEACHER, encoder_ids, load_encoder
from .neural import train_network
from .trial import Predictor, Trial


def encoder(trial: Trial, *, name: str) -> Predictor:
    model, tokenizer = load_encoder(name, trial.labels)
    encode = partial(encoder_ids, tokenizer)
    return train_network(trial, model, encode, TEACHER, tokenizer=tokenizer)
