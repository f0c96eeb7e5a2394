import json
import shutil

import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hf_medintake import Classifier, MedIntakeError
from hf_medintake.runtime.checkpoint import locate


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
    build_model().save_pretrained(tmp_path)
    for file in tmp_path.glob("*.py"):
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


def test_another_models_tokenizer_is_refused(copy, tokenizer):
    type(tokenizer).from_words(reversed(tokenizer.words)).save_pretrained(copy)
    with pytest.raises(MedIntakeError, match="tokenizer is not the one"):
        Classifier.from_pretrained(copy)


def test_weights_that_make_no_model_are_refused(copy):
    weights = load_file(copy / "model.safetensors")
    weights["classifier.weight"] = weights["classifier.weight"][:, :4].copy()
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(MedIntakeError, match="do not make a model"):
        Classifier.from_pretrained(copy)
