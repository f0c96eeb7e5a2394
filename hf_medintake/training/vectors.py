"""Word vectors, read from a file or derived from a Hub encoder."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig

from ..errors import MedIntakeError
from ..model import MedIntakeModel
from ..model.text_medintake import FIRST_WORD_ID

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_FILE_SUFFIXES = {".bin", ".vec", ".txt", ".gz", ".bz2"}
_EXTRA_WORDS = 20_000
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def encoder_config(name: str) -> PreTrainedConfig:
    try:
        return AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise MedIntakeError(f"the encoder {name} cannot be loaded: {error}") from error


def principal_axes(rows: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """`mean` and `axes` such that `(rows - mean) @ axes` has `size` columns of mean variance 1."""
    mean = rows.mean(dim=0)
    # A few of a Transformer's dimensions are huge, and would otherwise be all that is kept.
    spread = rows.std(dim=0, correction=0).clamp(min=1e-6)
    standardised = (rows - mean) / spread
    _, directions = torch.linalg.eigh((standardised.T @ standardised).double())
    directions = directions.flip(1)[:, :size].float()
    directions = torch.nn.functional.pad(directions, (0, size - directions.shape[1]))
    return mean, directions / spread[:, None] / (standardised @ directions).std().clamp(min=1e-6)


def is_vector_file(source: str) -> bool:
    """Anything else is taken for an encoder, in a folder or on the Hub."""
    path = Path(source)
    if path.suffix in _FILE_SUFFIXES and not path.exists():
        raise MedIntakeError(f"there is no word-vector file at {source}")
    return path.is_file()


def set_word_vectors(model: MedIntakeModel, vectors: Tensor) -> None:
    """Start known words from `vectors`, unless NaN, at the scale of the random embeddings."""
    found = ~vectors[:, 0].isnan()
    weights = model.get_input_embeddings().weight.data
    weights[FIRST_WORD_ID:][found] = vectors[found] * (weights.std() / vectors[found].std())


def encoder_vectors(name: str, words: Sequence[str], *, size: int) -> Tensor:
    """The principal components of each word's mean input embedding."""
    encoder = AutoModel.from_pretrained(name, config=encoder_config(name), dtype="float32")
    embeddings = encoder.get_input_embeddings().weight.data
    # After a space, which byte-level tokenizers make part of the word.
    pieces = AutoTokenizer.from_pretrained(name)([f" {w}" for w in words], add_special_tokens=False)
    vectors = torch.stack([embeddings[ids].mean(dim=0) for ids in pieces["input_ids"]])
    mean, axes = principal_axes(vectors[~vectors[:, 0].isnan()], size)
    return (vectors - mean) @ axes


def read_vector_file(path: Path, *, limit: int | None = None) -> "KeyedVectors":
    """`limit` stops after so many words, unless the file is fastText's."""
    try:
        from gensim.models import KeyedVectors, fasttext
        from smart_open import open as open_compressed
    except ImportError as error:
        raise MedIntakeError(
            'reading a word-vector file needs the "vectors" extra: pip install ".[vectors]"'
        ) from error

    location = str(path.resolve())
    try:
        with open_compressed(location, "rb") as file:
            first_line = file.readline(1 << 16)
        if first_line.startswith(_FASTTEXT_MAGIC):
            return fasttext.load_facebook_vectors(location)
        return KeyedVectors.load_word2vec_format(
            location,
            binary=".bin" in path.suffixes,
            no_header=len(first_line.split()) > 2,  # GloVe
            encoding="utf-8-sig",
            unicode_errors="replace",
            limit=limit,
        )
    except (ValueError, EOFError, NotImplementedError) as error:
        raise MedIntakeError(
            f"{path} is not a word2vec, GloVe or fastText file: {error}"
        ) from error


def file_vectors(path: Path, words: Sequence[str]) -> tuple[list[str], Tensor]:
    """`words` and then the file's commonest, with a row for each: NaN where the file lacks it."""
    table = read_vector_file(path)
    # Letters only, which also rules out the file's user names and links.
    plain = (word.lower() for word in table.index_to_key if word.isascii() and word.isalpha())
    wanted, words = len(words), list(dict.fromkeys([*words, *islice(plain, _EXTRA_WORDS)]))
    vectors = np.full((len(words), table.vector_size), np.nan, dtype=np.float32)
    for row, word in enumerate(words):
        # Our words are lower-case, and a cased file may know a brand only with its capital.
        if form := next((f for f in (word, word.capitalize(), word.upper()) if f in table), None):
            vectors[row] = table[form]
    if np.isnan(vectors[:wanted]).all():
        raise MedIntakeError(f"{path} has a vector for none of the words in the training posts")
    return words, torch.from_numpy(vectors)
