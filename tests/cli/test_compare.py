import json
import subprocess
import sys

import pytest

from hf_medintake import pretrained_path
from hf_medintake.baselines.catalogue import SYSTEMS
from hf_medintake.baselines.outcomes import Outcome
from hf_medintake.cli import main


@pytest.fixture
def compare(medintake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hf_medintake.baselines.resources._ENCODER", "owner/missing")
    return lambda *options, **how: medintake("compare", *options, "--cache", "cache", **how)


@pytest.fixture
def trained(monkeypatch):
    """Lists the seeds of the runs that are made. Setting `interrupt_at` acts as Ctrl-C."""

    class Runs(list):
        interrupt_at = None

    runs, measure = Runs(), Outcome.measure

    def record(system, trial, texts):
        if len(runs) == runs.interrupt_at:
            runs.interrupt_at = None
            raise KeyboardInterrupt
        runs.append(trial.seed)
        return measure(system, trial, texts)

    monkeypatch.setattr(Outcome, "measure", record)
    return runs


def test_list_needs_no_data_and_imports_nothing_heavy():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'sklearn', 'spacy']));"
        "from hf_medintake.cli import main; main(['compare', '--list'])"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert [line.split()[0] for line in printed.splitlines()] == [*SYSTEMS, "OWNER/NAME"]


def test_the_same_rows_are_printed_and_written(compare, table, tmp_path):
    options = [table, "--systems", "svm, full", "--seeds", "2", "--epochs", "1"]
    printed = compare(*options, "--output", "rows.json")
    svm, full = json.loads((tmp_path / "rows.json").read_text())
    assert (svm["system"], svm["f1"], svm["against"], svm["posts"]) == ("svm", 1, "full", 18)
    assert svm["difference"] == pytest.approx(1 - full["f1"])
    assert full["f1"] == pytest.approx(sum(full["f1_by_run"]) / 2)
    assert full["p_value"] is None
    assert full["f1_interval"][0] <= full["f1"] <= full["f1_interval"][1]

    compare(*options, "--output", "rows.md")
    written = (tmp_path / "rows.md").read_text()
    assert written.splitlines()[3].replace("|", "").split() == printed.splitlines()[2].split()
    assert "Word vectors are random" in written


def test_finished_runs_are_reused_for_the_very_same_inputs(
    compare, table, rows, write_csv, trained, tmp_path
):
    options = ["--systems", "nb,svm", "--seeds", "2"]
    trained.interrupt_at = 3
    assert main(["compare", str(table), *options, "--cache=cache", "--output=rows.json"]) == 130
    assert not (tmp_path / "rows.json").exists()
    assert len(list((tmp_path / "cache").iterdir())) == 3
    compare(table, *options, "--epochs", "3")  # Neither system has epochs.
    assert trained == [0, 1, 0, 1]

    next((tmp_path / "cache").iterdir()).write_text("{")
    compare(table, *options)
    assert len(trained) == 5
    compare(table, *options, "--positive", "intake")
    assert len(trained) == 9
    compare(write_csv(tmp_path / "edited.csv", [("i took tea", "intake"), *rows[1:]]), *options)
    assert len(trained) == 13
    assert not any("advil" in file.read_text() for file in (tmp_path / "cache").iterdir())


def test_a_changed_resource_is_trained_on_again(compare, table, trained, tmp_path):
    for cluster in ("01", "01", "10"):
        (tmp_path / "clusters.txt").write_text(f"{cluster}\tadvil\t7\n01\txanax\t5\n")
        compare(table, "--systems", "nrc", "--clusters", "clusters.txt")
    assert len(trained) == 2


def test_changed_code_is_trained_on_again(compare, table, trained, monkeypatch):
    compare(table, "--systems", "nb")
    monkeypatch.setattr("hf_medintake.baselines.comparison.code_identity", lambda module: module)
    compare(table, "--systems", "nb")
    assert len(trained) == 2


def test_folds_score_every_post(compare, table, rows, tmp_path):
    compare(table, "--systems", "nb", "--folds", "3", "--output", "rows.json")
    [row] = json.loads((tmp_path / "rows.json").read_text())
    assert (row["posts"], len(row["f1_by_run"])) == (len(rows), 3)


def test_the_corrector_finds_listed_drugs_that_training_never_met(
    compare, rows, write_csv, tmp_path
):
    train = [(text, int("advil" in text)) for text, _ in rows]
    write_csv(tmp_path / "data" / "train.csv", train)
    test = [("i need advil now", 1), ("i need newdrug now", 1), ("i need tea now", 0)]
    write_csv(tmp_path / "data" / "test.csv", test)
    (tmp_path / "drugs.txt").write_text("Newdrug\n")
    compare(
        "data", "--systems", "svm", "--corrector", "--drug-list", "drugs.txt", "--output", "r.json"
    )
    found = json.loads((tmp_path / "r.json").read_text())
    assert {row["system"]: row["recall"] for row in found} == {"svm": 0.5, "svm+corrector": 1}


def test_labels_stay_text_in_markdown(compare, rows, write_csv, tmp_path):
    own = [(text, "<b>[a](b)|*" if label == "intake" else "no") for text, label in rows]
    compare(write_csv(tmp_path / "own.csv", own), "--systems", "nb", "--output", "rows.md")
    assert r"F1 is over \<b\>\[a\](b)\|\*." in (tmp_path / "rows.md").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--systems", "nb,uzh-logrg"], "did you mean uzh-logreg?"),
        (["--systems", "nb,"], "no system ''"),
        (["--systems", "nb,owner/missing"], "cannot be loaded"),
        (["--systems", f"nb,{pretrained_path()}"], "this package's models"),
        (["--systems", "nb,full", "--vectors", "missing.vec"], "no word-vector file"),
        (["--systems", "nb,full", "--vectors", "prose.txt"], "not a word2vec"),
        (["--systems", "nb,nrc", "--clusters", "prose.txt"], "a cluster, a tab and a word"),
        (["--systems", "nb,uzh-svm", "--spacy-model", "missing"], "cannot be loaded"),
        (["--corrector"], "two classes"),
        (["--positive", "nope"], "not one of the classes"),
        (["--folds", "100"], "needs 100 different posts"),
        (["--output", "rows.csv"], ".json or .md"),
        (["--output", "missing/rows.md"], "no folder"),
        (["--uknlp-members", "0"], "at least 1"),
    ],
)
def test_wrong_options_fail_before_training(compare, table, trained, tmp_path, options, message):
    (tmp_path / "prose.txt").write_text("not a table of anything\n")
    assert message in compare(table, *options, fails=True)
    assert not trained


def test_unfit_data_is_refused(compare, rows, write_csv, tmp_path):
    assert "there are 9" in compare(write_csv(tmp_path / "few.csv", rows[:9]), fails=True)
    alike = write_csv(tmp_path / "alike.csv", [(text, "yes") for text, _ in rows])
    assert "has the label 'yes'" in compare(alike, fails=True)
    posts = tmp_path / "posts.json"
    posts.write_text(json.dumps([{"text": text, "label": label} for text, label in rows]))
    assert "among the inputs" in compare(posts, "--output", "posts.json", fails=True)


def test_a_missing_extra_says_what_to_install(compare, table, monkeypatch):
    monkeypatch.delitem(sys.modules, "hf_medintake.baselines.nrc", raising=False)
    monkeypatch.setitem(sys.modules, "snowballstemmer", None)
    assert '".[baselines]"' in compare(table, "--systems", "nb,nrc", fails=True)
