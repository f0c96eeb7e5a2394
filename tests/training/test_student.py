from types import SimpleNamespace

import numpy as np
import pytest
import torch

from hf_medintake.training import student
from hf_medintake.training.labelling import STATE_SIZE

TEXTS = ["i took advil today", "you should try"]


def loss_of(learner, tokenizer, examples):
    rows = student._Encoded(examples, tokenizer)
    return learner(**student._collate([rows[index] for index in range(len(rows))]))["loss"].item()


def test_the_loss_is_cross_entropy_and_the_error_of_the_states(build_model, tokenizer):
    model, target = build_model(), np.array([0.7, 0.2, 0.1], np.float32)
    learner = student._Student(model).eval()
    output = model(**tokenizer(TEXTS[0], return_tensors="pt"), output_hidden_states=True)
    entropy = -(output.logits.log_softmax(dim=1).detach().numpy() * target).sum()
    states = learner.probe.linear(output.hidden_states[0][0]).detach().numpy()
    assert states.shape == (4, STATE_SIZE)
    for given, error in [(None, 0), (states, 0), (states + 0.5, 0.25)]:
        loss = loss_of(learner, tokenizer, [student.DistillationExample(TEXTS[0], target, given)])
        assert loss == pytest.approx(entropy + student.STATE_WEIGHT * error, abs=1e-4)


def test_a_buried_post_is_lost_among_ordinary_words(build_model, tokenizer):
    learner = student._Student(build_model()).eval()
    encoded, starts = learner.model.medintake.read(
        **tokenizer(TEXTS, padding=True, return_tensors="pt")
    )
    posts = starts.nonzero()[:, 0]
    buried = learner._buried(encoded, posts, posts == 1)
    assert torch.allclose(buried[1], encoded.posts[1], atol=1e-5)
    assert (buried[0] - encoded.posts[1]).norm() < 0.1 * (
        encoded.posts[0] - encoded.posts[1]
    ).norm()


def test_calibration_undoes_overconfidence(build_model, tokenizer):
    logits = np.random.default_rng(0).normal(size=(20_000, 3)).astype(np.float32)
    labels = (logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)
    trainer = SimpleNamespace(eval_dataset=None, predict=lambda _: (1.6 * logits, labels, None))
    scale = student.calibration_scale(trainer)
    assert scale == pytest.approx(1 / 1.6, abs=0.02)

    model, posts = build_model(), tokenizer(TEXTS, padding=True, return_tensors="pt")
    before = model(**posts).logits
    student.scale_logits(model, scale)
    assert torch.allclose(model(**posts).logits, scale * before, atol=1e-6)
