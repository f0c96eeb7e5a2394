import json
import shutil

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

from hf_medintake import Classifier, MedIntakeError, pretrained_path
from hf_medintake.pretrained import TASKS
from hf_medintake.runtime.checkpoint import Checkpoint, locate
from hf_medintake.runtime.graphs import SHIPPED, graph_key


@pytest.fixture
def copy(checkpoint, tmp_path):
    return shutil.copytree(checkpoint, tmp_path / "copy")


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_damaged_and_missing_files(medintake, copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:200])
    assert f"{name} is damaged" in medintake("predict", "hi", "--model", copy, fails=True)
    (copy / name).unlink()
    assert f"has no {name}" in medintake("predict", "hi", "--model", copy, fails=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade hf_medintake"),
        ({"model_type": "bert"}, "holds a bert model"),
        ({"id2label": {"0": "a", "1": "b"}}, "number of labels"),
        ({"problem_type": "multi_label_classification"}, "several labels"),
    ],
)
def test_unusable_configs(copy, change, message):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(MedIntakeError, match=message):
        Classifier.from_pretrained(copy)


def test_a_mistyped_folder_is_not_looked_up_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    for name in ("models/mine", "./mine", "mine"):
        with pytest.raises(MedIntakeError, match="no model folder"):
            locate(name)


def test_no_code_in_a_checkpoint_is_run(build_model, tmp_path, monkeypatch):
    build_model(hidden_size=6).save_pretrained(tmp_path)  # New shapes, so a graph is exported
    for file in [*tmp_path.glob("*.py"), tmp_path / "onnx.py"]:
        file.write_text("raise SystemExit('code from the checkpoint ran')")
    monkeypatch.chdir(tmp_path)
    assert Classifier.from_pretrained(".").predict_proba(["hi"]).sum() == pytest.approx(1)


def test_truncation_saved_with_the_tokenizer_is_ignored(checkpoint, copy):
    tokenizer = Tokenizer.from_file(str(copy / "tokenizer.json"))
    tokenizer.enable_truncation(2)
    tokenizer.enable_padding(length=50)
    tokenizer.save(str(copy / "tokenizer.json"))
    first, second = (Classifier.from_pretrained(folder) for folder in (checkpoint, copy))
    assert first.explain("i took advil today") == second.explain("i took advil today")


def test_the_shipped_graphs_are_current():
    keys = {graph_key(Checkpoint.read(locate(pretrained_path(task)))) for task in TASKS}
    assert {folder.name for folder in SHIPPED.iterdir()} == keys, "run scripts/export_graphs.py"


def test_the_exported_model_runs_without_us(medintake, checkpoint, tmp_path):
    medintake("export", "--model", checkpoint, "--output", tmp_path / "onnx")
    tokenizer = Tokenizer.from_file(str(tmp_path / "onnx" / "tokenizer.json"))
    session = onnxruntime.InferenceSession(tmp_path / "onnx" / "model.onnx")
    classifier = Classifier.from_pretrained(checkpoint)
    for posts in (["i took advil", "", "zzyzx qq zzyzx é " * 9], ["advil"], ["qq"]):
        encodings = tokenizer.encode_batch(posts)
        inputs = {
            "input_ids": np.array([encoding.ids for encoding in encodings]),
            "attention_mask": np.array([encoding.attention_mask for encoding in encodings]),
        }
        odds = np.exp(session.run(["logits"], inputs)[0])
        expected = classifier.predict_proba(posts)
        np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), expected, atol=1e-5)


def test_another_models_tokenizer_is_refused(copy, tokenizer):
    type(tokenizer).from_words(reversed(tokenizer.words)).save_pretrained(copy)
    with pytest.raises(MedIntakeError, match="tokenizer is not the one"):
        Classifier.from_pretrained(copy)
