"""The per-drug model before training: an intake model's encoder, with the forums' words added."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ...model import DrugUseTokenizer, MedIntakeForDrugUse, MedIntakeModel, MedIntakeTokenizer
from ...model.marking_drug_use import FIRST_MARK_ID, MARKS
from ...model.text_medintake import FIRST_WORD_ID, UNKNOWN_WORD_ID, WORD_START
from ..vectors import encoder_vectors
from ..vocabulary import public_words
from .drug_use_teacher import BASE

# With the runtime's two pins, each of these fills whole vector registers.
SIZES = {"projection_size": 94, "hidden_size": 2 * 110, "attention_size": 64}
_KEPT_SIZES = (
    "word_embedding_size",
    "char_embedding_size",
    "char_filter_widths",
    "char_filter_counts",
)
_SPELLING, _GATES = ("char_cnn", "highway"), 4
_FEWEST_POSTS = 4
_ANY_DRUG = "advil"
# Small, so that Adam moves all words together more slowly than it moves each on its own.
_FEATURES, _FEATURE_SCALE = 256, 0.04


def tokenizer_for(start: Path, texts: Sequence[str]) -> DrugUseTokenizer:
    words = public_words(texts, drug_names=(), fewest_posts=_FEWEST_POSTS)
    return DrugUseTokenizer.from_words([*MedIntakeTokenizer.from_pretrained(start).words, *words])


def grown_from(start: Path, tokenizer: DrugUseTokenizer, **config: Any) -> MedIntakeForDrugUse:
    intake = MedIntakeModel.from_pretrained(start, dtype="float32")
    sizes = {name: getattr(intake.config, name) for name in _KEPT_SIZES} | SIZES
    model = MedIntakeForDrugUse.from_tokenizer(tokenizer, **sizes, **config)
    _copy_encoder(intake, model.medintake)
    for weight in model.relations.parameters():
        nn.init.zeros_(weight)

    old_ids = MedIntakeTokenizer.from_pretrained(start).get_vocab()
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    old = [old_ids.get(token, UNKNOWN_WORD_ID) for token in tokens]
    vectors = intake.get_input_embeddings().weight.data[old]
    # Each mark starts as a drug, set apart from the others by noise.
    drug = vectors[tokenizer.convert_tokens_to_ids(f"{WORD_START}{_ANY_DRUG}")]
    marks = slice(FIRST_MARK_ID, FIRST_MARK_ID + len(MARKS))
    vectors[marks] = drug + vectors.std() * torch.randn_like(vectors[marks])
    model.medintake.get_input_embeddings().weight.data = vectors
    return model


@torch.no_grad()
def _copy_encoder(source: MedIntakeModel, wider: MedIntakeModel) -> None:
    """Further units, and dimensions of the word vectors, start with no effect on those copied."""
    for name in _SPELLING:
        wider.words.get_submodule(name).load_state_dict(
            source.words.get_submodule(name).state_dict()
        )
    name = "words.projection.weight"
    wider.get_parameter(name)[: source.words.output_size] = source.get_parameter(name)
    for old, new in zip(source.posts.lstm.parameters(), wider.posts.lstm.parameters(), strict=True):
        copied, target = (w.view(_GATES, len(w) // _GATES, -1) for w in (old, new))
        target[:, : copied.shape[1]] = nn.functional.pad(
            copied, (0, target.shape[2] - copied.shape[2])
        )


class _TiedToFeatures(nn.Module):
    def __init__(self, own: nn.Embedding, features: Tensor) -> None:
        super().__init__()
        self.own, self.features = own, nn.Buffer(features, persistent=False)
        self.shared = nn.Parameter(torch.zeros(features.shape[1], own.embedding_dim))

    def forward(self, ids: Tensor) -> Tensor:
        return self.own(ids) + self.features[ids] @ self.shared


@contextmanager
def learning_from_similar_words(
    model: MedIntakeForDrugUse, tokenizer: DrugUseTokenizer
) -> Iterator[None]:
    """Meanwhile, each word's embedding includes a learnt map of RoBERTa's, so that what is learnt
    of "nausea" reaches "queasiness". Spelling has been learnt already, and stays as it is.
    """
    words = model.medintake.words
    features = encoder_vectors(BASE.name, tokenizer.words, size=_FEATURES).nan_to_num()
    features = nn.functional.pad(_FEATURE_SCALE * features, (0, 0, FIRST_WORD_ID, 0))
    tied = _TiedToFeatures(words.embeddings, features)
    words.set_submodule("embeddings", tied)
    for name in _SPELLING:
        words.get_submodule(name).requires_grad_(False)
    yield
    tied.own.weight.data = tied(torch.arange(len(features), device=model.device)).detach()
    words.requires_grad_(True).set_submodule("embeddings", tied.own)
