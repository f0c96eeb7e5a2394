"""Sizes of the per-drug model."""

from typing import Any

from .configuration_medintake import MedIntakeConfig
from .decoding_drug_use import STATUSES


class DrugUseConfig(MedIntakeConfig):
    """As `MedIntakeConfig`, with the statuses for labels. `attention_size` is that of its heads."""

    model_type = "medintake-drug-use"
    remote_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_drug_use.DrugUseConfig",
        "AutoModel": "modeling_drug_use.MedIntakeForDrugUse",
        "AutoModelForSequenceClassification": "modeling_drug_use.MedIntakeForDrugUse",
    }
    remote_pipelines = {"drug-use": "pipeline_drug_use.DrugUsePipeline"}  # noqa: RUF012

    def __init__(self, **kwargs: Any) -> None:
        kwargs["id2label"] = kwargs.get("id2label") or dict(enumerate(STATUSES))
        kwargs["use_attention"] = False
        super().__init__(**kwargs)
