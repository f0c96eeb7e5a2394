"""The student: our model, trained on the teacher's probabilities and per-word states."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from transformers import Trainer

from ..model import MedIntakeForSequenceClassification, MedIntakeTokenizer
from ..model.encoders_medintake import EncoderOutput
from ..model.words_medintake import pad_ids
from .labelling import STATE_SIZE
from .recipe import Recipe, fit

STUDENT = Recipe(epochs=10, batch_size=128, learning_rate=2e-3, weight_decay=0.05)
STATE_WEIGHT = 6.0
BURIED_WEIGHT = 0.1
BURYING_WORDS = 2_000


class DistillationExample(NamedTuple):
    """A post, the probabilities to give it, and perhaps the teacher's state for each word."""

    text: str
    probabilities: np.ndarray
    states: np.ndarray | None = None


def certain(text: str, label: int, label_count: int) -> DistillationExample:
    return DistillationExample(text, np.eye(label_count, dtype=np.float32)[label])


class StateProbe(nn.Module):
    """Maps a student's states to the teacher's, and gives the loss. It is dropped afterwards."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(hidden_size, STATE_SIZE)

    def forward(self, students: Tensor, teachers: Tensor) -> Tensor:
        error = (self.linear(students).float() - teachers).square().sum()
        return STATE_WEIGHT * error / max(teachers.numel(), 1)

    @staticmethod
    def stack(states: Sequence[np.ndarray | None]) -> Tensor:
        known = [by_word for by_word in states if by_word is not None]
        return torch.from_numpy(np.concatenate([np.empty((0, STATE_SIZE), "f2"), *known]))


class _Encoded(torch.utils.data.Dataset):
    """Tokenises an example when it is drawn, so that `examples` may vary it each time."""

    def __init__(
        self, examples: Sequence[DistillationExample], tokenizer: MedIntakeTokenizer
    ) -> None:
        self.examples, self.backend = examples, tokenizer.backend_tokenizer
        self.backend.no_truncation()  # A saved tokenizer keeps what its last call asked for.
        self.backend.no_padding()

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> dict[str, Any]:
        example = self.examples[index]
        return {"input_ids": self.backend.encode(example.text).ids, "example": example}


def _collate(rows: list[dict[str, Any]]) -> dict[str, Tensor]:
    examples = [row["example"] for row in rows]
    probabilities = torch.from_numpy(np.stack([example.probabilities for example in examples]))
    return {
        "input_ids": pad_ids([row["input_ids"] for row in rows]),
        "labels": probabilities.argmax(dim=1),
        "probabilities": probabilities,
        "has_states": torch.tensor([example.states is not None for example in examples]),
        "states": StateProbe.stack([example.states for example in examples]),
    }


class _Student(nn.Module):
    """The model with its losses."""

    def __init__(self, model: MedIntakeForSequenceClassification) -> None:
        super().__init__()
        self.model, self.config = model, model.config
        self.probe = StateProbe(model.config.hidden_size)

    def forward(
        self,
        input_ids: Tensor,
        labels: Tensor,
        probabilities: Tensor,
        has_states: Tensor,
        states: Tensor,
    ) -> dict[str, Tensor]:
        reading, starts = self.model.medintake.read(input_ids, None)
        logits = self.model.classifier(self.model.dropout(reading.posts))
        post_of_word = starts.nonzero()[:, 0]
        loss = nn.functional.cross_entropy(logits, probabilities)
        loss = loss + self.probe(reading.states[has_states[post_of_word]], states)

        is_ordinary = (~has_states & (probabilities.amax(dim=1) == 1))[post_of_word]
        if self.training and self.config.use_attention and is_ordinary.any():
            buried = self.model.classifier(self._buried(reading, post_of_word, is_ordinary))
            loss = loss + BURIED_WEIGHT * nn.functional.cross_entropy(buried, probabilities)
        return {"loss": loss, "logits": logits}

    def _buried(self, reading: EncoderOutput, post_of_word: Tensor, is_ordinary: Tensor) -> Tensor:
        """Each post's vector, were attention to share it with thousands of ordinary words.

        This teaches the model to find one sentence in a long post, without running the LSTM on one.
        """
        attention: Any = self.model.medintake.posts.attention
        odds = attention.scores(reading.states).exp()
        own = odds.new_zeros(len(reading.posts)).index_add(0, post_of_word, odds)
        ordinary = odds[is_ordinary]
        background = ordinary @ reading.states[is_ordinary] / ordinary.sum()
        share = own / (own + BURYING_WORDS * ordinary.mean())
        return torch.lerp(background, reading.posts, share[:, None])


def teach(
    model: MedIntakeForSequenceClassification,
    tokenizer: MedIntakeTokenizer,
    *,
    examples: Sequence[DistillationExample],
    validation: pa.Table,
    recipe: Recipe,
    checkpoints: Path,
    positives: Sequence[str] | None = None,
) -> Trainer:
    """Train `model` in place."""
    gold = zip(validation["text"].to_pylist(), validation["label"].to_pylist(), strict=True)
    held_out = _Encoded([certain(*row, model.config.num_labels) for row in gold], tokenizer)
    return fit(
        _Student(model),
        tokenizer,
        train=_Encoded(examples, tokenizer),
        validation=held_out,
        recipe=recipe,
        checkpoints=checkpoints,
        positives=positives,
        data_collator=_collate,
    )


def calibration_scale(trainer: Trainer) -> float:
    """Temperature scaling (Guo et al. 2017): what best multiplies the validation posts' logits."""
    return best_scale(*map(torch.from_numpy, trainer.predict(trainer.eval_dataset)[:2]))


def best_scale(logits: Tensor, labels: Tensor) -> float:
    """`labels` are classes, or probabilities."""
    scales = torch.linspace(0.3, 2, 171).tolist()
    return min(scales, key=lambda scale: nn.functional.cross_entropy(logits * scale, labels).item())


def scale_logits(model: MedIntakeForSequenceClassification, scale: float) -> None:
    """Folded into the last layer. No label changes."""
    with torch.no_grad():
        for parameter in model.classifier.parameters():
            parameter.mul_(scale)
