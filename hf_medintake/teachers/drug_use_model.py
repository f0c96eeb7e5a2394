"""The per-drug teacher's network: a Transformer reads a post once, for all of its drugs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..model.heads_drug_use import DrugUseHeads, DrugUseLogits
from ..model.layers_medintake import BiLSTM
from ..model.marking_drug_use import NO_DRUG, MarkedPost
from .text import MOST_TOKENS, with_names_hidden

_SIZE = 256
# What a word is to the drug that is being judged. A topic's mark is two further on.
_ORDINARY, _OWN, _OTHER, _TOPIC_SHIFT = 0, 1, 2, 2


class DrugReader(nn.Module):
    """A BiLSTM and the small model's heads, run for each drug on the Transformer's states."""

    def __init__(self, *, input_size: int):
        super().__init__()
        self.projection = nn.Linear(input_size, _SIZE)
        self.marks = nn.Embedding(_OTHER + _TOPIC_SHIFT + 1, _SIZE, padding_idx=_ORDINARY)
        self.lstm = BiLSTM(input_size=_SIZE, hidden_size=_SIZE)
        self.heads = DrugUseHeads(hidden_size=_SIZE, attention_size=_SIZE // 2, dropout=0.0)

    def forward(
        self, states: Tensor, tokens: Tensor, marks: Tensor, lengths: Tensor
    ) -> DrugUseLogits:
        vectors = nn.functional.embedding(tokens, self.projection(states).flatten(0, 1))
        vectors = vectors + self.marks(marks)
        mask = torch.arange(len(tokens), device=tokens.device)[:, None] < lengths
        is_own = (marks == _OWN) | (marks == _OWN + _TOPIC_SHIFT)
        return self.heads(vectors + self.lstm(vectors, lengths), is_own, mask)


class DrugUseTeacherModel(nn.Module):
    """Shapes: `teacher_inputs` -> `DrugUseLogits`, with a column for each post and drug."""

    def __init__(self, encoder: Any):
        super().__init__()
        self.encoder, self.config = encoder, encoder.config
        self.reader = DrugReader(input_size=encoder.config.hidden_size)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, **reading: Tensor
    ) -> DrugUseLogits:
        states = self.encoder(input_ids, attention_mask=attention_mask).last_hidden_state
        return self.reader(states, **reading)


class TokenizedPost(NamedTuple):
    """A post that is too long for the encoder is in equal pieces; the BiLSTM reads across them."""

    post: MarkedPost
    pieces: list[Tensor]
    word_pieces: np.ndarray  # (words) the piece of each word's last token
    word_tokens: np.ndarray  # (words) its place there


def tokenize_marked(tokenizer: Any, post: MarkedPost) -> TokenizedPost:
    text, word_ends = with_names_hidden(post)
    tokens = tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
    ids, token_ends = tokens.ids, [end for _, end in tokens.offsets]
    places = np.searchsorted(token_ends, word_ends, side="right").clip(max=len(ids) - 1)
    size = _ceiling(len(ids), _ceiling(len(ids), MOST_TOKENS - 2))
    pieces = [
        torch.tensor([tokenizer.cls_token_id, *ids[at : at + size], tokenizer.sep_token_id])
        for at in range(0, len(ids), size)
    ]
    return TokenizedPost(post, pieces, places // size, places % size + 1)


def teacher_inputs(
    posts: Sequence[TokenizedPost], drugs: Sequence[Sequence[int]], pad_id: int
) -> dict[str, Tensor]:
    """A batch in which the `drugs` of each post are judged."""
    pieces = [piece for post in posts for piece in post.pieces]
    input_ids = pad_sequence(pieces, batch_first=True, padding_value=pad_id)
    tokens, marks, first_piece = [], [], 0
    for post, judged in zip(posts, drugs, strict=True):
        places = (first_piece + post.word_pieces) * input_ids.shape[1] + post.word_tokens
        tokens += [torch.from_numpy(places)] * len(judged)
        marks += [torch.from_numpy(_marks(post.post, drug)) for drug in judged]
        first_piece += len(post.pieces)
    return {
        "input_ids": input_ids,
        "attention_mask": pad_sequence(list(map(torch.ones_like, pieces)), batch_first=True),
        "tokens": pad_sequence(tokens),
        "marks": pad_sequence(marks, padding_value=_ORDINARY),
        "lengths": torch.tensor(list(map(len, tokens))),
    }


def _marks(post: MarkedPost, drug: int) -> np.ndarray:
    marks = np.where(post.drugs == drug, _OWN, _OTHER) + _TOPIC_SHIFT * (post.spans[:, 1] == 0)
    return np.where(post.drugs == NO_DRUG, _ORDINARY, marks)


def _ceiling(size: int, parts: int) -> int:
    return -(-size // parts)
