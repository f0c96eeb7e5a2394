"""What travels to the Hub.

Apart from `registration`, the files here are copied beside each checkpoint, so they stay flat,
import each other only as `from .x import y`, and import nothing else of ours.

Classes are imported on first use, so that the text rules need neither torch nor transformers.
"""

from typing import TYPE_CHECKING, Any

from .registration import CLASSES, load_class

if TYPE_CHECKING:
    from .configuration_drug_use import DrugUseConfig
    from .configuration_medintake import MedIntakeConfig
    from .modeling_drug_use import MedIntakeForDrugUse
    from .modeling_medintake import MedIntakeForSequenceClassification, MedIntakeModel
    from .pipeline_medintake import MedIntakePipeline
    from .tokenization_drug_use import DrugUseTokenizer
    from .tokenization_medintake import MedIntakeTokenizer

__all__ = [
    "DrugUseConfig",
    "DrugUseTokenizer",
    "MedIntakeConfig",
    "MedIntakeForDrugUse",
    "MedIntakeForSequenceClassification",
    "MedIntakeModel",
    "MedIntakePipeline",
    "MedIntakeTokenizer",
]


def __getattr__(name: str) -> Any:
    if name not in CLASSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return load_class(CLASSES[name])
