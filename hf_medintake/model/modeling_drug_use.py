"""The per-drug model: the paper's encoder, under heads that attend from the marked drug."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_drug_use import DrugUseConfig
from .heads_drug_use import DrugUseHeads, DrugUseLogits
from .marking_drug_use import FIRST_MARK_ID, is_own
from .modeling_medintake import MedIntakeModel, MedIntakePreTrainedModel, scatter_words
from .pipeline_drug_use import DrugUsePipeline  # noqa: F401 (so that saving copies the file)
from .tokenization_drug_use import DrugUseTokenizer


@dataclass
class DrugUseOutput(ModelOutput):
    """`logits` are the status's. `tag_logits` is (posts, words, span kinds, tags)."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    label_logits: Tensor | None = None
    reaction_logits: Tensor | None = None
    tag_logits: Tensor | None = None


class MedIntakeForDrugUse(MedIntakePreTrainedModel):
    """Reads a post in which one drug is marked, as `DrugUseTokenizer` does it."""

    config_class = DrugUseConfig
    tokenizer_class = DrugUseTokenizer
    _auto_class = "AutoModelForSequenceClassification"

    def __init__(self, config: DrugUseConfig):
        super().__init__(config)
        self.medintake = MedIntakeModel(config)
        self.heads = DrugUseHeads(
            hidden_size=config.hidden_size,
            attention_size=config.attention_size or config.hidden_size,
            dropout=config.dropout,
        )
        self.post_init()

    def judge(
        self, input_ids: Tensor, attention_mask: Tensor | None = None
    ) -> tuple[DrugUseLogits, Tensor]:
        """The logits, and the states that they come from: one for each word, post after post."""
        encoded, starts = self.medintake.read(input_ids, attention_mask)
        lengths = starts.sum(dim=1)
        mask = torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
        own = is_own(input_ids[starts] - FIRST_MARK_ID)
        states, own = (scatter_words(part, mask).transpose(0, 1) for part in (encoded.states, own))
        return self.heads(states, own, mask.T), encoded.states

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
        **kwargs: Any,
    ) -> DrugUseOutput | tuple[Tensor, ...]:
        """`labels` are statuses."""
        logits, _ = self.judge(input_ids, attention_mask)
        output = DrugUseOutput(
            loss=None if labels is None else nn.functional.cross_entropy(logits.status, labels),
            logits=logits.status,
            label_logits=logits.label,
            reaction_logits=logits.reaction,
            tag_logits=logits.tags.transpose(0, 1),
        )
        return output.to_tuple() if return_dict is False else output
