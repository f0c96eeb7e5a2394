import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open

from hf_medintake import Classifier, MedIntakeError, Scanner, evaluate, pretrained_path, scan_spark
from hf_medintake.pretrained import teacher_path
from hf_medintake.runtime import accurate
from hf_medintake.teachers.int8 import Int8Linear
from hf_medintake.teachers.post_teacher import PostTeacher


@pytest.fixture
def texts(rows):
    return [text for text, _ in rows[::7]]


def test_only_doubted_posts_are_revised(checkpoint, teachers, texts, monkeypatch):
    small = Classifier.from_pretrained(checkpoint).predict_proba(texts)
    monkeypatch.setattr(accurate, "SURE_OF_LABEL", sure := np.median(small.max(axis=1)))
    classifier = Classifier.from_pretrained(checkpoint, accurate=teachers["intake"])
    taught, share = PostTeacher(teachers["intake"]).predict_proba(texts), accurate.LABEL_SHARE
    expected = np.where(small.max(1, keepdims=True) < sure, small + share * (taught - small), small)
    assert classifier.predict_proba(texts) == pytest.approx(expected, abs=1e-6)
    alone = [pickle.loads(pickle.dumps(classifier)).predict_proba([text])[0] for text in texts[:3]]
    assert np.array(alone) == pytest.approx(expected[:3], abs=1e-6)


def test_missing_and_overlong_posts_keep_the_small_models_answer(checkpoint, teachers, monkeypatch):
    monkeypatch.setattr(accurate, "SURE_OF_LABEL", 1.1)
    posts = [None, "i took advil " * 300]
    revised = Classifier.from_pretrained(checkpoint, accurate=teachers["intake"]).predict_proba(
        posts
    )
    np.testing.assert_array_equal(
        revised, Classifier.from_pretrained(checkpoint).predict_proba(posts)
    )


def test_the_commands_use_the_bundled_teachers(
    medintake, table, checkpoint, drug_use_checkpoint, teachers, monkeypatch
):
    for name in ("SURE_OF_LABEL", "SURE_OF_STATUS", "LABEL_SHARE", "DRUG_USE_SHARE"):
        monkeypatch.setattr(accurate, name, 1)
    monkeypatch.setattr(accurate, "teacher_path", teachers.get)
    assert evaluate(table, model=checkpoint)["f1"] < 0.7
    assert "F1 1.000" in medintake("evaluate", table, "--model", checkpoint, "--accurate")
    printed = medintake("predict", "i need advil lol", "--model", checkpoint, "--accurate")
    assert printed.startswith("possible_intake")
    scanned = medintake("scan", table, "--model", drug_use_checkpoint, "--accurate").splitlines()
    assert [json.loads(row)["status"] for row in scanned] == ["taking", "planned", "general"] * 30


def test_a_scan_is_the_same_alone_together_and_on_spark(
    spark, drug_use_checkpoint, teachers, texts
):
    scanner = Scanner(model=drug_use_checkpoint, accurate=teachers["drug_use"], threads=1)
    assert scanner.provenance.models["teacher"].startswith("drug_use, weights ")
    posts = [*texts, "i took advil and xanax " + "today " * 700]
    together = scanner.scan(posts)
    assert "teacher" in scanner.provenance.models
    alone = [p for post in posts for p in scanner.scan([post])["p_used"].to_pylist()]
    assert together["p_used"].to_pylist() == pytest.approx(alone, abs=1e-6)
    frame = spark.createDataFrame([(post,) for post in posts], "text string").coalesce(1)
    on_spark = [row.p_used for row in scan_spark(frame, scanner).collect()]
    assert on_spark == pytest.approx(alone, abs=1e-6)


def test_other_labels_are_refused():
    with pytest.raises(MedIntakeError, match="needs a model of 'intake'"):
        Classifier.from_pretrained(pretrained_path("adr"), accurate=True)


def test_offline_the_error_says_what_to_fetch(teachers, tmp_path, capsys):
    config = shutil.copytree(teachers["intake"], tmp_path / "adapter") / "adapter_config.json"
    base = {"base_model_name_or_path": "nobody/nothing", "revision": "a" * 40}
    config.write_text(json.dumps(json.loads(config.read_text()) | base))
    with pytest.raises(
        MedIntakeError, match=f"hf download nobody/nothing .* --revision {'a' * 40}"
    ):
        Classifier.from_pretrained(accurate=config.parent)
    assert "(1 MB)" in capsys.readouterr().err


def test_int8_is_close_and_takes_nothing_from_other_rows():
    torch.manual_seed(0)
    layer, inputs = (
        torch.nn.Linear(64, 32),
        torch.randn(2, 5, 64) * torch.tensor([1, 100])[:, None, None],
    )
    with torch.no_grad():
        rounded = Int8Linear(layer)
        assert (rounded(inputs)[0] - layer(inputs[0])).abs().max() < 0.03
        assert rounded(inputs)[:1].equal(rounded(inputs[:1]))


def test_the_bundled_weights_are_small_and_their_bases_pinned():
    files = list(Path(pretrained_path()).parent.glob("*/*.safetensors"))
    assert sum(file.stat().st_size for file in files) < 50e6
    for file in files:
        with safe_open(file, "numpy") as weights:
            assert {weights.get_slice(name).get_dtype() for name in weights.keys()} <= {"F16", "U8"}  # noqa: SIM118
    for task in ("intake", "drug_use"):
        config = json.loads(Path(teacher_path(task), "adapter_config.json").read_text())
        assert config["base_model_name_or_path"].startswith("FacebookAI/roberta-")
        assert len(config["revision"]) == 40
