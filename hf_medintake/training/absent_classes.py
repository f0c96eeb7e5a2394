"""Keeping a class that the starting model knows and the training posts lack."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from datasets import Dataset
from torch import Tensor, nn

from .inference import outputs_by_length


def absent_classes(rows: pa.Table, labels: Sequence[str]) -> list[int]:
    return np.setdiff1d(np.arange(len(labels)), rows["label"]).tolist()


def with_soft_labels(posts: Dataset, model: nn.Module, absent: list[int]) -> Dataset:
    """Each absent class keeps the probability that `model` gives it; the label gets the rest.

    Hard labels would teach that the class never occurs.
    """
    ids = posts["input_ids"][:]
    probabilities = outputs_by_length(model, ids, "logits").softmax(dim=1)
    targets = torch.zeros_like(probabilities)
    targets[:, absent] = probabilities[:, absent]
    targets[torch.arange(len(ids)), posts["labels"][:]] = 1 - targets.sum(dim=1)
    return Dataset.from_dict({"input_ids": ids, "labels": targets.tolist()})


def soft_label_loss(outputs: Any, labels: Tensor, **_: Any) -> Tensor:
    """For Trainer: the model's own loss takes only class ids."""
    return nn.functional.cross_entropy(outputs["logits"], labels)
