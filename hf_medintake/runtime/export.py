"""Tracing the PyTorch model to ONNX. The one module here that imports torch.

`python -m hf_medintake.runtime.export FOLDER` writes the runtime's graphs for the config there.
"""

import io
import shutil
import sys
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ..data import atomic_folder
from ..model import MedIntakeConfig, MedIntakeForSequenceClassification
from ..model.text_medintake import FIRST_BYTE_ID, FIRST_WORD_ID, UNKNOWN_WORD_ID
from .checkpoint import Checkpoint

_OPSET = 18


class _Graph(nn.Module):
    """Holds the model's parts under their own names, so that graph weights are named as saved."""

    def __init__(self, model: MedIntakeForSequenceClassification) -> None:
        super().__init__()
        self.medintake, self.classifier = model.medintake, model.classifier


class _Words(_Graph):
    def forward(self, ids: Tensor, spellings: Tensor) -> Tensor:
        return self.medintake.words(ids, spellings.long())


class _Posts(_Graph):
    def forward(self, vectors: Tensor, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        reading = self.medintake.posts(nn.functional.embedding(rows, vectors), lengths)
        return self.classifier(reading.posts).softmax(dim=-1), reading.weights


class _Whole(_Graph):
    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        reading, _ = self.medintake.read(input_ids, attention_mask)
        return self.classifier(reading.posts)


def _trace(
    graph: _Graph, inputs: dict[str, Tensor], outputs: list[str], axes: dict[str, list[str]]
) -> onnx.ModelProto:
    """`axes` names the leading axes that may have any size."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Tracing warns of things that the tests show to be safe.
        torch.onnx.export(
            graph.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: dict(enumerate(names)) for name, names in axes.items()},
            opset_version=_OPSET,
            do_constant_folding=False,  # It would rename the weights.
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def export_folder(folder: Path, output: Path) -> None:
    """Write a self-contained graph from `input_ids` and `attention_mask` to `logits`."""
    checkpoint = Checkpoint.read(folder)
    model = MedIntakeForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    ids = torch.tensor([[FIRST_WORD_ID, UNKNOWN_WORD_ID, FIRST_BYTE_ID + ord("a")]] * 2)
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    axes = {name: ["posts", "tokens"] for name in inputs} | {"logits": ["posts"]}
    with atomic_folder(output) as partial:
        onnx.save(_trace(_Whole(model), inputs, ["logits"], axes), partial / "model.onnx")
        checkpoint.tokenizer.enable_padding()
        checkpoint.tokenizer.save(str(partial / "tokenizer.json"))
        shutil.copyfile(folder / "config.json", partial / "config.json")


def write_runtime_graphs(config: MedIntakeConfig, folder: Path) -> None:
    """Write `words.onnx` and `posts.onnx`, which name the weights but do not hold them."""
    model = MedIntakeForSequenceClassification(config)
    for parameter in model.parameters():
        nn.init.normal_(parameter)  # The exporter would merge weights that are equal.
    words = _trace(
        _Words(model),
        {
            "ids": torch.zeros(3, dtype=torch.int64),
            "spellings": torch.ones(3, config.max_word_bytes, dtype=torch.uint8),
        },
        ["vectors"],
        {"ids": ["words"], "spellings": ["words"]},
    )
    posts = _trace(
        _Posts(model),
        {
            "vectors": torch.zeros(5, model.medintake.words.output_size),
            "rows": torch.zeros(3, 2, dtype=torch.int32),
            "lengths": torch.tensor([3, 2]),
        },
        ["probabilities", "weights"],
        {"vectors": ["words"], "rows": ["steps", "posts"], "lengths": ["posts"]},
    )
    for name, graph in (("words", words), ("posts", posts)):
        for weight in graph.graph.initializer:
            weight.ClearField("raw_data")
            weight.data_location = onnx.TensorProto.EXTERNAL
            weight.external_data.add(key="location", value="model.safetensors")
        (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    write_runtime_graphs(MedIntakeConfig.from_pretrained(sys.argv[1]), Path(sys.argv[1]))
