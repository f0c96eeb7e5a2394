import json
import subprocess
import sys

import pytest
from pyarrow import parquet

from hf_medintake import Scanner, sample_path, scan
from hf_medintake.cli import main


@pytest.fixture
def timelines(tmp_path, write_csv):
    for user, drug in [("a", "advil"), ("b", "xanax"), ("c", "aspirin")]:
        rows = [(user, "nice day"), (user, f"took {drug}")]
        write_csv(tmp_path / "in" / f"{user}.csv", rows, header=("user", "text"))
    return tmp_path / "in"


@pytest.fixture
def scanned_users(monkeypatch):
    users, scan_batch = [], Scanner.scan_batch

    def watched(self, posts, first_row):
        users.append(posts.user[0].as_py())
        return scan_batch(self, posts, first_row)

    monkeypatch.setattr(Scanner, "scan_batch", watched)
    return users


def test_the_command_gives_the_functions_rows(medintake, tmp_path):
    medintake("scan", "--sample", "--output", tmp_path / "scan.parquet")
    assert parquet.read_table(tmp_path / "scan.parquet") == scan(sample_path())


def test_rows_count_on_through_files_and_name_them(medintake, timelines):
    rows = [json.loads(line) for line in medintake("scan", timelines).splitlines()]
    assert [(r["row"], r["user"], r["file"][-5:]) for r in rows] == [
        (1, "a", "a.csv"),
        (3, "b", "b.csv"),
        (5, "c", "c.csv"),
    ]


@pytest.mark.parametrize(
    ("change", "again"), [(None, ["c"]), ("file", ["a", "c"]), ("drugs", ["a", "b", "c"])]
)
def test_a_scan_resumes_with_what_is_unchanged(medintake, timelines, scanned_users, change, again):
    output, last = timelines / "scan.csv", (timelines / "c.csv").read_bytes()
    (timelines / "c.csv").write_text("x,y\n1,2\n")
    medintake("scan", timelines, "--output", output, fails=True)
    assert not output.exists()

    (timelines / "c.csv").write_bytes(last)
    if change == "file":
        (timelines / "a.csv").write_text("user,text\na,took motrin\n")
    settings = ["--drugs", "xanax,aspirin"] if change == "drugs" else []
    scanned_users.clear()
    medintake("scan", timelines, "--output", output, *settings)
    assert scanned_users == again

    resumed = output.read_bytes()
    output.unlink()
    left = ["a.csv", "b.csv", "c.csv", "scan.csv.provenance"]
    assert sorted(path.name for path in timelines.iterdir()) == left
    medintake("scan", timelines, "--output", output, *settings)
    assert output.read_bytes() == resumed


def test_an_archive_and_an_account_with_no_posts(medintake, tmp_path):
    archive = 'window.YTD.tweets.part0 = [{"tweet": {"id_str": "7", "full_text": "took advil"}}]'
    (tmp_path / "tweets.js").write_text(archive)
    (tmp_path / "none.json").write_text('{"meta": {"result_count": 0}}')
    printed = medintake(
        "scan", tmp_path / "none.json", tmp_path / "tweets.js", "--drugs=advil", "--drugs=xanax"
    )
    assert json.loads(printed).items() >= {"row": 0, "id": "7", "label": "intake"}.items()


def test_an_earlier_scan_is_not_taken_for_posts(medintake, timelines):
    medintake("scan", timelines, "--output", timelines / "scan.csv")
    assert "itself a scan" in medintake("scan", timelines, fails=True)


def test_the_output_replaces_no_input(medintake, timelines, write_csv, tmp_path):
    names = write_csv(tmp_path / "names.csv", [("zorblax",)], header=("name",))
    for output in (timelines / "a.csv", names):
        error = medintake("scan", timelines, "--names", names, "--output", output, fails=True)
        assert "also an input" in error


def test_a_scan_loads_no_heavy_library(tmp_path):
    code = (
        "import sys; from hf_medintake.cli import main;"
        "main(['scan', '--sample', '--output', sys.argv[1]]);"
        "print(*{'torch', 'transformers', 'pandas', 'sklearn', 'pyspark'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"]).strip() == b""


def test_one_long_file_resumes_even_from_a_torn_entry(medintake, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_medintake.data.sources.reader.BATCH_ROWS", 2)
    (posts := tmp_path / "posts.txt").write_text("took advil\n" * 8)
    output, scanned, scan_batch = tmp_path / "scan.csv", [], Scanner.scan_batch

    def interrupted(self, posts, first_row):
        scanned.append(first_row)
        if len(scanned) == 4:
            raise KeyboardInterrupt
        return scan_batch(self, posts, first_row)

    monkeypatch.setattr(Scanner, "scan_batch", interrupted)
    assert main(["scan", str(posts), "--output", str(output)]) == 130
    [journal] = (tmp_path / "scan.csv.work").iterdir()
    journal.write_bytes(journal.read_bytes()[:-9])
    medintake("scan", posts, "--output", output)
    assert scanned == [0, 2, 4, 6, 4, 6]
    assert sorted(tmp_path.iterdir()) == [posts, output, tmp_path / "scan.csv.provenance"]
    assert output.read_text() == medintake("scan", posts, "--output-format", "csv")


def test_equal_posts_in_two_files_are_two_posts_and_kept_columns_come_last(tmp_path, capsys):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("text,stars,file\ntook advil,5,x\n[deleted],1,y\n")
    (tmp_path / "notes.pdf").touch()
    assert main(["scan", str(tmp_path), "--keep", "stars,file"]) == 0
    printed = capsys.readouterr()
    first, second = map(json.loads, printed.out.splitlines())
    assert first["post"] != second["post"]
    assert list(first)[-3:] == ["file", "stars", "input_file"]
    assert printed.err == (
        "Read 4 posts as table (text: text); skipped 2 posts with no text, the files 'notes.pdf'.\n"
    )
