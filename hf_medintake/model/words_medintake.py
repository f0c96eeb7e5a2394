"""Regrouping the tokenizer's flat ids into words, with each distinct word listed once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .text_medintake import FIRST_BYTE_ID, PAD_ID, UNKNOWN_WORD_ID

# An LSTM call costs about as much to start as to run over this many words.
_WORDS_WORTH_A_CALL = 256
_TOKENS_IN_A_BATCH = 16_384


class Words(NamedTuple):
    """The words of a batch, post after post, with no padding."""

    ids: Tensor  # (distinct words) vocabulary ids
    spellings: Tensor  # (distinct words, max_word_bytes) UTF-8 bytes, then zeros
    occurrences: Tensor  # (words) indices into the distinct words
    lengths: Tensor  # (posts) words in each post
    starts: Tensor  # (posts, tokens) true at the first token of each word


def pad_ids(posts: Sequence[Sequence[int]]) -> Tensor:
    """A batch of `input_ids`. The model takes `PAD_ID` for padding, so it needs no mask."""
    padded = np.full((len(posts), max(map(len, posts))), PAD_ID, dtype=np.int64)
    for row, ids in zip(padded, posts, strict=True):
        row[: len(ids)] = ids
    return torch.from_numpy(padded)


def batches_by_length(posts: Sequence[Sequence[int]]) -> Iterator[np.ndarray]:
    """Indices of posts, longest first, in batches of a bounded number of tokens."""
    lengths = np.array([len(post) for post in posts])
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(_TOKENS_IN_A_BATCH // max(lengths[order[0]], 1), 1)
        yield order[:size]
        order = order[size:]


def group_words(input_ids: Tensor, attention_mask: Tensor, known_spellings: Tensor) -> Words:
    input_ids = input_ids.long() * attention_mask.long()
    starts = input_ids >= UNKNOWN_WORD_ID
    word_ids = input_ids[starts]
    is_unknown = word_ids == UNKNOWN_WORD_ID

    known_ids, known_occurrences = word_ids[~is_unknown].unique(return_inverse=True)
    unknown_spellings, unknown_occurrences = _spell_unknown_words(
        input_ids, max_word_bytes=known_spellings.shape[1]
    )
    occurrences = torch.zeros_like(word_ids)
    occurrences[~is_unknown] = known_occurrences
    occurrences[is_unknown] = unknown_occurrences + known_ids.shape[0]
    return Words(
        ids=torch.cat([known_ids, torch.full_like(unknown_spellings[:, 0], UNKNOWN_WORD_ID)]),
        spellings=torch.cat([known_spellings[known_ids].long(), unknown_spellings]),
        occurrences=occurrences,
        lengths=starts.sum(dim=1),
        starts=starts,
    )


def _spell_unknown_words(input_ids: Tensor, *, max_word_bytes: int) -> tuple[Tensor, Tensor]:
    """The distinct spellings of the unknown words, and which one each occurrence has."""
    padded = torch.nn.functional.pad(input_ids, (0, max_word_bytes), value=PAD_ID)
    ids = padded.flatten()
    positions = (ids == UNKNOWN_WORD_ID).nonzero()
    following = ids[positions + torch.arange(1, max_word_bytes + 1, device=ids.device)]
    is_not_byte = (following < FIRST_BYTE_ID) | (following >= UNKNOWN_WORD_ID)
    spellings = (following - FIRST_BYTE_ID).masked_fill(is_not_byte.long().cumsum(dim=1) > 0, 0)
    # One blank row, because neither PyTorch nor ONNX takes the unique rows of an empty matrix.
    spellings = torch.nn.functional.pad(spellings, (0, 0, 0, 1))
    distinct, occurrences = spellings.unique(dim=0, return_inverse=True)
    return distinct, occurrences[:-1]


def similar_lengths(lengths: Tensor) -> Iterator[Tensor]:
    """Split a batch's posts into groups that hold next to no padding."""
    if torch.jit.is_tracing():  # A graph cannot branch on its data.
        yield torch.arange(lengths.shape[0], device=lengths.device)
        return
    ordered, posts = lengths.sort(descending=True, stable=True)
    descending = ordered.tolist()
    first = padding = 0
    for position, length in enumerate(descending):
        padding += descending[first] - length
        if padding > _WORDS_WORTH_A_CALL:
            yield posts[first:position]
            first, padding = position, 0
    yield posts[first:]
