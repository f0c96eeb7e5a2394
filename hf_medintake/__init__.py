"""Tell from a social-media post whether its author took a medication."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from .data.smm4h import load_smm4h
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

__all__ = [
    "Classifier",
    "MedIntakeConfig",
    "MedIntakeError",
    "MedIntakeForSequenceClassification",
    "MedIntakeModel",
    "MedIntakeTokenizer",
    "load_smm4h",
    "metric_path",
    "pretrained_path",
]

_MODULES = {
    "Classifier": ".runtime",
    "MedIntakeError": ".errors",
    "load_smm4h": ".data.smm4h",
    "metric_path": ".metric",
    "pretrained_path": ".pretrained",
}


def __getattr__(name: str) -> Any:
    """Import on first use: `Classifier` must not pay the seconds that torch takes to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".model"), __name__), name)


def __dir__() -> list[str]:
    return __all__


# ONNX Runtime otherwise keeps a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The Auto classes learn of the model as soon as transformers is imported, before or after us.
wrapt.register_post_import_hook(lambda _: import_module(".model", __name__), "transformers")
