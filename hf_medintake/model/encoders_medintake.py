"""The model's two halves: from spellings to word vectors, and from those to a post vector."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .configuration_medintake import MedIntakeConfig
from .layers_medintake import BiLSTM, CharCNN, DomainAttention, Highway
from .text_medintake import UNKNOWN_WORD_ID


class WordEncoder(nn.Module):
    """Equation 6: a word's character features joined with its embedding.

    Shapes: ids (words), spellings (words, bytes) -> (words, output_size).
    """

    def __init__(self, config: MedIntakeConfig):
        super().__init__()
        self.embeddings = nn.Embedding(config.vocab_size, config.word_embedding_size)
        self.word_dropout = config.word_dropout
        size = config.word_embedding_size
        self.char_cnn = None
        if config.use_char_cnn:
            self.char_cnn = CharCNN(
                embedding_size=config.char_embedding_size,
                widths=config.char_filter_widths,
                counts=config.char_filter_counts,
            )
            self.highway = Highway(size=sum(config.char_filter_counts))
            size += sum(config.char_filter_counts)
        self.output_size = config.projection_size or size
        self.projection = (
            nn.Linear(size, self.output_size, bias=False)
            if config.projection_size
            else nn.Identity()
        )

    def forward(self, ids: Tensor, spellings: Tensor) -> Tensor:
        if self.training and self.word_dropout:
            is_dropped = torch.rand(ids.shape, device=ids.device) < self.word_dropout
            ids = ids.masked_fill(is_dropped, UNKNOWN_WORD_ID)
        vectors = self.embeddings(ids)
        if self.char_cnn is not None:
            longest = (spellings != 0).sum(dim=1).max()
            characters = self.highway(self.char_cnn(spellings[:, :longest]))
            vectors = torch.cat([characters, vectors], dim=-1)
        return self.projection(vectors)


class EncoderOutput(NamedTuple):
    """What the model makes of some posts."""

    posts: Tensor  # (posts, hidden_size)
    states: Tensor  # (..., hidden_size), one for each word
    weights: Tensor  # (...), one for each word; zeros without attention


class PostEncoder(nn.Module):
    """Equations 3, 4 and 7: from word vectors to one vector a post.

    Shapes: (steps, posts, input_size), lengths (posts) -> an `EncoderOutput` by (steps, posts).
    """

    def __init__(self, config: MedIntakeConfig, *, input_size: int):
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = BiLSTM(input_size=input_size, hidden_size=config.hidden_size)
        self.attention = None
        if config.use_attention:
            self.attention = DomainAttention(
                hidden_size=config.hidden_size,
                attention_size=config.attention_size or config.hidden_size,
            )

    def forward(self, vectors: Tensor, lengths: Tensor) -> EncoderOutput:
        states = self.lstm(self.dropout(vectors), lengths)
        step = torch.arange(vectors.shape[0], device=vectors.device)[:, None]
        mask = step < lengths
        if self.attention is None:
            forward_states, backward_states = states.chunk(2, dim=-1)
            last = (forward_states * (step == lengths - 1)[..., None]).sum(dim=0)
            first = backward_states[0] * mask[0, :, None]
            return EncoderOutput(
                torch.cat([last, first], dim=-1), states, torch.zeros_like(states[..., 0])
            )
        weights = self.attention(states, mask)
        return EncoderOutput((weights[..., None] * states).sum(dim=0), states, weights)
