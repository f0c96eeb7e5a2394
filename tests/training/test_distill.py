import shutil

import pytest
from transformers import BertweetTokenizer

from hf_medintake import Classifier, MedIntakeTokenizer
from hf_medintake.cli import main
from hf_medintake.training.labelling import STATE_SIZE, Labeller
from hf_medintake.training.post_labelling import PostLabeller


@pytest.fixture
def command(table, rows, encoder, checkpoint, tmp_path):
    posts = [f"{text} friend" for text, _ in rows] + ["i took advil today " * 300, "😀"]
    (tmp_path / "posts.txt").write_text("\n".join(posts), encoding="utf-8")
    (tmp_path / "ordinary.txt").write_text("\n".join(f"i took a nap {n}" for n in "abcdefghij"))
    return [
        *("distill", table, "--output", tmp_path / "m", "--model", checkpoint),
        *("--unlabelled", tmp_path / "posts.txt", "--negatives", tmp_path / "ordinary.txt"),
        *("--teacher", encoder, "--teacher-epochs", "20", "--teacher-learning-rate", "0.02"),
        *("--epochs", "10", "--batch-size", "16", "--learning-rate", "0.02"),
    ]


def test_each_stage_is_done_once(medintake, command, tmp_path, steps, results, monkeypatch):
    steps.interrupt_at = 90  # Only the student gets this far.
    assert main(list(map(str, command))) == 130
    (teacher,) = (tmp_path / "m.work").glob("teacher-*")

    steps.clear()
    with monkeypatch.context() as patch:
        patch.delattr(Labeller, "_write_shard")
        medintake(*command)
    assert steps[0] > 60
    assert results(tmp_path / "m")["teacher_validation"]["f1"] == 1
    posts = ["i took advil friend", "i need xanax friend", "i took a nap"]
    labels = Classifier.from_pretrained(tmp_path / "m").predict(posts)
    assert labels == ["intake", "possible_intake", "non_intake"]

    medintake(*command, "--teacher", teacher, "--epochs", "1", "--output", tmp_path / "other")
    assert not list((tmp_path / "other.work").glob("teacher-*"))

    backwards = ["non_intake", "possible_intake", "intake"]
    labeller = PostLabeller(str(teacher), tmp_path / "cache", labels=backwards, sample=posts)
    labelled = labeller.examples(["i took advil for my head!", "😀", "you should try xanax"])
    assert [example.probabilities.argmax() for example in labelled[::2]] == [2, 0]
    assert [example.states.shape for example in labelled] == [(n, STATE_SIZE) for n in (7, 0, 4)]


def test_two_processes_under_accelerate(in_two_processes, command, tmp_path, results):
    printed = in_two_processes(*command, "--teacher-epochs", "1", "--epochs", "1")
    assert printed.count("Saved to") == 1
    assert results(tmp_path / "m")["processes"] == 2


def test_validation_posts_are_not_taught(medintake, rows, write_csv, encoder, checkpoint, tmp_path):
    write_csv(tmp_path / "data" / "train.csv", rows[:60])
    held_out = write_csv(tmp_path / "data" / "dev.csv", rows[60:])
    command = ["distill", tmp_path / "data", "--output", tmp_path / "m", "--model", checkpoint]
    error = medintake(*command, "--teacher", encoder, "--unlabelled", held_out, fails=True)
    assert "no unlabelled post is left" in error


def test_a_teacher_with_a_slow_tokenizer(medintake, command, encoder, tmp_path, results):
    slow = shutil.copytree(encoder, tmp_path / "slow", ignore=shutil.ignore_patterns("token*"))
    (tmp_path / "vocab.txt").write_text("i 1\n")
    (tmp_path / "bpe.codes").write_text("t o 1\n")
    BertweetTokenizer(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes")).save_pretrained(
        slow
    )
    medintake(*command, "--teacher", slow, "--teacher-epochs", "1", "--epochs", "1")
    assert results(tmp_path / "m")["distilled_posts"] > 0


def test_test_posts_add_no_words(medintake, encoder, rows, write_csv, tmp_path):
    held_out = ["quokka alpha", "quokka beta"]
    write_csv(tmp_path / "data" / "train.csv", rows)
    write_csv(tmp_path / "data" / "test.csv", [(text, "non_intake") for text in held_out])
    (tmp_path / "posts.txt").write_text("\n".join([*held_out, "wombat alpha", "wombat beta"]))
    medintake(
        *("distill", tmp_path / "data", "--output", tmp_path / "m", "--preset", "paper"),
        *("--unlabelled", tmp_path / "posts.txt", "--teacher", encoder, "--epochs", "1"),
    )
    words = MedIntakeTokenizer.from_pretrained(tmp_path / "m").words
    assert "wombat" in words and "quokka" not in words
