"""The teacher's view of each post: its logits, and a compressed hidden state for each word."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from tokenizers import Encoding
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BatchEncoding, Trainer

from ..data.digests import digest
from ..model import MedIntakeTokenizer
from ..teachers.text import tidy, tokenize_tidied
from .recipe import arguments, has_fast_bfloat16, labels_of, predict_by_length
from .vectors import principal_axes
from .workspace import write_folder

STATE_SIZE = 128
_POSTS_IN_A_SHARD = 2_000
_POSTS_FOR_AXES = 256
# The last layers of a tuned encoder hold little but the class; lower ones hold the language.
_STATE_DEPTH = 0.75


class _Reader(nn.Module):
    """A classifier that also gives its token states, projected on `axes` once these are set."""

    def __init__(self, classifier: nn.Module) -> None:
        super().__init__()
        self.classifier = classifier
        self.mean: Tensor | None = None
        self.axes: Tensor | None = None

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> dict[str, Tensor]:
        output = self.classifier(
            input_ids, attention_mask=attention_mask, output_hidden_states=True
        )
        layers = output.hidden_states
        states = layers[round(_STATE_DEPTH * (len(layers) - 1))].float()
        if self.mean is not None and self.axes is not None:
            states = (states - self.mean.to(states)) @ self.axes.to(states)
        return {"logits": output.logits.float(), "states": states}


class Labeller:
    """Labels posts with a tuned teacher, in shards that are kept in `cache`.

    `sample` fixes the principal axes that word states are compressed along.
    """

    def __init__(
        self, teacher: str, cache: Path, *, labels: Sequence[str], sample: Sequence[str]
    ) -> None:
        self.teacher, self.cache, self.labels = teacher, cache, labels
        self.sample = [tidy(text) for text in sample[:_POSTS_FOR_AXES]]
        self._trainer: Trainer | None = None

    def label(self, texts: Sequence[str]) -> pa.Table:
        """A row a post: tidied `text`, `logits`, and `states` (words × `STATE_SIZE`, flattened)."""
        shards = []
        for start in range(0, len(texts), _POSTS_IN_A_SHARD):
            shard = [tidy(text) for text in texts[start : start + _POSTS_IN_A_SHARD]]
            folder = self.cache / digest(self.sample, shard)
            if not folder.exists():
                write_folder(folder, partial(_save, self._label_shard(shard)))
            shards.append(pq.read_table(folder / "labels.parquet"))
        return pa.concat_tables(shards)

    def _load(self) -> Trainer:
        tokenizer = AutoTokenizer.from_pretrained(self.teacher, padding_side="right")
        dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
        reader = _Reader(
            AutoModelForSequenceClassification.from_pretrained(self.teacher, dtype=dtype)
        )
        args = arguments(self.cache, per_device_eval_batch_size=32)
        trainer = Trainer(reader, args, processing_class=tokenizer)
        _, states, tokens = _predict(trainer, self.sample)
        real = [post[: len(ids)] for post, ids in zip(states, tokens["input_ids"], strict=True)]
        reader.mean, reader.axes = principal_axes(
            torch.from_numpy(np.concatenate(real)), STATE_SIZE
        )
        return trainer

    def _label_shard(self, texts: list[str]) -> pa.Table:
        self._trainer = self._trainer or self._load()
        logits, states, tokens = _predict(self._trainer, texts)
        teacher_labels = labels_of(self._trainer.model.classifier)
        logits = logits[:, [teacher_labels.index(name) for name in self.labels]]
        by_word: list[np.ndarray | None] = [None] * len(texts)
        if tokens.is_fast:  # Others, such as BERTweet's, give no offsets to align words by.
            words = MedIntakeTokenizer.from_words().backend_tokenizer.encode_batch(texts)
            by_word = [_word_states(*p) for p in zip(states, tokens.encodings, words, strict=True)]
        return pa.table(
            {
                "text": texts,
                "logits": list(logits),
                "states": pa.array(by_word, pa.large_list(pa.float16())),
            }
        )


def _save(shard: pa.Table, folder: Path) -> None:
    pq.write_table(shard, folder / "labels.parquet", compression="none", use_dictionary=False)


def _predict(trainer: Trainer, texts: list[str]) -> tuple[np.ndarray, np.ndarray, BatchEncoding]:
    tokens = tokenize_tidied(trainer.processing_class, texts)
    logits, states = predict_by_length(trainer, tokens["input_ids"])
    return logits, states, tokens


def _word_states(states: np.ndarray, tokens: Encoding, words: Encoding) -> np.ndarray:
    """For each of the student's words, the state of the teacher's token that ends it."""
    word_ends = {word: end for word, (_, end) in zip(words.word_ids, words.offsets, strict=True)}
    positions = [tokens.char_to_token(end - 1) for end in word_ends.values()]
    # A word that the teacher has no token for, as in a post cut short, gets the mean.
    found = np.array([position is not None for position in positions], dtype=bool)
    return (states[[position or 0 for position in positions]] * found[:, None]).astype("f2").ravel()
