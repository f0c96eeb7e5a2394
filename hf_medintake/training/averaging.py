"""Weight averaging, which at a constant learning rate steadies the scores that stop training."""

from typing import Any

import torch
from transformers import TrainerCallback


class WeightAveraging(TrainerCallback):
    """Evaluates and saves a moving average of the weights over about `steps` steps.

    Whichever weights are not in the model wait in the optimiser's state, so a checkpoint has both.
    """

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def on_step_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        if state.global_step % args.eval_steps == 0:
            _swap(parts["optimizer"])

    def on_step_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        share = 1 / min(
            self.steps, 1 + state.global_step / 4
        )  # The first steps are soon forgotten.
        for weights, slots in parts["optimizer"].state.items():
            if "waiting" not in slots:
                slots["waiting"] = weights.detach().clone()
            slots["waiting"].lerp_(weights.detach(), share)
        if control.should_evaluate or control.should_save:
            _swap(parts["optimizer"])


@torch.no_grad()
def _swap(optimizer: torch.optim.Optimizer) -> None:
    for weights, slots in optimizer.state.items():
        current = weights.clone()
        weights.copy_(slots["waiting"])
        slots["waiting"] = current


def move_towards(model: torch.nn.Module, other: torch.nn.Module, share: float) -> None:
    """Give each of the model's weights this share of the other's."""
    for weight, others in zip(model.parameters(), other.parameters(), strict=True):
        weight.data.lerp_(others.data.to(weight.device), share)
