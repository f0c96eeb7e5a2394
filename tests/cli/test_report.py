import csv
import shutil
from pathlib import Path

import pytest

from hf_medintake import pretrained_path
from hf_medintake.data import LABELS
from hf_medintake.data.corpus.seen import fingerprints, save_seen
from tests.surveillance.made_up_scans import CLINIC, post, save, scan_of

PAGE = ("--output", "report.html")
EVERYTHING = (*PAGE, "--tables", "tables", "--timeline", "timeline.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("scan.csv", CLINIC)


def files():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize("scan", [CLINIC, scan_of()], ids=["clinic", "empty"])
def test_every_format_gives_the_same_report(medintake, tmp_path_factory, scan):
    scans, results = tmp_path_factory.mktemp("scans"), []
    for format in ("parquet", "csv", "tsv", "jsonl", "json.gz", "xlsx"):
        path = save(scans / f"scan.{format}", scan)
        medintake("report", path, *EVERYTHING, "--show-users", "--show-posts")
        results.append(files())
    assert all(result == results[0] for result in results)


def test_tables_name_nobody_unless_the_timeline_is_asked_for(medintake):
    medintake("report", "scan.csv", *PAGE, "--tables", "tables")
    assert [name for name, data in files().items() if data and b"ada_quill" in data] == ["scan.csv"]
    assert [row["intake"] for row in read_csv("tables/by_drug.csv")] == ["3", "2"]
    medintake("report", "scan.csv", "--timeline", "timeline.csv")
    assert read_csv("timeline.csv")[-1]["last_intake"] == "2024-04-01 01:30:00Z"


def test_a_drug_or_user_is_never_a_formula(medintake):
    medintake("report", save("odd.jsonl", scan_of(post("=1+1", user="@ada"))), *EVERYTHING)
    assert read_csv("tables/by_drug.csv")[0]["drug"] == "'=1+1"
    assert read_csv("timeline.csv")[0]["user"] == "'@ada"


def test_ambiguous_times_need_an_option(medintake):
    scan = save("dated.csv", scan_of(post(time="01/02/2024"), post(time="2024-02-01")))
    assert "dated.csv, row 1" in medintake("report", scan, *PAGE, fails=True)
    for option, dated in [(["--time-format", "%d/%m/%Y"], "2"), (["--allow-undated"], "1")]:
        medintake("report", scan, "--tables", "tables", *option)
        assert [row["posts"] for row in read_csv("tables/over_time.csv")] == [dated]
        assert read_csv("tables/overall.csv")[0]["posts"] == "2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "say what to write"),
        (["--output", "scan.csv"], "the report is an .html page"),
        ([*PAGE, "--tables", "tables", "--timeline", "scan.csv"], "is also an input"),
        ([*PAGE, "--tables", "tables", "--timeline", "tables/by_drug.csv"], "two outputs"),
        ([*PAGE, "--tables", "tables", "--timeline", "timeline.doc"], "must end in"),
        ([*PAGE, "--tables", "scan.csv"], "cannot be made a folder"),
        ([*PAGE, "--period", "decade"], "--period is one of"),
        ([*PAGE, "--time-column", "when"], "are for --validation"),
    ],
)
def test_a_mistake_writes_nothing(medintake, arguments, message):
    Path("report.html").write_text("yesterday's")
    before = files()
    assert message in medintake("report", "scan.csv", *arguments, fails=True)
    assert files() == before


def test_a_timeline_needs_users(medintake):
    scan = save("nobody.csv", CLINIC.drop_columns("user"))
    assert "needs users" in medintake("report", scan, *EVERYTHING, fails=True)


def test_another_model_is_corrected_only_by_its_own_errors(medintake, write_csv, rows):
    shutil.copytree(pretrained_path(), "mine")
    scan = save("mine.csv", scan_of(post(model="mine"), post(label="non_intake", model="mine")))
    # Half of the posts that the model calls intake are truly not, as this file has it.
    labelled = [(f"{text} too", "non_intake") for text, label in rows if label == "intake"]
    validation = ("--validation", write_csv(Path("labelled.csv"), [*rows, *labelled]))

    medintake("report", scan, *PAGE, "--tables", "tables")
    assert read_csv("tables/overall.csv")[0]["intake_rate"] == ""
    for wrong in (validation, ["--show-posts"], [*validation, "--model", pretrained_path()]):
        assert "name it with --model" in medintake("report", scan, *PAGE, *wrong, fails=True)
    assert "drop --model" in medintake("report", "scan.csv", *PAGE, "--model", "mine", fails=True)

    medintake("report", scan, *PAGE, "--tables", "tables", *validation, "--model", "mine")
    assert float(read_csv("tables/overall.csv")[0]["intake_rate"]) < 0.25
    assert "120 labelled posts supplied" in " ".join(Path("report.html").read_text("utf-8").split())

    save_seen(Path("mine"), fingerprints(text for text, label in rows if label == "intake"))
    refusal = medintake("report", scan, *PAGE, *validation, "--model", "mine", fails=True)
    assert "0 intake posts that the model was not trained on" in refusal


def test_validation_must_be_able_to_measure_errors(medintake, write_csv, rows):
    for labelled, message in [
        (rows[:9], "at least 10 of each class"),
        ([(text, label) for text, _ in rows for label in LABELS], "no better than guessing"),
        ([("took two advil", "cat"), ("took a nap", "dog")], "labels are 'cat', 'dog'"),
    ]:
        validation = ("--validation", write_csv(Path("labelled.csv"), labelled))
        assert message in medintake("report", "scan.csv", *PAGE, *validation, fails=True)
