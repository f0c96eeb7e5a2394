"""ONNX Runtime sessions for a checkpoint.

A graph holds no weights: they come from `model.safetensors` at each load, so they cannot be stale.
One graph serves every checkpoint of the same shapes. The bundled model's ship with the package;
others are exported once, in a child process, and cached.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import onnxruntime
import platformdirs

from ..data import atomic_folder
from ..errors import MedIntakeError
from .checkpoint import Checkpoint

_PACKAGE = Path(__file__).parents[1]
SHIPPED = _PACKAGE / "pretrained" / "graphs"
_TRACED_SOURCES = ["model/layers_medintake.py", "model/encoders_medintake.py", "runtime/export.py"]
_WEIGHTS_OF = {"words": ("medintake.words.",), "posts": ("medintake.posts.", "classifier.")}


def graph_key(checkpoint: Checkpoint) -> str:
    """Names all that a graph depends on: the weights' shapes and the code that was traced."""
    shapes = sorted((name, tensor.shape) for name, tensor in checkpoint.weights.items())
    code = [(_PACKAGE / source).read_text(encoding="utf-8") for source in _TRACED_SOURCES]
    return hashlib.sha256(repr((shapes, code)).encode()).hexdigest()[:16]


def export_graphs(checkpoint: Checkpoint) -> dict[str, bytes]:
    """Trace the model in a child process, so that this one stays free of torch."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(checkpoint.config))
        # -P: the working folder may be a checkpoint, whose code must not be importable.
        command = [sys.executable, "-P", "-m", "hf_medintake.runtime.export", folder]
        child = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if child.returncode:
            reason = child.stderr.strip().rpartition("\n")[2]
            raise MedIntakeError(f"the checkpoint's config does not describe a model: {reason}")
        return {name: Path(folder, f"{name}.onnx").read_bytes() for name in _WEIGHTS_OF}


def store_graphs(graphs: dict[str, bytes], folder: Path) -> None:
    with atomic_folder(folder) as partial:
        for name, graph in graphs.items():
            (partial / f"{name}.onnx").write_bytes(graph)


def open_sessions(checkpoint: Checkpoint) -> dict[str, onnxruntime.InferenceSession]:
    onnxruntime.disable_telemetry_events()  # In case it was imported before this package.
    key = graph_key(checkpoint)
    cached = platformdirs.user_cache_path("hf_medintake") / "graphs" / key
    for folder in (SHIPPED / key, cached):
        if folder.is_dir():
            return {
                name: _session(checkpoint, name, (folder / f"{name}.onnx").read_bytes())
                for name in _WEIGHTS_OF
            }
    graphs = export_graphs(checkpoint)
    sessions = {name: _session(checkpoint, name, graph) for name, graph in graphs.items()}
    with suppress(MedIntakeError):  # A read-only home, or another process got there first.
        store_graphs(graphs, cached)
    return sessions


def _session(checkpoint: Checkpoint, name: str, graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The matrices are too small to split: cores are better used on a batch each.
    options.intra_op_num_threads = 1
    # A plan is kept for each input shape, and shapes vary without end.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    names = [weight for weight in checkpoint.weights if weight.startswith(_WEIGHTS_OF[name])]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(checkpoint.weights[n]) for n in names]
    options.add_external_initializers(names, values)
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise MedIntakeError(f"the checkpoint's weights do not fit its config: {error}") from error
