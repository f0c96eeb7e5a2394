"""A trial's words, made ready for networks: once, however many networks an ensemble has."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from .trial import Trial
from .words import FIRST_WORD, Tokenise, filled, load_vectors, repeated, split_words


class EmbeddedWords:
    """`vectors` has a row for each id that `encode` gives. `extra` words get ids of their own."""

    def __init__(
        self, trial: Trial, tokenise: Tokenise = split_words, *, extra: Iterable[str] = ()
    ) -> None:
        self._tokenise = tokenise
        self._posts: dict[str, list[str]] = {}
        trained = repeated(self._words_of(trial.texts))
        self.trained_ids = FIRST_WORD + len(trained)
        words = list(dict.fromkeys([*trained, *extra]))
        self.vocabulary, self.vectors = load_vectors(trial.resources.vector_source, words)

    def _words_of(self, texts: list[str]) -> list[list[str]]:
        new = [text for text in texts if text not in self._posts]
        self._posts.update(zip(new, self._tokenise(new), strict=True))
        return [self._posts[text] for text in texts]

    def encode(self, texts: list[str]) -> list[list[int]]:
        return self.vocabulary.ids(self._words_of(texts))


class Embedding(nn.Module):
    """Pretrained vectors, plus a learnt `drift` if they are `tuned`.

    Only words of the training posts can drift, so the optimiser and checkpoints skip the rest.

    Shapes: (posts, steps) -> (posts, steps, size).
    """

    start: Tensor

    def __init__(self, words: EmbeddedWords, *, tuned: bool = False) -> None:
        super().__init__()
        self.size = words.vectors.shape[1]
        self.register_buffer("start", filled(words.vectors), persistent=False)
        self.drift = nn.Parameter(torch.zeros(words.trained_ids, self.size), requires_grad=tuned)

    def forward(self, ids: Tensor) -> Tensor:
        vectors = nn.functional.embedding(ids, self.start)
        if not self.drift.requires_grad:
            return vectors
        drifting = ids.where(ids < len(self.drift), 0)
        return vectors + nn.functional.embedding(drifting, self.drift, padding_idx=0)
