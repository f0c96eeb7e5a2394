"""Every system, on the model-written posts of `rows`."""

import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, set_seed

from hf_medintake.baselines import infynlp, xiong
from hf_medintake.baselines.catalogue import SYSTEMS, choose
from hf_medintake.baselines.embedded import EmbeddedWords
from hf_medintake.baselines.neural import RECIPE, train_network
from hf_medintake.baselines.resources import Resources
from hf_medintake.baselines.uknlp import AttentiveCNN

ODD_POSTS = ["", "🙂", "unheard of words", "i took advil " * 20]


def with_settings(trial, **settings):
    return replace(trial, resources=Resources(replace(trial.settings, **settings)))


def check(system, trial, round_):
    set_seed(0)
    predict = system(trial)
    scores = predict([*round_.texts, *ODD_POSTS])
    assert scores.sum(axis=1) == pytest.approx(1, abs=1e-3)
    predictions = scores[: len(round_.texts)].argmax(axis=1)
    assert (predictions == round_.scored["label"].to_numpy()).mean() > 0.8
    # A post's neighbours, and the padding that they bring, change nothing.
    np.testing.assert_allclose(predict(round_.texts[:1])[0], scores[0], atol=0.02)


@pytest.mark.parametrize("name", SYSTEMS)
def test_system_learns(name, trial, round_):
    check(SYSTEMS[name].load(), trial, round_)


def test_encoder_learns(encoder, trial, round_, tmp_path):
    # The fixture's weights are unseeded, and too narrow to learn from every draw.
    set_seed(0)
    folder = shutil.copytree(encoder, tmp_path / "wider")
    BertModel(BertConfig.from_pretrained(encoder, hidden_size=64)).save_pretrained(folder)
    patient = with_settings(trial, epochs=40, learning_rate=0.005)
    check(choose([str(folder)])[0].load(), patient, round_)


@pytest.mark.parametrize(
    ("name", "has_characters", "has_attention"),
    [
        ("full", True, True),
        ("no-char", False, True),
        ("no-attention", True, False),
        ("bilstm", False, False),
    ],
)
def test_ablations_remove_what_they_name(name, has_characters, has_attention, trial, monkeypatch):
    monkeypatch.setattr(xiong, "train_network", lambda trial, model, *_, **__: model.medintake)
    model = SYSTEMS[name].load()(trial)
    assert (model.words.char_cnn is not None) == has_characters
    assert (model.posts.attention is not None) == has_attention


def test_infynlp_keeps_its_best_configurations(trial, monkeypatch):
    right = np.eye(3)[trial.split.validation["label"].to_numpy()]
    tried = iter([Mock(return_value=np.roll(right, shift, axis=1)) for shift in (1, 0, 2)])
    monkeypatch.setattr(infynlp, "_draw", lambda *_: next(tried))
    predict = infynlp.infynlp(with_settings(trial, infynlp_tried=3, infynlp_kept=1))
    np.testing.assert_equal(predict(trial.validation_texts), right)


def test_uknlp_is_penalised_for_drift(trial):
    words = EmbeddedWords(trial)
    network = AttentiveCNN(trial, words)
    assert network.penalty() == 0
    train_network(trial, network, words.encode, RECIPE)
    assert network.penalty() > 0
    assert not network.embedding(torch.tensor([0])).any()
