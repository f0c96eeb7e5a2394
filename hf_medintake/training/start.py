"""The model that a run starts from: a checkpoint to fine-tune, or the paper's, untrained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..data.corpus.seen import is_on_record, load_seen
from ..data.digests import identity
from ..drugs import listed_names
from ..errors import MedIntakeError
from ..model import MedIntakeForSequenceClassification, MedIntakeTokenizer
from ..runtime.checkpoint import Checkpoint, locate
from .recipe import FINE_TUNE, PAPER
from .splits import NOTHING_SEEN
from .vectors import encoder_vectors, file_vectors, is_vector_file, set_word_vectors
from .vocabulary import public_words

Model = MedIntakeForSequenceClassification

# A vocabulary from a few thousand posts lacks many of the words in new ones.
_WORD_DROPOUT = 0.15
_MOST_WORDS = 30_000


@dataclass(frozen=True)
class FromCheckpoint:
    """Fine-tune a checkpoint, by default the bundled one. Its vocabulary is kept."""

    name_or_path: str | None = None
    recipe = FINE_TUNE

    @cached_property
    def folder(self) -> Path:
        return locate(self.name_or_path)

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint.read(self.folder)

    @property
    def labels(self) -> Sequence[str] | None:
        return self.checkpoint.labels

    @property
    def seen(self) -> np.ndarray:
        return load_seen(self.folder)

    @property
    def is_on_record(self) -> bool:
        return is_on_record(self.folder)

    @property
    def identity(self) -> object:
        return identity(str(self.folder))

    @property
    def description(self) -> str:
        return "the bundled model" if self.name_or_path is None else "an earlier checkpoint"

    def build(
        self, texts: Sequence[str], labels: Sequence[str]
    ) -> tuple[Model, MedIntakeTokenizer]:
        model = Model.from_pretrained(self.folder, dtype="float32")
        if list(labels) != list(self.labels or ()):  # Other classes get a new last layer.
            config = model.config.to_dict() | {"id2label": dict(enumerate(labels)), "label2id": {}}
            encoder, model = model.medintake, Model(model.config.from_dict(config))
            model.medintake = encoder
        return model, MedIntakeTokenizer.from_pretrained(self.folder)


@dataclass(frozen=True)
class FromScratch:
    """The paper's sizes and settings. `vectors` is a word-vector file or a Hub encoder.

    `every_word` lets people's names into the vocabulary, so it is for a model that is not saved.
    """

    vectors: str | None = None
    every_word: bool = False
    recipe = PAPER
    labels = None
    seen = NOTHING_SEEN
    is_on_record = True
    description = "scratch, with the paper's settings"

    @property
    def identity(self) -> object:
        return identity(self.vectors)

    def build(
        self, texts: Sequence[str], labels: Sequence[str], **config: Any
    ) -> tuple[Model, MedIntakeTokenizer]:
        """`config` goes to `MedIntakeConfig`."""
        if self.every_word:
            tokenizer = MedIntakeTokenizer.train(texts)
        else:
            words = public_words(texts, drug_names=listed_names(), fewest_posts=2)
            tokenizer = MedIntakeTokenizer.from_words(words[:_MOST_WORDS])
        config["id2label"] = dict(enumerate(labels))
        if self.vectors is None:
            return Model.from_tokenizer(tokenizer, word_dropout=_WORD_DROPOUT, **config), tokenizer
        if is_vector_file(self.vectors):
            words, vectors = file_vectors(Path(self.vectors), tokenizer.words)
            tokenizer = MedIntakeTokenizer.from_words(words)
            model = Model.from_tokenizer(tokenizer, word_embedding_size=vectors.shape[1], **config)
            # Frozen, so that words which training never meets stay beside those that it does.
            model.get_input_embeddings().requires_grad_(False)
        else:
            model = Model.from_tokenizer(tokenizer, word_dropout=_WORD_DROPOUT, **config)
            size = model.config.word_embedding_size
            vectors = encoder_vectors(self.vectors, tokenizer.words, size=size)
        set_word_vectors(model.medintake, vectors)
        return model, tokenizer


Start = FromCheckpoint | FromScratch


def choose_start(*, model: str | None, preset: str | None, vectors: str | None) -> Start:
    if preset is not None and model is not None:
        raise MedIntakeError("`preset=` trains from scratch, so it does not go with `model=`")
    if preset is None and vectors is not None:
        raise MedIntakeError(
            "`vectors=` needs `preset='paper'`: a trained model has its own vectors"
        )
    return FromCheckpoint(model) if preset is None else FromScratch(vectors)
