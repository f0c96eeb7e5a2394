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
TEMPERATURE = 1.5


class Lesson(NamedTuple):
    """A post, the probabilities to give it, and perhaps the teacher's state for each word."""

    text: str
    probabilities: np.ndarray
    states: np.ndarray | None = None


def certain(text: str, label: int, label_count: int) -> Lesson:
    return Lesson(text, np.eye(label_count, dtype=np.float32)[label])


def lessons_from(labelled: pa.Table, gold: Sequence[int] | None = None) -> list[Lesson]:
    """A `Labeller`'s rows as lessons. A gold label counts for as much as the teacher's opinion."""
    logits = torch.tensor(labelled["logits"].to_pylist())
    probabilities = (logits / TEMPERATURE).softmax(dim=1).numpy()
    if gold is not None:
        probabilities = (probabilities + np.eye(logits.shape[1], dtype=np.float32)[gold]) / 2
    states = (
        row.values.to_numpy().reshape(-1, STATE_SIZE) if row.is_valid else None
        for row in labelled["states"]
    )
    rows = zip(labelled["text"].to_pylist(), probabilities, states, strict=True)
    return [Lesson(*row) for row in rows]


class _Encoded(torch.utils.data.Dataset):
    """Tokenises a lesson when it is drawn, so that `lessons` may vary it each time."""

    def __init__(self, lessons: Sequence[Lesson], tokenizer: MedIntakeTokenizer) -> None:
        self.lessons, self.backend = lessons, tokenizer.backend_tokenizer
        self.backend.no_truncation()  # A saved tokenizer keeps what its last call asked for.
        self.backend.no_padding()

    def __len__(self) -> int:
        return len(self.lessons)

    def __getitem__(self, index: int) -> dict[str, Any]:
        lesson = self.lessons[index]
        return {"input_ids": self.backend.encode(lesson.text).ids, "lesson": lesson}


def _collate(rows: list[dict[str, Any]]) -> dict[str, Tensor]:
    lessons = [row["lesson"] for row in rows]
    probabilities = torch.from_numpy(np.stack([lesson.probabilities for lesson in lessons]))
    states = [lesson.states for lesson in lessons if lesson.states is not None]
    return {
        "input_ids": pad_ids([row["input_ids"] for row in rows]),
        "labels": probabilities.argmax(dim=1),
        "probabilities": probabilities,
        "has_states": torch.tensor([lesson.states is not None for lesson in lessons]),
        "states": torch.from_numpy(np.concatenate([np.empty((0, STATE_SIZE), "f2"), *states])),
    }


class _Student(nn.Module):
    """The model with a probe, dropped afterwards, that maps its states to the teacher's."""

    def __init__(self, model: MedIntakeForSequenceClassification) -> None:
        super().__init__()
        self.model, self.config = model, model.config
        self.probe = nn.Linear(model.config.hidden_size, STATE_SIZE)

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
        taught = self.probe(reading.states[has_states[post_of_word]])
        state_error = nn.functional.mse_loss(taught, states.float(), reduction="sum")
        loss = nn.functional.cross_entropy(logits, probabilities)
        loss = loss + STATE_WEIGHT * state_error / max(states.numel(), 1)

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
    lessons: Sequence[Lesson],
    validation: pa.Table,
    recipe: Recipe,
    checkpoints: Path,
    positives: Sequence[str] | None = None,
) -> Trainer:
    """Train `model` in place, then calibrate it on `validation`."""
    gold = zip(validation["text"].to_pylist(), validation["label"].to_pylist(), strict=True)
    exam = _Encoded([certain(*row, model.config.num_labels) for row in gold], tokenizer)
    trainer = fit(
        _Student(model),
        tokenizer,
        train=_Encoded(lessons, tokenizer),
        validation=exam,
        recipe=recipe,
        checkpoints=checkpoints,
        positives=positives,
        data_collator=_collate,
    )
    logits, labels, _ = trainer.predict(exam)
    _calibrate(model.classifier, torch.from_numpy(logits), torch.from_numpy(labels))
    return trainer


def _calibrate(classifier: nn.Linear, logits: Tensor, labels: Tensor) -> None:
    """Temperature scaling (Guo et al. 2017), folded into the last layer. No label changes."""
    scales = torch.linspace(0.5, 2, 151)
    best = min(scales, key=lambda scale: nn.functional.cross_entropy(logits * scale, labels).item())
    with torch.no_grad():
        for parameter in classifier.parameters():
            parameter.mul_(best.item())
