"""Every post is model-written."""

import json
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pytest

from hf_medintake import MedIntakeError, cohort, scan, summarize
from hf_medintake.data import read_tables
from hf_medintake.surveillance.provenance import read_provenance
from hf_medintake.surveillance.saving import save_scan
from tests.surveillance.made_up_scans import save

POSTS = {
    "who": ["ada", "ada", "bo", None, "ada"],
    "time": ["2024-01-05"] * 5,
    "text": ["took two ibuprofen", "bus is late", "nice day", "took ibuprofen", "took sertraline"],
}
PEOPLE = {"user": ["ada", "bo", "cy"], "index_date": ["2024-01-01"] * 3}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def table():
    return scan(POSTS, user_column="who")


def test_a_scan_records_what_it_read_and_how(table):
    summary = summarize(table)
    record = summary.provenance
    assert (record.version, record.posts, record.people) == (version("hf-medintake"), 5, 2)
    assert record.options == {"user_column": "who"} and b"ada" not in record.to_json().split(b'"')
    assert "5 posts by 2 authors" in summary.methods and "bundled, weights" in summary.methods


@pytest.mark.parametrize("name", ["scan.parquet", "scan.csv", "scan.xlsx", "scan.jsonl.gz"])
def test_every_format_keeps_it(table, name):
    save_scan(table, name)
    assert summarize(name).provenance == summarize(Path()).provenance == read_provenance(table)
    assert Path(f"{name}.provenance").exists() != name.endswith("parquet")


def test_it_follows_a_resaved_scan_and_never_other_rows(table):
    save_scan(table, "scan.csv")
    rows = pa.concat_tables(read_tables("scan.csv"))
    assert (
        summarize(save("scan.xlsx", rows.sort_by([("drug", "descending")]))).provenance.posts == 5
    )
    assert "no record came with it" in summarize(save("moved.csv", rows)).notes[0]
    assert summarize("moved.csv", provenance="scan.csv.provenance").provenance.posts == 5
    assert summarize(table.to_pandas(), provenance=table).provenance.posts == 5
    for filtered in (table.slice(1), save("scan.csv", rows.slice(1))):
        assert "is of other rows" in summarize(filtered).notes[0]
    with pytest.raises(MedIntakeError, match="not the record of these rows"):
        summarize(table.slice(1), provenance=table)
    Path("moved.csv.provenance").write_text("{")
    assert summarize("moved.csv").provenance is None


def test_scans_add_up_and_people_count_once(table):
    other = scan({"who": ["bo", "cy"], "text": ["took warfarin", "hello"]}, user_column="who")
    record = summarize([table, other, table]).provenance
    assert (record.posts, record.people, sorted(record.posts_by_person.values())) == (
        7,
        3,
        [1, 2, 3],
    )


def test_the_command_records_the_same_and_an_empty_scan_says_why(medintake, table):
    save("posts.csv", pa.table(POSTS))
    medintake("scan", "posts.csv", "--user-column", "who", "--output", "scan.csv")
    assert read_provenance("scan.csv") == read_provenance(table)
    medintake(
        "scan", "posts.csv", "--user-column", "who", "--drugs", "warfarin", "--output", "none.jsonl"
    )
    assert summarize("none.jsonl").drug_filter == ("warfarin",)
    assert summarize(["none.jsonl", "scan.csv"]).provenance.posts == 5
    with pytest.raises(MedIntakeError, match="limited to 'warfarin'"):
        cohort("none.jsonl", PEOPLE, {"all": (0, 9)}, drugs=["ibuprofen"])


def test_a_cohort_has_the_posts_of_those_who_named_no_drug(medintake):
    save("posts.csv", pa.table(POSTS))
    medintake(
        "scan", "posts.csv", "--user-column", "who", "--drugs", "warfarin", "--output", "scan.jsonl"
    )
    command = ("cohort", "scan.jsonl", "--people", save("people.csv", pa.table(PEOPLE)))
    command += ("--window", "before=-9:-1", "after=0:9", "--drugs", "warfarin")

    def exposures(*more):
        rows = map(json.loads, medintake(*command, *more).splitlines())
        return [(row["posts"], row["exposure"]) for row in rows]

    assert exposures()[::2] == [(3, "none"), (1, "none"), (0, "unobserved")]
    assert exposures("--posts", "posts.csv", "--user-column", "who")[:2] == [
        (3, "unobserved"),
        (3, "none"),
    ]
    assert "expected a name and two days" in medintake(*command, "--window", "x", fails=True)
