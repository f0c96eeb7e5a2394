import csv
import datetime
import decimal
import json
import os
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hf_medintake.data import as_lists, atomic_file, read_posts, write_table
from hf_medintake.errors import MedIntakeError

FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
FORMULAS = ["=1+1", "+1", "-ish", "@friend took one", " =1", "'=1", "#N/A"]
LOOK_ALIKES = ["@a: b", "'@a: b'", "''@a: b", "<r>a</r>"]  # Of our guard, and of XlsxWriter's XML

awkward = st.sampled_from([*"\"',;\t\r\n =+-@\\\x00\x1b\x1f\ufeff1", "_x0041_", "text", "💊"])
cells = st.lists(awkward | st.characters(codec="utf-8"), max_size=8).map("".join)


def write(path, *tables, **options):
    with write_table(path, inputs=[], **options) as writer:
        for table in tables:
            writer.write(table)
    return path


@pytest.mark.parametrize("format", [*FORMATS, "csv.gz", "jsonl.zst", "tsv.bz2"])
@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(rows=st.lists(st.tuples(st.none() | cells, cells), max_size=6))
@example(rows=[(formula, "-5") for formula in FORMULAS + LOOK_ALIKES])
@example(rows=[("a\tb\nc\td", "1\n2\t3\t4")])
def test_what_is_written_reads_back_the_same(format, rows, read, tmp_path_factory):
    if format == "xlsx":  # Excel does not tell an empty cell from a missing one.
        rows = [(text or None, note or None) for text, note in rows]
    records = [{"text": t, "note": n, "id": str(i)} for i, (t, n) in enumerate(rows)]
    schema = pa.schema(dict.fromkeys(["text", "note", "id"], pa.string()))
    path = tmp_path_factory.getbasetemp() / f"round-trip.{format}"
    assert read(write(path, pa.Table.from_pylist(records, schema)), "table") == records


def test_a_row_with_no_values_survives_csv(read, tmp_path):
    assert read(write(tmp_path / "a.csv", pa.table({"text": ["a", None]}))) == ["a", None]


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    table = pa.table({"=text": FORMULAS, "id": [900000000000000001] * 7, "votes": ["-5"] * 7})
    with write(tmp_path / "a.csv", table).open() as file:
        rows = list(csv.reader(file))
    assert not any(row[0].lstrip().startswith(("=", "+", "-", "@")) for row in rows)
    assert rows[1][1:] == ["900000000000000001", "-5"]
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", table)).active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    assert sheet["B2"].value == "900000000000000001"


def test_json_values_come_out_as_they_went_in(save, tmp_path):
    records = [
        {"text": "a", "n": 2**70, "mixed": False, "user": {"id": 1}, "x": 2.0, "on": "2020-01-02"},
        {"text": "b", "n": 1, "mixed": 1.5, "user": {"tags": [1, "a"]}, "x": 0.1, "on": None},
    ]
    [posts] = read_posts([save("a.json", json.dumps(records))])
    lines = write(tmp_path / "out.jsonl", posts.table).read_text().splitlines()
    assert lines == [json.dumps(record, separators=(",", ":")) for record in records]


@pytest.mark.parametrize("format", FORMATS)
def test_columns_that_differ_are_all_kept(format, read, tmp_path):
    first = pa.table({"text": ["a"], "id": [900000000000000001], "late": [None]})
    second = pa.table({"id": [0.5], "text": ["b"], "late": [{"k": 1}], "new": ["yes"]})
    path = write(tmp_path / f"a.{format}", first, first[:0], second)
    assert read(path, "id") == ["900000000000000001", "0.5"]
    assert read(path, text_column="new") == [None, "yes"]
    assert read(path, "table")[1]["late"] in ({"k": 1}, '{"k":1}')


@pytest.mark.parametrize("format", FORMATS)
def test_every_parquet_type_can_be_written(format, read, tmp_path):
    columns = {
        "text": pa.array(["a"]).dictionary_encode(),
        "date": [datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)],
        "price": [decimal.Decimal("1.10")],
        "blob": [b"\xff"],
        "tags": [[datetime.date(2020, 1, 2)]],
        "flag": [True],
        "ratio": [float("nan")],
    }
    path = write(tmp_path / f"a.{format}", pa.table(columns))
    assert list(read(path, "table")[0]) == list(columns)
    assert read(path, "time")[0].startswith("2020-01-02T00:00:00")


def test_a_post_too_long_for_excel_is_refused_and_not_cut(tmp_path):
    with pytest.raises(MedIntakeError, match=r"Row 2 .*32,767"):
        write(tmp_path / "a.xlsx", pa.table({"text": ["x" * 40_000]}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", [*FORMATS, "csv.gz"])
def test_an_interruption_leaves_the_old_file(format, save, tmp_path):
    path = save(f"a.{format}", "old")
    with pytest.raises(KeyboardInterrupt), write_table(path, inputs=[]) as writer:
        writer.write(pa.table({"text": ["a"]}))
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def run_writing(path, *, before="", after=""):
    script = f"""
import os, resource, signal, sys
from hf_medintake.data import *
{before}
with write_table(sys.argv[1], inputs=[]) as writer:
    for posts in read_posts(["-"]):
        writer.write(posts.table)
    {after}
"""
    command = [sys.executable, "-c", script, path]
    return subprocess.run(command, input="took one\n" * 9_999, capture_output=True, text=True)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
def test_a_kill_or_a_full_disk_leaves_no_output(tmp_path):
    path = tmp_path / "a.jsonl"
    full = run_writing(path, before="resource.setrlimit(resource.RLIMIT_FSIZE, (9_999, 9_999))")
    assert "a.jsonl: cannot be written" in full.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())
    assert run_writing(path, after="os.kill(os.getpid(), signal.SIGKILL)").returncode == -9
    assert not path.exists()


def test_an_input_is_never_replaced(save, tmp_path):
    path = save("posts/a.csv", "text\na\n")
    (link := tmp_path / "link.csv").symlink_to(path)
    for output, source in [(path, path), (link, path), (path, path.parent)]:
        with (
            pytest.raises(MedIntakeError, match="also an input"),
            write_table(output, inputs=[source]),
        ):
            pass
    assert path.read_text() == "text\na\n"


def test_a_private_file_stays_private(save):
    path = save("a.txt", "old")
    path.chmod(0o600)
    with atomic_file(path) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("name", "message"), [("a.doc", "must end in"), ("no/a.csv", "No such")])
def test_a_wrong_destination_is_refused_before_any_work(name, message, tmp_path):
    with pytest.raises(MedIntakeError, match=message), write_table(tmp_path / name, inputs=[]):
        pytest.fail("work began")


@pytest.mark.parametrize("format", [None, "csv"])
def test_control_characters_do_not_reach_a_terminal(format, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    write("-", pa.table({"text": ["\x1b[2J\x9b\u202e💊"]}), format=format)
    assert "\\u001b[2J\\u009b\\u202e💊" in capsys.readouterr().out


@pytest.mark.parametrize("format", FORMATS)
def test_lists_read_back_from_any_format(format, save, tmp_path):
    words = [["nausea", "dry mouth"], [], ["a; b"], ["-ish"], ["[1]"], None]
    table = pa.table({"text": ["a"] * 7, "words": [["x"], *words], "starts": [[1, 20]] * 7})
    [posts] = read_posts([write(tmp_path / f"a.{format}", table[1:])])
    assert as_lists(posts.table["words"]).to_pylist() == [cell or [] for cell in words]
    assert as_lists(posts.table["starts"])[0].as_py() == ["1", "20"]
    if format in ("csv", "tsv", "xlsx"):
        assert posts.table["words"][0].as_py() == "nausea; dry mouth"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_kill_leaves_posts_only_beside_the_output_until_a_rerun(tmp_path, monkeypatch):
    (system := tmp_path / "system").mkdir()
    monkeypatch.setenv("TMPDIR", str(system))
    kill = "import xlsxwriter; xlsxwriter.Workbook.close = lambda _: os.kill(os.getpid(), 9)"
    assert run_writing(tmp_path / "a.xlsx", before=kill).returncode == -9
    assert not list(system.iterdir()) and list(tmp_path.glob(".a.xlsx.*/*"))
    write(tmp_path / "a.xlsx", pa.table({"text": ["a"]}))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.xlsx", "system"]


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_full_disk_is_an_error_on_unbuffered_output_too(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    redirect = f"os.dup2(os.open({str(tmp_path / 'a')!r}, os.O_CREAT | os.O_WRONLY), 1)"
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (9_999, 9_999))"
    assert (
        "standard output: cannot be written"
        in run_writing("-", before=f"{redirect}; {limit}").stderr
    )


def test_standard_output_is_not_added_to_an_input(save, monkeypatch):
    path = save("a.jsonl", '{"text": "a"}\n')
    with path.open("a") as appending:
        monkeypatch.setattr(sys, "stdout", appending)
        with (
            pytest.raises(MedIntakeError, match="goes to an input"),
            write_table("-", inputs=[path]),
        ):
            pass
