"""The per-drug model's tokenizer: `text_pair` names the drug, which is marked and hidden."""

import re
from collections.abc import Iterable
from typing import Any, Self

from transformers import BatchEncoding

from .marking_drug_use import MARKS, SENTENCE_ENDS, MarkedPost, mark_post, places_of
from .tokenization_medintake import MedIntakeTokenizer, without_surrogates


class DrugUseTokenizer(MedIntakeTokenizer):
    """`tokenizer(post, drug)`. A post that never names the drug is taken to be about it."""

    @classmethod
    def from_words(cls, words: Iterable[str] = ()) -> Self:
        return super().from_words([*MARKS, *SENTENCE_ENDS, *words])

    def mark(self, text: str, drug: str | None) -> MarkedPost:
        if not isinstance(drug, str) or not re.search(r"\w", drug):
            raise ValueError(f"this model judges one drug: name it as text_pair, not {drug!r}")
        self.backend_tokenizer.no_truncation()
        self.backend_tokenizer.no_padding()
        text = without_surrogates(text)
        return mark_post(self.backend_tokenizer, text, [places_of(drug, text)])

    def _encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        is_batch = not isinstance(text, str)
        texts = text if is_batch else [text]
        drugs = text_pair if is_batch and isinstance(text_pair, list | tuple) else None
        pairs = zip(texts, drugs or [text_pair] * len(texts), strict=True)
        posts = [self.mark(*pair).ids.tolist() for pair in pairs]
        most = kwargs.get("max_length")
        if most and kwargs.get("truncation_strategy", "do_not_truncate") != "do_not_truncate":
            posts = [ids[:most] for ids in posts]
        tensors = kwargs.get("return_tensors")
        return self.pad(
            {"input_ids": posts if is_batch or tensors else posts[0]},
            padding=kwargs.get("padding_strategy", False),
            max_length=most,
            pad_to_multiple_of=kwargs.get("pad_to_multiple_of"),
            return_attention_mask=kwargs.get("return_attention_mask"),
            return_tensors=tensors,
        )
