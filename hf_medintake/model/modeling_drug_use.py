"""The per-drug model: the paper's encoder, under heads that attend from the marked drug."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_drug_use import DrugUseConfig
from .heads_drug_use import DrugUseHeads, DrugUseLogits, RelationEmbedding
from .marking_drug_use import is_mark
from .modeling_medintake import MedIntakeModel, MedIntakePreTrainedModel
from .pipeline_drug_use import DrugUsePipeline  # noqa: F401 (so that saving copies the file)
from .relations_drug_use import relations
from .tokenization_drug_use import DrugUseTokenizer


@dataclass
class DrugUseOutput(ModelOutput):
    """`logits` are the status's. `tag_logits` is (posts, words, span kinds, tags)."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    label_logits: Tensor | None = None
    reaction_logits: Tensor | None = None
    tag_logits: Tensor | None = None


class Readings(NamedTuple):
    """The drugs to judge, in posts that have several marked."""

    post: Tensor  # (readings)
    drug: Tensor  # (readings)
    drugs: Tensor  # (words) `MarkedPost.drugs`, post after post


class MedIntakeForDrugUse(MedIntakePreTrainedModel):
    """Reads a post in which one drug is marked, as `DrugUseTokenizer` does it."""

    config_class = DrugUseConfig
    tokenizer_class = DrugUseTokenizer
    _auto_class = "AutoModelForSequenceClassification"

    def __init__(self, config: DrugUseConfig):
        super().__init__(config)
        self.medintake = MedIntakeModel(config)
        size = config.attention_size or config.hidden_size
        self.relations = RelationEmbedding(size=size)
        self.heads = DrugUseHeads(
            hidden_size=config.hidden_size, attention_size=size, dropout=config.dropout
        )
        self.post_init()

    def judge(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        readings: Readings | None = None,
    ) -> tuple[DrugUseLogits, Tensor]:
        """The logits, and the states that they come from: one for each word, post after post.

        With no `readings`, all of a post's marks are one drug's.
        """
        encoded, starts = self.medintake.read(input_ids, attention_mask)
        lengths = starts.sum(dim=1)
        firsts = lengths.cumsum(dim=0) - lengths
        if readings is not None:
            lengths, firsts = lengths[readings.post], firsts[readings.post]
        steps: Any = lengths.max()  # As an int, tracing would fix its value.
        step = torch.arange(steps, device=lengths.device)
        mask = step < lengths[:, None]
        words = (firsts[:, None] + step) * mask
        ids = input_ids[starts][words]
        is_own = mask & (
            is_mark(ids) if readings is None else readings.drugs[words] == readings.drug[:, None]
        )
        edges = ((step == edge).expand_as(mask) for edge in (0, steps - 1))
        sides = relations(*(part.flatten() for part in (ids, is_own, *edges)))
        related = self.relations(*(side.view_as(ids).T for side in sides))
        states = nn.functional.embedding(words.T, encoded.states)
        return self.heads(states, is_own.T, mask.T, related), encoded.states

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
