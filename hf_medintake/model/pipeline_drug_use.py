"""The "drug-use" pipeline: all that a post says about one drug, with its spans."""

from typing import Any

import numpy as np
import torch
from transformers import Pipeline

from .configuration_medintake import LABELS
from .decoding_drug_use import SPAN_KINDS, STATUSES, Probabilities, decode
from .marking_drug_use import NO_DRUG


class DrugUsePipeline(Pipeline):
    """Takes `{"text": post, "text_pair": drug}`, or a list of those."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, inputs: Any) -> dict[str, Any]:
        if not isinstance(inputs, dict):
            raise ValueError('this model judges one drug: give {"text": post, "text_pair": drug}')
        post = self.tokenizer.mark(inputs["text"], inputs.get("text_pair"))
        input_ids = torch.from_numpy(post.ids).long()[None]
        return {"input_ids": input_ids, "text": post.text, "spans": post.spans, "drugs": post.drugs}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return {**self.model(inputs["input_ids"]), **inputs}

    def postprocess(self, outputs: dict[str, Any]) -> dict[str, Any]:
        # Batching turns an array into a tensor with an axis in front.
        text, spans = outputs["text"], np.asarray(outputs["spans"]).reshape(-1, 2)
        is_mark = np.asarray(outputs["drugs"]).ravel() != NO_DRUG
        status, label, reaction, tags = (
            outputs[name].float().softmax(dim=-1).numpy()
            for name in ("logits", "label_logits", "reaction_logits", "tag_logits")
        )
        words = len(spans)
        probabilities = Probabilities(status, label, reaction, tags[0, :words])
        answers = decode(probabilities, np.array([words]), is_mark)
        result: dict[str, Any] = {
            "status": STATUSES[answers.status[0]],
            "p_used": answers.p_used.item(),
            "label": LABELS[label.argmax()],
            "p_adr": answers.p_adr.item(),
        }
        for kind in SPAN_KINDS:
            _, first, last = getattr(answers, kind)
            places = zip(spans[first, 0].tolist(), spans[last, 1].tolist(), strict=True)
            result[kind] = [{"text": text[i:j], "start": i, "end": j} for i, j in places]
        return result
