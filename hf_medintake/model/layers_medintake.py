"""The layers of Xiong et al. (2022), one a class. Equation numbers are the paper's."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class CharCNN(nn.Module):
    """Equations 1 and 2: `max over positions of Conv(W, C) + b`.

    A word lies in endless blanks (byte 0), so filters see where it starts and ends, and further
    padding changes nothing.

    Shapes: (words, bytes) -> (words, sum of `counts`).
    """

    def __init__(self, *, embedding_size: int, widths: Sequence[int], counts: Sequence[int]):
        super().__init__()
        self.widths = list(widths)
        self.embeddings = nn.Embedding(256, embedding_size)
        self.filters = nn.ModuleList(
            nn.Linear(width * embedding_size, count)
            for width, count in zip(widths, counts, strict=True)
        )

    def forward(self, spellings: Tensor) -> Tensor:
        # At least one window of each word is all blank.
        widest = max(self.widths)
        characters = self.embeddings(nn.functional.pad(spellings, (widest - 1, widest)))
        features = []
        for width, filters in zip(self.widths, self.filters, strict=True):
            starts = range(widest - width, widest)
            windows = torch.cat([characters[:, at : at - widest + 1 or None] for at in starts], -1)
            # One matrix product over all windows is faster on a CPU than a convolution this narrow.
            features.append(filters(windows).amax(dim=1))
        return torch.cat(features, dim=-1)


class Highway(nn.Module):
    """Equation 5: `relu(W_h x + b_h) * t + x * (1 - t)`, where `t = sigmoid(W_t x + b_t)`.

    Shapes: (words, size) -> (words, size).
    """

    def __init__(self, *, size: int):
        super().__init__()
        self.transform = nn.Linear(size, size)
        self.gate = nn.Linear(size, size)

    def forward(self, features: Tensor) -> Tensor:
        gate = self.gate(features).sigmoid()
        return self.transform(features).relu() * gate + features * (1 - gate)


class BiLSTM(nn.Module):
    """Equations 3 and 4: an LSTM in each direction, their states joined.

    Each post is reversed within its own length, so padding comes last in both directions and never
    reaches a real word. Unlike packed sequences, this keeps the fused CPU kernel and exports.

    Shapes: (steps, posts, input_size), lengths (posts) -> (steps, posts, hidden_size).
    """

    def __init__(self, *, input_size: int, hidden_size: int):
        super().__init__()
        self.left_to_right = nn.LSTM(input_size, hidden_size // 2)
        self.right_to_left = nn.LSTM(input_size, hidden_size // 2)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        steps, posts = vectors.shape[:2]
        step = torch.arange(steps, device=vectors.device)[:, None]
        mirrored_step = torch.where(step < lengths, lengths - 1 - step, step)
        mirror = (mirrored_step * posts + torch.arange(posts, device=vectors.device)).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, mirror).view_as(sequence)

        forward_states, _ = self.left_to_right(vectors)
        backward_states, _ = self.right_to_left(reverse(vectors))
        return torch.cat([forward_states, reverse(backward_states)], dim=-1)


class DomainAttention(nn.Module):
    """Equation 7: `a = softmax over real words of tanh(W_a h + b_a) · D`.

    Shapes: (steps, posts, hidden_size), mask (steps, posts) -> weights (steps, posts).
    """

    def __init__(self, *, hidden_size: int, attention_size: int):
        super().__init__()
        self.perceptron = nn.Linear(hidden_size, attention_size)
        self.domain = nn.Linear(attention_size, 1, bias=False)

    def scores(self, states: Tensor) -> Tensor:
        return self.domain(self.perceptron(states).tanh())[..., 0]

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scores = self.scores(states)
        # A finite floor, so that a post with no words gets zeros and not NaN.
        scores = scores.masked_fill(~mask, torch.finfo(scores.dtype).min)
        return scores.softmax(dim=0) * mask
