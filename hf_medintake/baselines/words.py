"""Posts as words, and words as ids and vectors."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from ..model import MedIntakeTokenizer
from ..training.vectors import encoder_vectors, file_vectors, is_vector_file

Tokenise = Callable[[list[str]], list[list[str]]]

UNKNOWN, FIRST_WORD = 1, 2  # 0 is padding.
_SIZE, _SPREAD = 400, 0.3  # As in the embeddings of `full`

_tokenizer = MedIntakeTokenizer.from_words()


def split_words(texts: Iterable[str]) -> list[list[str]]:
    return [_tokenizer.split_words(text) for text in texts]


def repeated(posts: Iterable[Iterable[str]]) -> list[str]:
    """The words that are in two posts or more. The rest teach a model what unknown words mean."""
    counts = Counter(word for post in posts for word in dict.fromkeys(post))
    return [word for word, count in counts.items() if count > 1]


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, FIRST_WORD)}

    def ids(self, posts: Iterable[Iterable[str]]) -> list[list[int]]:
        return [[self._ids.get(word, UNKNOWN) for word in post] for post in posts]


def load_vectors(source: str | None, words: list[str]) -> tuple[Vocabulary, Tensor]:
    """`words`, then a file's commonest; and a row for each id, NaN where there is no vector."""
    if source is None:
        vectors = torch.randn(len(words), _SIZE)
    elif is_vector_file(source):
        words, vectors = file_vectors(Path(source), words)
    else:
        vectors = encoder_vectors(source, words, size=_SIZE)
    vectors *= _SPREAD / vectors[~vectors.isnan()].std()
    special = torch.full((FIRST_WORD, vectors.shape[1]), torch.nan)
    return Vocabulary(words), torch.cat([special, vectors])


def filled(vectors: Tensor) -> Tensor:
    """With zeros for padding, and random vectors for the words that have none."""
    vectors = torch.where(vectors.isnan(), _SPREAD * torch.randn_like(vectors), vectors)
    vectors[0] = 0
    return vectors
