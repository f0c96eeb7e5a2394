"""Finding a checkpoint and reading its data files. None of its code is ever run."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ..errors import MedIntakeError
from ..model.decoding_drug_use import STATUSES
from ..pretrained import pretrained_path

NEWEST_FORMAT = 1
_CLASSIFIER, _DRUG_USE = "medintake", "medintake-drug-use"
_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]

T = TypeVar("T")


def locate(name_or_path: str | Path | None) -> Path:
    """The bundled model, a folder, or a Hub repository, which is downloaded."""
    if name_or_path is None:
        return Path(pretrained_path())
    folder = Path(name_or_path).expanduser()
    if folder.is_dir():
        return folder
    is_hub_name = isinstance(name_or_path, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+", name_or_path)
    if not is_hub_name or folder.parent.is_dir():
        raise MedIntakeError(f"there is no model folder at {name_or_path}")

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(name_or_path), allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise MedIntakeError(
            f"{name_or_path} is neither a folder nor a Hub model within reach"
            f" ({type(error).__name__})"
        ) from error


@dataclass(frozen=True)
class Checkpoint:
    config: dict
    tokenizer: Tokenizer
    weights: dict[str, np.ndarray]

    @classmethod
    def read(cls, folder: Path) -> Self:
        config = _read(folder / "config.json", lambda path: dict(json.loads(path.read_bytes())))
        if config.get("model_type") not in (_CLASSIFIER, _DRUG_USE):
            raise MedIntakeError(f"{folder} holds a {config.get('model_type')} model, not ours")
        if config.get("format_version") not in range(1, NEWEST_FORMAT + 1):
            raise MedIntakeError(
                f"{folder} has format version {config.get('format_version')}, and this release "
                f"reads up to {NEWEST_FORMAT}: upgrade hf_medintake"
            )
        tokenizer = _read(folder / "tokenizer.json", lambda path: Tokenizer.from_file(str(path)))
        tokenizer.no_truncation()  # Saving keeps whatever the last call to the tokenizer asked for.
        tokenizer.no_padding()
        weights = _read(folder / "model.safetensors", _float32_weights)
        checkpoint = cls(config, tokenizer, weights)
        if fault := checkpoint._fault():
            raise MedIntakeError(f"{folder} cannot classify: {fault}")
        return checkpoint

    @property
    def is_drug_use(self) -> bool:
        """Whether it judges one drug in a post, and not the post as a whole."""
        return self.config["model_type"] == _DRUG_USE

    @property
    def labels(self) -> tuple[str, ...]:
        names = self.config.get("id2label", {})
        return tuple(names[index] for index in sorted(names, key=int))

    @property
    def spellings(self) -> np.ndarray:
        return self.weights["medintake.spellings"]

    def _fault(self) -> str | None:
        head = "heads.answers.bias" if self.is_drug_use else "classifier.bias"
        if not {head, "medintake.spellings"} <= self.weights.keys():
            return f"its weights lack the classifying layers of a {self.config['model_type']} model"
        if len(self.labels) != len(STATUSES if self.is_drug_use else self.weights[head]):
            return "its config and its weights disagree on the number of labels"
        one_class_a_post = (None, "single_label_classification")
        if len(self.labels) < 2 or self.config.get("problem_type") not in one_class_a_post:
            return "it was trained for regression or for several labels a post"
        if not self._tokenizer_fits():
            return "its tokenizer is not the one that its weights were trained with"
        if not all(np.isfinite(tensor).all() for tensor in self.weights.values()):
            return "some of its weights are NaN or infinite"
        return None

    def _tokenizer_fits(self) -> bool:
        """Judged by a sample of the spellings that the weights hold."""
        spelt = np.flatnonzero(self.spellings[:, 0])
        return self.tokenizer.get_vocab_size() <= len(self.spellings) and all(
            (self.tokenizer.id_to_token(index) or "")
            .removeprefix("▁")
            .encode()
            .startswith(self.spellings[index].tobytes().rstrip(b"\0"))
            for index in spelt[:: len(spelt) // 100 + 1].tolist()
        )


def _float32_weights(path: Path) -> dict[str, np.ndarray]:
    with safe_open(path, "numpy") as file:
        names = file.keys()
        if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
            import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16, and is slow to import)
        tensors = {name: file.get_tensor(name) for name in names}
    for name, tensor in tensors.items():
        if tensor.dtype.kind in "iu" and name != "medintake.spellings":
            raise ValueError(f"{name} is stored as {tensor.dtype}; only float weights can be read")
    return {
        name: tensor if tensor.dtype == np.uint8 else tensor.astype(np.float32, copy=False)
        for name, tensor in tensors.items()
    }


def _read(path: Path, parse: Callable[[Path], T]) -> T:
    if not path.is_file():
        raise MedIntakeError(f"{path.parent} is not a whole checkpoint: it has no {path.name}")
    try:
        return parse(path)
    except Exception as error:  # `tokenizers` raises plain Exception.
        raise MedIntakeError(f"{path} is damaged: {error}") from error
