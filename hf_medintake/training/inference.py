"""Running a model over tokenised posts before it has a Trainer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..model.words_medintake import batches_by_length, pad_ids


@torch.no_grad()
def outputs_by_length(model: nn.Module, posts: Sequence[Sequence[int]], output: str) -> Tensor:
    """One of the model's outputs, with a row for each post, without dropout."""
    model.eval()
    batches = list(batches_by_length(posts))
    rows = [model(pad_ids([posts[post] for post in batch]))[output] for batch in batches]
    return torch.cat(rows)[np.concatenate(batches).argsort()]
