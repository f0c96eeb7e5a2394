"""A teacher that classifies whole posts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..model.marking_drug_use import mark_post
from ..model.text_medintake import build_backend
from .batching import taught_layer, unpadded_batches
from .loading import ADAPTER_CONFIG, base_folder, for_inference, load_base, merged, teacher_config
from .text import MOST_TOKENS, tidy, tokenize_tidied

# No real post that is longer fits, and tokenising it would be wasted.
_MOST_CHARACTERS = 20 * MOST_TOKENS


class PostTeacher:
    """`source` is an adapter's folder, or any Transformer classifier."""

    def __init__(self, source: str | Path) -> None:
        if (Path(source) / ADAPTER_CONFIG).exists():
            adapter, source = Path(source), base_folder(Path(source))
            id2label = dict(enumerate(teacher_config(adapter)["labels"]))
            model = load_base(AutoModelForSequenceClassification, source, id2label=id2label)
            model = merged(model, adapter)
        else:
            model = AutoModelForSequenceClassification.from_pretrained(source, dtype=torch.float32)
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self._model = for_inference(model, model.base_model)
        self._words = build_backend()
        self.labels = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each post. It is NaN for one that is too long to be read whole."""
        probabilities = np.full((len(texts), len(self.labels)), np.nan, np.float32)
        tidied = {i: tidy(text) for i, text in enumerate(texts) if len(text) <= _MOST_CHARACTERS}
        ids = tokenize_tidied(self._tokenizer, list(tidied.values()))["input_ids"] if tidied else []
        whole = {i: post for i, post in zip(tidied, ids, strict=True) if len(post) < MOST_TOKENS}
        rows = list(whole)
        for index, logits, _ in self._run(list(whole.values())):
            probabilities[rows[index]] = logits.softmax(dim=0).numpy()
        return probabilities

    def read(self, tidied: Sequence[str]) -> Iterator[tuple[int, Tensor, Tensor | None]]:
        """Each post's index, its logits, and a state for each of the student's words."""
        tokens = tokenize_tidied(self._tokenizer, tidied)
        for index, logits, states in self._run(tokens["input_ids"]):
            if not tokens.is_fast:  # Others, such as BERTweet's, give no offsets to align words by.
                yield index, logits, None
                continue
            ends = mark_post(self._words, tidied[index], []).spans[:, 1].tolist()
            # A word that the teacher has no token for, as in a post cut short, gets the first.
            yield index, logits, states[[tokens.char_to_token(index, end - 1) or 0 for end in ends]]

    def _run(self, ids: Sequence[list[int]]) -> Iterator[tuple[int, Tensor, Tensor]]:
        for batch in unpadded_batches([len(post) for post in ids]):
            input_ids = torch.tensor([ids[index] for index in batch], device=self._model.device)
            output = self._model(input_ids, output_hidden_states=True)
            states = taught_layer(output.hidden_states).cpu()
            yield from zip(batch, output.logits.cpu(), states, strict=True)
