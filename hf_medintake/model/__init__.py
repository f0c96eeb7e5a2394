"""What travels to the Hub. Importing this package registers it with transformers' Auto classes.

The other files here are copied beside each checkpoint, so they stay flat, import each other only
as `from .x import y`, and import nothing else of ours.
"""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY, TextClassificationPipeline

from .configuration_medintake import MedIntakeConfig
from .modeling_medintake import MedIntakeForSequenceClassification, MedIntakeModel
from .pipeline_medintake import MedIntakePipeline
from .tokenization_medintake import MedIntakeTokenizer

__all__ = [
    "MedIntakeConfig",
    "MedIntakeForSequenceClassification",
    "MedIntakeModel",
    "MedIntakePipeline",
    "MedIntakeTokenizer",
]

AutoConfig.register(MedIntakeConfig.model_type, MedIntakeConfig)
AutoModel.register(MedIntakeConfig, MedIntakeModel)
AutoModelForSequenceClassification.register(MedIntakeConfig, MedIntakeForSequenceClassification)
AutoTokenizer.register(MedIntakeConfig, tokenizer_class=MedIntakeTokenizer)


class _PipelineForModel(TextClassificationPipeline):
    """`pipeline` picks its class by task alone. This hands every other model to the stock one."""

    def __new__(cls, model: Any, **kwargs: Any) -> Any:
        is_ours = isinstance(model, MedIntakeForSequenceClassification)
        return (MedIntakePipeline if is_ours else TextClassificationPipeline)(model=model, **kwargs)


PIPELINE_REGISTRY.supported_tasks["text-classification"]["impl"] = _PipelineForModel
