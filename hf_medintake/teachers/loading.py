"""From an adapter's folder to a model that is ready for inference."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import (
    are_progress_bars_disabled,
    disable_progress_bars,
    enable_progress_bars,
)
from peft import PeftModel
from transformers.utils import logging

from ..errors import MedIntakeError
from .int8 import has_fast_int8, quantize_linear_layers

ADAPTER_CONFIG, TEACHER_CONFIG = "adapter_config.json", "teacher.json"
_BASE_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def teacher_config(adapter: Path) -> dict[str, Any]:
    """The base's size in `base_megabytes`, and a classifier's `labels`."""
    return json.loads((adapter / TEACHER_CONFIG).read_bytes())


def base_folder(adapter: Path) -> Path:
    """The adapter's base, downloaded at its pinned revision unless it has been already."""
    config = json.loads((adapter / ADAPTER_CONFIG).read_bytes())
    name, revision = config["base_model_name_or_path"], config["revision"]
    if Path(name).is_absolute():
        return Path(name)
    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": list(_BASE_FILES)}
    try:
        cached = Path(snapshot_download(name, local_files_only=True, **wanted))
        if all((cached / file).exists() for file in _BASE_FILES):
            return cached
    except LocalEntryNotFoundError:
        pass
    size = f"{teacher_config(adapter)['base_megabytes']:,} MB"
    print(f"Downloading {name} ({size}) for the teacher. No post is sent.", file=sys.stderr)
    was_quiet = are_progress_bars_disabled()
    try:
        enable_progress_bars()
        folder = Path(snapshot_download(name, **wanted))
        missing = [file for file in _BASE_FILES if not (folder / file).exists()]
        if missing:  # Offline, the Hub client returns whatever part it has.
            raise FileNotFoundError(missing[0])
        return folder
    except OSError as error:
        raise MedIntakeError(
            f"The teacher needs {name} ({size}), which could not be downloaded"
            f" ({type(error).__name__}). With a connection, run: hf download {name}"
            f" {' '.join(_BASE_FILES)} --revision {revision}"
        ) from error
    finally:
        if was_quiet:
            disable_progress_bars()


def load_base(model_class: Any, folder: Path, **config: Any) -> Any:
    """Without the report of a missing head, which the adapter is about to supply."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        return model_class.from_pretrained(folder, dtype=torch.float32, **config)
    finally:
        logging.set_verbosity(verbosity)


def merged(model: Any, adapter: Path) -> Any:
    return PeftModel.from_pretrained(model, str(adapter), torch_device="cpu").merge_and_unload()


def for_inference(model: Any, encoder: Any) -> Any:
    """On a GPU if there is one; or else with the `encoder` in int8, if the CPU is made for that."""
    model.eval().requires_grad_(False)
    if torch.cuda.is_available():
        return model.cuda()
    if has_fast_int8():
        quantize_linear_layers(encoder)
    return model
