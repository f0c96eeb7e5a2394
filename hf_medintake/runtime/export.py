"""Tracing a PyTorch model to a self-contained ONNX file. The one module here that imports torch."""

import shutil
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from ..data import atomic_folder
from ..model import MedIntakeForDrugUse, MedIntakeForSequenceClassification
from ..model.text_medintake import FIRST_BYTE_ID, FIRST_WORD_ID, UNKNOWN_WORD_ID
from .checkpoint import Checkpoint

_OPSET = 18


class _Classifier(nn.Module):
    outputs = ("logits",)

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = MedIntakeForSequenceClassification.from_pretrained(folder, dtype=torch.float32)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.model(input_ids, attention_mask).logits


class _DrugUse(nn.Module):
    outputs = ("logits", "label_logits", "reaction_logits", "tag_logits")

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = MedIntakeForDrugUse.from_pretrained(folder, dtype=torch.float32)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        return self.model(input_ids, attention_mask).to_tuple()


def export_folder(folder: Path, output: Path) -> None:
    """Write a float32 graph from `input_ids` and `attention_mask` to the model's logits."""
    checkpoint = Checkpoint.read(folder)
    graph = _DrugUse(folder) if checkpoint.is_drug_use else _Classifier(folder)
    ids = torch.tensor([[FIRST_WORD_ID, UNKNOWN_WORD_ID, FIRST_BYTE_ID + ord("a")]] * 2)
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    axes = {name: {0: "posts", 1: "tokens"} for name in inputs}
    for name in graph.outputs:
        axes[name] = {0: "posts", 1: "words"} if name == "tag_logits" else {0: "posts"}
    with atomic_folder(output) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Tracing warns of things that the tests show to be safe.
        torch.onnx.export(
            graph.eval(),
            tuple(inputs.values()),
            partial / "model.onnx",
            input_names=list(inputs),
            output_names=list(graph.outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
        checkpoint.tokenizer.enable_padding()
        checkpoint.tokenizer.save(str(partial / "tokenizer.json"))
        shutil.copyfile(folder / "config.json", partial / "config.json")
