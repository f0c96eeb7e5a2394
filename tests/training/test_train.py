import re
import runpy
import sys
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard

from hf_medintake import Classifier, MedIntakeTokenizer, evaluate
from hf_medintake.cli import main
from hf_medintake.data.corpus.seen import load_seen
from hf_medintake.training.start import FromScratch

QUICK = ["--epochs", "3", "--batch-size", "8"]


def test_the_paper_preset_learns_and_stops_early(medintake, table, tmp_path, results, steps):
    options = ["--preset", "paper", "--batch-size", "8", "--patience", "3"]
    printed = medintake("train", table, "--output", tmp_path / "m", *options)
    assert "Validation F1 1.000" in printed
    assert len(steps) < 200
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    card = ModelCard.load(tmp_path / "m" / "README.md")
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}["f1"] == 1
    assert results(tmp_path / "m")["validation_posts"] == 9


def test_the_bundled_model_learns_new_labels_before_it_is_tuned(
    medintake, rows, write_csv, tmp_path
):
    own = [(text, "wants" if label == "possible_intake" else "other") for text, label in rows]
    options = ["--epochs", "1", "--learning-rate", "1e-9", "--output", tmp_path / "m"]
    printed = medintake("train", write_csv(tmp_path / "own.csv", own), *options)
    classifier = Classifier.from_pretrained(tmp_path / "m")
    assert classifier.predict(["i need aleve now", "i took aleve"]) == ["wants", "other"]
    assert re.search(r"Starting model, with a new last layer +1\.000 +\S+ to 1\.000", printed)
    assert "# Classifier of posts: `other`, `wants`" in (tmp_path / "m" / "README.md").read_text()


def test_tuning_that_does_harm_is_undone(medintake, rows, write_csv, learned, tmp_path, weights):
    labels = [label for _, label in rows]
    wrong = [(text, labels[row - 1]) for row, (text, _) in enumerate(rows)]
    write_csv(tmp_path / "data" / "train.csv", wrong[:75])
    write_csv(tmp_path / "data" / "dev.csv", rows[75:])
    options = ["--model", learned, "--learning-rate", "0.1", *QUICK, "--refit"]
    printed = medintake("train", tmp_path / "data", *options, "--output", tmp_path / "m")
    assert re.search(r"Starting model +1\.000 .* kept", printed)
    torch.testing.assert_close(weights(tmp_path / "m"), weights(learned))
    assert "these are the starting weights" in (tmp_path / "m" / "README.md").read_text()


def test_a_model_no_better_than_a_guess_is_not_saved(medintake, rows, write_csv, learned, tmp_path):
    swapped = {"intake": "possible_intake", "possible_intake": "intake", "non_intake": "non_intake"}
    data = write_csv(tmp_path / "own.csv", [(text, swapped[label]) for text, label in rows])
    options = ["--model", learned, "--epochs", "1", "--output", tmp_path / "m"]
    assert "no model was saved" in medintake("train", data, *options, fails=True)
    assert not (tmp_path / "m").exists()


def test_a_class_that_the_data_lacks_is_reported_and_kept(
    rows, table, write_csv, learned, tmp_path, results, capsys
):
    # Its posts are there under another label, so hard labels would erase the class at once.
    merged = [(text, label.replace("possible", "non")) for text, label in rows]
    write_csv(tmp_path / "data" / "train.csv", merged[:75])
    write_csv(tmp_path / "data" / "dev.csv", [r for r in rows[75:] if r[1] != "possible_intake"])
    options = ["--model", learned, "--learning-rate", "0.02", *QUICK, "--output", tmp_path / "m"]
    assert main(["train", *map(str, [tmp_path / "data", *options])]) == 0
    assert "No training post has the label 'possible_intake'" in capsys.readouterr().err
    assert results(tmp_path / "m")["kept"] == "trained"
    assert evaluate(table, model=tmp_path / "m")["by_class"]["possible_intake"]["recall"] > 0.9


def test_a_new_vocabulary_names_nobody(tmp_path):
    posts = [f"{verb} advil with zbrojkiewicz" for verb in ("took", "need", "try")]
    model, _ = FromScratch().build(posts, ["a", "b"])
    model.save_pretrained(tmp_path)
    assert {"advil", "with"} <= set(MedIntakeTokenizer.from_pretrained(tmp_path).words)
    assert not any(b"zbrojkiewicz" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_seed_reproduces_the_run_through_an_interruption(
    medintake, table, learned, tmp_path, steps, weights, from_scratch, monkeypatch
):
    monkeypatch.setattr("hf_medintake.training.run.require_better_than_guessing", lambda *_: None)

    def train(name, seed):
        start = ["--preset", "paper"] if from_scratch else ["--model", learned]
        options = [*start, "--seed", seed, *QUICK, "--output", tmp_path / name]
        return main(["train", str(table), *map(str, options)])

    assert train("whole", 1) == train("other", 2) == 0
    steps.interrupt_at = 25
    assert train("resumed", 1) == 130
    assert not (tmp_path / "resumed").exists()
    (half_written,) = (tmp_path / "resumed.work").glob("*/checkpoint-20/trainer_state.json")
    half_written.write_text("{")
    steps.clear()
    assert train("resumed", 1) == 0
    assert steps[0] == 10
    torch.testing.assert_close(weights(tmp_path / "resumed"), weights(tmp_path / "whole"))
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(tmp_path / "other"), weights(tmp_path / "whole"))


def test_refit_trains_on_every_row(medintake, table, rows, learned, tmp_path, results):
    for name, options in (("first", []), ("refit", ["--refit"])):
        medintake("train", table, "--model", learned, *QUICK, "--output", tmp_path / name, *options)
    assert results(tmp_path / "refit")["validation"] == results(tmp_path / "first")["validation"]
    assert len(load_seen(tmp_path / "first")) < len(load_seen(tmp_path / "refit")) == len(rows)


def test_nothing_is_overwritten_unasked(medintake, table, learned, tmp_path):
    command = ["train", table, "--model", learned, "--epochs", "1", "--output", tmp_path / "m"]
    medintake(*command)
    (tmp_path / "m" / "notes.txt").write_text("mine")
    assert "--overwrite" in medintake(*command, fails=True)
    medintake(*command, "--overwrite")
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"
    assert "other files" in medintake(*command[:-1], tmp_path, "--overwrite", fails=True)


def test_rows_that_the_starting_model_has_seen_are_never_scored(
    medintake, table, rows, write_csv, learned, tmp_path, results
):
    medintake("train", table, "--model", learned, "--epochs", "1", "--output", tmp_path / "a")
    copies = [(f"RT @someone: {text.upper()}!", label) for text, label in rows]
    again = ["train", write_csv(tmp_path / "copies.csv", copies), "--model", tmp_path / "a"]
    medintake(*again, "--epochs", "1", "--folds", "3", "--refit", "--output", tmp_path / "b")
    folds = results(tmp_path / "b")["cross_validation"]["folds"]
    assert sum(fold["posts"] for fold in folds) == results(tmp_path / "a")["validation_posts"]
    again[-1] = tmp_path / "b"
    assert "has not trained on" in medintake(*again, "--output", tmp_path / "c", fails=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vectors", "x.vec"], "needs --preset"),
        (["--preset", "paper", "--vectors", "x.vec"], "no word-vector file"),
        (["--preset", "paper", "--positive", "nope"], "not one of the classes"),
        (["--folds", "1"], "at least 2"),
    ],
)
def test_wrong_options(medintake, table, tmp_path, options, message):
    assert message in medintake("train", table, "--output", tmp_path / "m", *options, fails=True)
    assert not any(tmp_path.iterdir())


def test_two_processes_under_accelerate(
    in_two_processes, rows, write_csv, learned, tmp_path, results
):
    own = write_csv(tmp_path / "own.csv", [(text, text.split()[1]) for text, _ in rows])
    printed = in_two_processes("train", own, "--model", learned, *QUICK, "--output", tmp_path / "m")
    assert printed.count("Saved to") == 1
    assert results(tmp_path / "m")["processes"] == 2
    assert Classifier.from_pretrained(tmp_path / "m").predict_proba(["hi"]).shape == (1, 3)


def test_the_plain_trainer_script(rows, tmp_path, monkeypatch):
    classes = {"intake": 1, "possible_intake": 2, "non_intake": 3}
    lines = [
        f"{10**17 + n}\tu{n}\t{classes[label]}\t{text}\n" for n, (text, label) in enumerate(rows)
    ]
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "train.txt").write_text("".join(lines[:75]))
    (tmp_path / "corpus" / "dev.txt").write_text("".join(lines[75:]))
    script = Path(__file__).parents[2] / "scripts" / "train_with_trainer.py"
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "corpus"), str(tmp_path / "m")])
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    runpy.run_path(str(script), run_name="__main__")
    assert Classifier.from_pretrained(tmp_path / "m").predict(["i took advil"]) == ["intake"]
