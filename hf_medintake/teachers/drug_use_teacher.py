"""The per-drug teacher, for inference."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from ..model.heads_drug_use import DrugUseLogits
from ..model.marking_drug_use import MarkedPost
from .batching import taught_layer, unpadded_batches
from .drug_use_model import DrugUseTeacherModel, TokenizedPost, teacher_inputs, tokenize_marked
from .loading import base_folder, for_inference, load_base, merged


class DrugUseTeacher:
    def __init__(self, adapter: Path) -> None:
        base = base_folder(adapter)
        self._tokenizer = AutoTokenizer.from_pretrained(base)
        encoder = load_base(AutoModel, base, add_pooling_layer=False)
        self._model = for_inference(merged(DrugUseTeacherModel(encoder), adapter), encoder)

    def read(
        self, posts: Sequence[MarkedPost], drugs: Sequence[Sequence[int]]
    ) -> Iterator[tuple[int, list[np.ndarray], Tensor]]:
        """Each post's index, the probabilities for its `drugs`, and a state for each word.

        The probabilities are in the order of `DrugUseLogits`, each with the drugs as first axis.
        """
        tokenized = [tokenize_marked(self._tokenizer, post) for post in posts]
        for batch in unpadded_batches([sum(map(len, post.pieces)) for post in tokenized]):
            output = self._model.encoder(
                **self._inputs([tokenized[i] for i in batch], [[0]] * len(batch))[0],
                output_hidden_states=True,
            )
            last = output.last_hidden_state.chunk(len(batch))
            taught = taught_layer(output.hidden_states).chunk(len(batch))
            for index, states, language in zip(batch, last, taught, strict=True):
                _, reading = self._inputs([tokenized[index]], [drugs[index]])
                logits = self._model.reader(states, **reading)
                by_word = language.flatten(0, 1)[reading["tokens"][:, 0]]
                yield index, _probabilities(logits), by_word.cpu()

    def _inputs(
        self, posts: Sequence[TokenizedPost], drugs: Sequence[Sequence[int]]
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The encoder's, and the reader's."""
        inputs = teacher_inputs(posts, drugs, self._tokenizer.pad_token_id)
        inputs = {name: tensor.to(self._model.encoder.device) for name, tensor in inputs.items()}
        return {name: inputs.pop(name) for name in ("input_ids", "attention_mask")}, inputs


def _probabilities(logits: DrugUseLogits) -> list[np.ndarray]:
    by_drug = logits._replace(tags=logits.tags.transpose(0, 1))
    return [part.softmax(dim=-1).cpu().numpy() for part in by_drug]
