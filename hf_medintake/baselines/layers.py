"""Layers that several networks share. Padding never changes what they give for a post."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def mean_over_words(vectors: Tensor, mask: Tensor) -> Tensor:
    """Shapes: (posts, steps, size), mask (posts, steps) -> (posts, size)."""
    return (vectors * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)


class PooledConvolutions(nn.Module):
    """Kim (2014): for each width, `max over words of relu(Conv(x))`.

    Shapes: (posts, steps, size) with zeros for padding, mask -> (posts, widths, filters).
    """

    def __init__(self, *, size: int, widths: Sequence[int], filters: int) -> None:
        super().__init__()
        self.widths = widths
        self.convolutions = nn.ModuleList(nn.Linear(width * size, filters) for width in widths)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        steps = vectors.shape[1]
        padded = nn.functional.pad(vectors, (0, 0, 0, max(self.widths) - 1))
        pooled = []
        for width, convolution in zip(self.widths, self.convolutions, strict=True):
            windows = torch.cat([padded[:, at : at + steps] for at in range(width)], dim=-1)
            pooled.append((convolution(windows).relu() * mask[..., None]).amax(dim=1))
        return torch.stack(pooled, dim=1)
