"""Training a LoRA adapter (Hu et al. 2022) on a frozen public encoder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file

from ..teachers.loading import TEACHER_CONFIG
from .recipe import has_fast_bfloat16

_RANK = 16


class Base(NamedTuple):
    """A Hub encoder at a fixed commit, and which modules of how many top layers are adapted."""

    name: str
    revision: str
    megabytes: int
    adapted_layers: int
    adapted_modules: str = "query|key|value|dense"

    def load(self, model_class: Any, **config: Any) -> Any:
        return model_class.from_pretrained(
            self.name,
            revision=self.revision,
            dtype=torch.bfloat16 if has_fast_bfloat16() else torch.float32,
            # On a CPU, the fused kernel's backward pass is the slower one.
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
            **config,
        )


def with_adapter(model: Any, base: Base, *, head: str, task: str | None = None) -> PeftModel:
    """Only the adapter and the module named `head` will train."""
    depth = model.config.num_hidden_layers
    layers = "|".join(map(str, range(max(depth - base.adapted_layers, 0), depth)))
    config = LoraConfig(
        task_type=task,
        r=_RANK,
        lora_alpha=2 * _RANK,
        target_modules=rf".*layer\.({layers})\..*({base.adapted_modules})",
        modules_to_save=[head],
    )
    model.get_submodule(head).float()
    adapted: Any = get_peft_model(model, config, revision=base.revision)
    adapted.active_peft_config.base_model_name_or_path = base.name
    for module in adapted.modules():
        if isinstance(module, LoraLayer):  # Autocast would only cast the input back again.
            module.cast_input_dtype_enabled = False
    return adapted


def save_adapter(model: PeftModel, base: Base, labels: Sequence[str], folder: Path) -> None:
    """In float16, and without PEFT's blank card."""
    model.save_pretrained(str(folder), save_embedding_layers=False)
    weights = folder / "adapter_model.safetensors"
    halved = {name: tensor.half() for name, tensor in load_file(weights).items()}
    save_file(halved, weights, metadata={"format": "pt"})
    (folder / "README.md").unlink(missing_ok=True)
    about = {"base_megabytes": base.megabytes, "labels": list(labels)}
    (folder / TEACHER_CONFIG).write_text(json.dumps(about, indent=2) + "\n")
