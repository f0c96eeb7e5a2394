import numpy as np
import onnxruntime
import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification

from hf_medintake.model.marking_drug_use import FIRST_MARK_ID


@pytest.mark.parametrize("kind", ["checkpoint", "drug_use_checkpoint"])
def test_the_exported_model_runs_without_us(medintake, request, tmp_path, kind):
    folder = request.getfixturevalue(kind)
    medintake("export", "--model", folder, "--output", tmp_path / "onnx")
    tokenizer = Tokenizer.from_file(str(tmp_path / "onnx" / "tokenizer.json"))
    session = onnxruntime.InferenceSession(tmp_path / "onnx" / "model.onnx")
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    for posts in (["i took advil", "", "zzyzx qq zzyzx é " * 9], ["advil"], ["qq"]):
        encodings = tokenizer.encode_batch(posts)
        inputs = {
            "input_ids": np.array([[FIRST_MARK_ID, *post.ids] for post in encodings]),
            "attention_mask": np.array([[1, *post.attention_mask] for post in encodings]),
        }
        with torch.no_grad():
            expected = model(*map(torch.from_numpy, inputs.values()))
        lengths = (inputs["input_ids"] > 256).sum(axis=1)
        for ours, (name, theirs) in zip(session.run(None, inputs), expected.items(), strict=True):
            is_real = np.arange(ours.shape[1]) < lengths[:, None] if name == "tag_logits" else ...
            np.testing.assert_allclose(ours[is_real], theirs.numpy()[is_real], atol=1e-4)
