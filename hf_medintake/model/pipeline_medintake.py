"""The text-classification pipeline, with a fast path for lists of posts."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import TextClassificationPipeline

from .words_medintake import batches_by_length, pad_ids

_POSTS_AT_ONCE = 16_384


class MedIntakePipeline(TextClassificationPipeline):
    """Gives the stock results, but tokenises a list at once and batches it by length."""

    def __call__(self, inputs: Any, **kwargs: Any) -> Any:
        if _is_column(inputs):
            inputs = inputs.tolist() if hasattr(inputs, "tolist") else list(inputs)
        if isinstance(inputs, list) and not inputs:
            return []
        return super().__call__(inputs, **kwargs)

    def get_iterator(
        self,
        inputs: Any,
        num_workers: int,
        batch_size: int,
        preprocess_params: dict[str, Any],
        forward_params: dict[str, Any],
        postprocess_params: dict[str, Any],
    ) -> Any:
        if not (isinstance(inputs, list) and all(isinstance(text, str) for text in inputs)):
            return super().get_iterator(
                inputs,
                num_workers,
                batch_size,
                preprocess_params,
                forward_params,
                postprocess_params,
            )
        return (
            self.postprocess({"logits": logits}, **postprocess_params)
            for start in range(0, len(inputs), _POSTS_AT_ONCE)
            for logits in self._logits(inputs[start : start + _POSTS_AT_ONCE], preprocess_params)
        )

    def _logits(self, texts: list[str], tokenizer_params: dict[str, Any]) -> Sequence[torch.Tensor]:
        params = tokenizer_params | {"padding": False, "return_attention_mask": False}
        ids = self.tokenizer(texts, **params)["input_ids"]
        logits = torch.empty(len(texts), self.model.config.num_labels)
        for posts in batches_by_length(ids):
            padded = pad_ids([ids[post] for post in posts])
            logits[posts] = self.forward({"input_ids": padded})["logits"].float()
        return logits.split(1)


def _is_column(inputs: Any) -> bool:
    """A tuple, or a NumPy, pandas, Arrow or `datasets` column: the stock pipeline refuses these."""
    if isinstance(inputs, str):
        return False
    return isinstance(inputs, tuple) or hasattr(inputs, "tolist") or hasattr(inputs, "column_name")
