import json

import pandas as pd
import pytest

from hf_medintake import evaluate

HEADER = ("id", "text", "label", "drug")
TEST = [
    ("1", "took two advil", "intake", "advil"),
    ("2", "just took some tylenol for this headache", "non_intake", "tylenol"),
    ("3", "you should take an advil", "non_intake", "advil"),
    ("4", "I really need a xanax before this meeting", "possible_intake", ""),
]


@pytest.fixture
def data(write_csv, tmp_path):
    write_csv(tmp_path / "data" / "train.csv", [("9", "Took two ADVIL!", "intake", "")], HEADER)
    return write_csv(tmp_path / "data" / "test.csv", TEST, HEADER).parent


def test_the_report(medintake, data):
    report = json.loads(medintake("evaluate", data, "--by", "drug", "--errors", "5", "--json"))
    assert (report["split"], report["posts"], report["f1"]) == ("test", 4, 0.8)
    assert report["f1_interval"][0] < 0.8 < report["f1_interval"][1]
    assert report["confusion"] == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    assert report["without_training_texts"]["posts"] == 3
    assert report["by_class"]["intake"]["precision"] == 0.5
    by_drug = {drug: scores["f1"] for drug, scores in report["by_column"]["drug"].items()}
    assert by_drug == {"advil": 1, "tylenol": 0, "(none)": 1}
    assert [error["text"] for error in report["confident_errors"]] == [TEST[1][1]]


def test_posts_are_printed_only_on_request(medintake, data):
    printed = medintake("evaluate", data)
    assert printed.startswith("F1 0.800 (95% interval") and "true \\ predicted" in printed
    assert "headache" not in printed
    assert "headache" in medintake("evaluate", data, "--errors", "1")


def test_a_run_file_scores_as_its_model_does(medintake, data, tmp_path):
    run = tmp_path / "run.txt"
    medintake("predict", "--input", data / "test.csv", "--output", run, "--output-format", "run")
    assert run.read_text() == "1\t1\n2\t1\n3\t3\n4\t2\n"
    assert json.loads(medintake("evaluate", data, "--run", run, "--json"))["f1"] == 0.8


def test_mistakes_get_one_line(medintake, data, write_csv, tmp_path):
    assert "the columns are" in medintake("evaluate", data, "--by", "nope", fails=True)
    assert "no validation split" in medintake("evaluate", data, "--split", "validation", fails=True)
    other = write_csv(tmp_path / "other.csv", [("a", "cat"), ("b", "dog")])
    assert "--label-names" in medintake("evaluate", other, fails=True)


def test_prepare_counts_the_unavailable_tweets(medintake, tmp_path):
    (tmp_path / "ids").mkdir()
    lines = [f"{10**17 + n}\tsomeone\t{n + 1}\n" for n in range(3)]
    (tmp_path / "ids" / "training_set_1_ids.txt").write_text("".join(lines))
    (tmp_path / "tweets.jsonl").write_text(json.dumps({"id": 10**17, "text": "took advil"}))
    command = ["prepare", tmp_path / "ids", "--output", tmp_path / "prepared"]
    assert "--archive" in medintake(*command, fails=True)
    printed = medintake(*command, "--archive", tmp_path / "tweets.jsonl")
    assert printed.splitlines()[-1].split() == ["train", "1", "2"]


@pytest.mark.parametrize("command", [["predict", "--input"], ["scan"]])
def test_a_models_own_labels_are_not_gold(medintake, command, write_csv, tmp_path):
    posts = write_csv(tmp_path / "posts.csv", [row[:2] for row in TEST], HEADER[:2])
    medintake(*command, posts, "--output", tmp_path / "own.csv")
    assert "own predictions" in medintake("evaluate", tmp_path / "own.csv", fails=True)
    medintake("predict", "--input", tmp_path / "own.csv", "--output", tmp_path / "twice.csv")
    assert "own predictions" in medintake("evaluate", tmp_path / "twice.csv", fails=True)


def test_gold_labels_are_found_beside_predictions(medintake, data, tmp_path):
    medintake("predict", "--input", data / "test.csv", "--output", tmp_path / "both.csv")
    assert evaluate(tmp_path / "both.csv")["f1"] == 0.8


def test_a_table_in_memory_scores_as_its_file_does(data):
    records = [dict(zip(HEADER, row, strict=True)) for row in TEST]
    expected = evaluate(str(data / "test.csv"), by="drug")
    assert evaluate(records, by=["drug"]) == evaluate(pd.DataFrame(records), by="drug") == expected
