import csv
from pathlib import Path

import pytest

from hf_medintake import summarize
from hf_medintake.surveillance.saving import save_report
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
        ([*PAGE, "--validation", "scan.csv"], "holds a model's answers"),
        ([*PAGE, "--fdr", "5"], "--fdr must be between"),
        ([*PAGE, "--drugs", "ibuprofin2"], "not a known drug"),
    ],
)
def test_a_mistake_writes_nothing(medintake, arguments, message):
    Path("report.html").write_text("yesterday's")
    before = files()
    assert message in medintake("report", "scan.csv", *arguments, fails=True)
    assert files() == before


def test_a_timeline_needs_users(medintake):
    scan = save("nobody.csv", CLINIC.drop_columns(["user", "user_key"]))
    assert "needs users" in medintake("report", scan, *EVERYTHING, fails=True)


def test_the_page_is_written_though_a_pipe_closes(monkeypatch):
    def closed(*_):
        raise BrokenPipeError

    summary = summarize("scan.csv")
    monkeypatch.setattr("hf_medintake.data.formats.writer._json_objects", closed)
    with pytest.raises(BrokenPipeError):
        save_report(summary, page="report.html", timeline="-")
    assert Path("report.html").exists()
