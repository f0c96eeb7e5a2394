"""Batches that hold a similar number of words, however long their posts are."""

from collections.abc import Callable, Sequence

import numpy as np
import torch


class Batches(torch.utils.data.Dataset):
    """Each item is a whole batch: posts of similar length, of about `budget` in all."""

    def __init__(
        self,
        lengths: Sequence[int],
        collate: Callable[[list[int]], dict],
        *,
        budget: int,
    ) -> None:
        self.collate = collate
        # Roughly, so that a long post's repeats do not share a batch.
        order = (lengths * np.random.default_rng(0).uniform(1, 1.1, len(lengths))).argsort()
        spent = np.asarray(lengths)[order].cumsum()
        self.groups = np.split(order, np.flatnonzero(np.diff(spent // budget)) + 1)

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, index: int) -> dict:
        return self.collate(self.groups[index].tolist())


def only_batch(batches: list[dict]) -> dict:
    return batches[0]
