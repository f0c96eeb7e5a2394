"""A last layer for new labels, fitted while the encoder stands still.

Fine-tuning from a random layer wrecks the encoder long before a few hundred posts have taught it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..model import MedIntakeForSequenceClassification
from .inference import outputs_by_length

# L2 penalties, for vectors of unit spread. Cross-validation chooses among them, strongest first.
_PENALTIES = (300.0, 100.0, 30.0, 10.0, 3.0)
_FOLDS, _MOST_POSTS_TO_CHOOSE_ON = 4, 2_000
# New labels often regroup the old ones, so the old logits are features that cost little to use.
_SPREAD_OF_OLD_LOGITS = 8.0


def fit_head(
    model: MedIntakeForSequenceClassification,
    posts: Sequence[Sequence[int]],
    labels: Sequence[int],
    *,
    old_weights: np.ndarray,
) -> None:
    """Set `model.classifier` by logistic regression on the post vectors."""
    vectors = outputs_by_length(model.medintake, posts, "pooler_output")
    mean = vectors.mean(dim=0)
    centred, old = vectors - mean, torch.tensor(old_weights).T
    projection = torch.cat(
        [
            torch.eye(len(mean)) / _spread(centred),
            _SPREAD_OF_OLD_LOGITS * old / _spread(centred @ old),
        ],
        dim=1,
    )
    features, targets = centred @ projection, torch.tensor(labels)
    # Half way to balanced classes: with few posts, a rare class would otherwise never be predicted.
    class_weights = targets.bincount(minlength=model.config.num_labels).clamp(min=1) ** -0.5
    class_weights /= class_weights[targets].mean()

    penalty = _choose_penalty(features, targets, class_weights)
    weights, bias = _regress(features, targets, class_weights, penalty)
    weights = projection @ weights
    model.classifier.load_state_dict({"weight": weights.T, "bias": bias - mean @ weights})


def _spread(values: Tensor) -> Tensor:
    return values.square().mean().sqrt().clamp(min=1e-6)


def _choose_penalty(features: Tensor, targets: Tensor, class_weights: Tensor) -> float:
    shuffled = torch.randperm(len(targets), generator=torch.Generator().manual_seed(0))
    rows = shuffled[:_MOST_POSTS_TO_CHOOSE_ON]
    fold_of_row = torch.arange(len(rows)) % _FOLDS

    def held_out_loss(penalty: float) -> float:
        total = 0.0
        for fold in range(_FOLDS):
            kept, held_out = rows[fold_of_row != fold], rows[fold_of_row == fold]
            weights, bias = _regress(features[kept], targets[kept], class_weights, penalty)
            logits = features[held_out] @ weights + bias
            total += _loss(logits, targets[held_out], class_weights).item()
        return total

    return min(_PENALTIES, key=held_out_loss)


def _regress(
    features: Tensor, targets: Tensor, class_weights: Tensor, penalty: float
) -> tuple[Tensor, Tensor]:
    weights = torch.zeros(features.shape[1], len(class_weights), requires_grad=True)
    bias = torch.zeros(len(class_weights), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights, bias], max_iter=100, tolerance_change=1e-6, line_search_fn="strong_wolfe"
    )

    def objective() -> Tensor:
        optimiser.zero_grad()
        loss = _loss(features @ weights + bias, targets, class_weights)
        loss = (loss + penalty * weights.square().sum()) / max(len(targets), 1)
        loss.backward()
        return loss

    optimiser.step(objective)
    return weights.detach(), bias.detach()


def _loss(logits: Tensor, targets: Tensor, class_weights: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits, targets, class_weights, reduction="sum")
