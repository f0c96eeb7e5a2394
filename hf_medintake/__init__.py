"""Tell from a social-media post whether its author took a medication."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .model.registration import register_when_needed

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
    from .reactions import ReactionTerms
    from .runtime import Classifier
    from .surveillance import sample_path
    from .surveillance.evaluation import evaluate
    from .surveillance.scan.scanner import Scanner, scan
    from .surveillance.scan.spark import scan_spark
    from .surveillance.study.cohort import cohort
    from .surveillance.study.sheet import sample
    from .surveillance.study.summary import summarize

__all__ = [
    "Classifier",
    "DrugFinder",
    "MedIntakeConfig",
    "MedIntakeError",
    "MedIntakeForSequenceClassification",
    "MedIntakeModel",
    "MedIntakeTokenizer",
    "ReactionTerms",
    "Scanner",
    "cohort",
    "evaluate",
    "load_smm4h",
    "metric_path",
    "pretrained_path",
    "sample",
    "sample_path",
    "scan",
    "scan_spark",
    "summarize",
]

_MODULES = {
    "Classifier": ".runtime",
    "DrugFinder": ".drugs",
    "MedIntakeError": ".errors",
    "ReactionTerms": ".reactions",
    "Scanner": ".surveillance.scan.scanner",
    "evaluate": ".surveillance.evaluation",
    "cohort": ".surveillance.study.cohort",
    "load_smm4h": ".data.corpus.smm4h",
    "metric_path": ".metric",
    "pretrained_path": ".pretrained",
    "sample": ".surveillance.study.sheet",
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


# ONNX Runtime otherwise keeps a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

register_when_needed()
