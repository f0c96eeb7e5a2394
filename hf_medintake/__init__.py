"""Tell from a social-media post whether its author took a medication."""

import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from .data.corpus.smm4h import load_smm4h
    from .drugs import DrugFinder
    from .errors import MedIntakeError
    from .metric import metric_path
    from .model import (
        MedIntakeConfig,
        MedIntakeForSequenceClassification,
        MedIntakeModel,
        MedIntakeTokenizer,
    )
    from .pretrained import pretrained_path
    from .runtime import Classifier
    from .surveillance import sample_path
    from .surveillance.scan.scanner import Scanner, scan
    from .surveillance.scan.spark import scan_spark
    from .surveillance.study.summary import summarize

__all__ = [
    "Classifier",
    "DrugFinder",
    "MedIntakeConfig",
    "MedIntakeError",
    "MedIntakeForSequenceClassification",
    "MedIntakeModel",
    "MedIntakeTokenizer",
    "Scanner",
    "load_smm4h",
    "metric_path",
    "pretrained_path",
    "sample_path",
    "scan",
    "scan_spark",
    "summarize",
]

_MODULES = {
    "Classifier": ".runtime",
    "DrugFinder": ".drugs",
    "MedIntakeError": ".errors",
    "Scanner": ".surveillance.scan.scanner",
    "load_smm4h": ".data.corpus.smm4h",
    "metric_path": ".metric",
    "pretrained_path": ".pretrained",
    "sample_path": ".surveillance",
    "scan": ".surveillance.scan.scanner",
    "scan_spark": ".surveillance.scan.spark",
    "summarize": ".surveillance.study.summary",
}


def __getattr__(name: str) -> Any:
    """Import on first use: `Classifier` must not pay the seconds that torch takes to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".model"), __name__), name)


def __dir__() -> list[str]:
    return __all__


def _load_text_rules() -> None:
    """Lets any module import the tokenizer's rules without running `model`, which loads torch."""
    name = f"{__name__}.model.text_medintake"
    spec = spec_from_file_location(name, Path(__file__).parent / "model" / "text_medintake.py")
    assert spec and spec.loader
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


_load_text_rules()

# ONNX Runtime otherwise keeps a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The Auto classes learn of the model as soon as transformers is imported, before or after us.
wrapt.register_post_import_hook(lambda _: import_module(".model", __name__), "transformers")
