import subprocess
import sys
from collections import Counter
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from hf_medintake import MedIntakeError, summarize
from tests.surveillance.made_up_scans import CLINIC, cells, post, save, scan_of, simulated_scan

RELEASED = Path(__file__).parents[1] / "released_scan.csv"


@pytest.fixture(scope="module")
def summary():
    return summarize(CLINIC)


def test_posts_by_drug_leave_retweets_out(summary):
    counts = ("posts", "intake", "possible_intake", "non_intake", "reactions")
    assert cells(summary.by_drug, "drug", *counts) == [
        ("ibuprofen", 5, 3, 1, 1, 1),
        ("sertraline", 3, 2, 1, 0, 0),
    ]
    assert cells(summary.overall, *counts) == [(8, 5, 2, 1, 1)]
    assert (summary.retweets, summary.undated, summary.anonymous) == (1, 1, 1)
    assert (summary.first_day, summary.last_day) == (date(2024, 1, 5), date(2024, 12, 20))


def test_users_count_once_and_only_takers_reactions_count(summary):
    people = ("users", "takers", "takers_with_reaction", "people", "people_with_reaction")
    assert cells(summary.by_drug, *people) == [(3, 2, 1, 3, 1), (1, 1, 1, 2, 1)]
    assert cells(summary.overall, *people) == [(3, 2, 2, 4, 2)]


def test_a_reaction_to_another_drug_is_not_a_takers():
    scan = scan_of(post(user="ada"), post("aspirin", "non_intake", True, user="ada"))
    assert cells(summarize(scan).overall, "takers", "takers_with_reaction") == [(1, 0)]


def test_a_post_counts_once_in_each_class_of_its_drugs():
    scan = scan_of(
        post("sertraline", post="p1", brand="Zoloft"),
        post("fluoxetine", "non_intake", post="p1"),
        post("bupropion", "non_intake"),
        post("zorblax", drug_class="SSRI"),
    )
    summary = summarize(scan)
    by_class = {
        name: counts for name, *counts in cells(summary.by_class, "drug_class", "posts", "used")
    }
    assert (by_class["SSRI"], by_class["antidepressant"]) == ([2, 2], [2, 1])
    assert cells(summary.by_brand, "brand", "drug", "posts") == [("Zoloft", "sertraline", 1)]
    only = summarize(scan, drugs=["ssri"])
    assert only.by_drug["drug"].to_pylist() == ["fluoxetine", "sertraline", "zorblax"]
    assert "limited to ssri" in only.methods


def test_periods_are_in_utc_and_have_no_gaps(summary):
    assert summary.over_time["posts"].to_pylist() == [1, 4, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert summary.over_time["is_partial"].to_pylist() == [True, *[False] * 10, True]
    assert cells(summary.over_time, "period", "intake_rate")[2] == (date(2024, 3, 1), None)
    assert cells(summarize(CLINIC, period="year").by_drug_over_time, "drug", "period", "posts") == [
        ("ibuprofen", date(2024, 1, 1), 4),
        ("sertraline", date(2024, 1, 1), 3),
    ]


def test_the_timeline_spans_intake_posts_only(summary):
    def at(*moment):
        return datetime(2024, *moment, tzinfo=UTC)

    assert cells(summary.timeline, *summary.timeline.column_names[:6], "reactions") == [
        ("007", "ibuprofen", None, None, 1, 0, []),
        ("007", "sertraline", at(2, 10, 12), at(2, 10, 12), 1, 1, ["nausea"]),
        ("ada_quill", "ibuprofen", at(1, 5, 8), at(4, 1, 1, 30), 2, 1, ["nausea"]),
    ]


def test_without_labels_a_rate_is_the_counted_share():
    summary = summarize(
        scan_of(*[post()] * 85, *[post(reaction=True)] * 15, *[post(label="non_intake")] * 100)
    )
    assert cells(summary.by_drug, "intake_rate", "reaction_rate", "basis") == [
        (0.5, 0.15, "counted")
    ]
    assert "counted shares" in summary.methods


def test_without_authors_posts_are_counted_and_the_report_says_so():
    summary = summarize(CLINIC.drop_columns(["id", "user", "user_key", "time"]))
    assert cells(summary.overall, "posts", "users", "people") == [(8, None, 8)]
    assert len(summary.over_time) == len(summary.timeline) == 0
    assert "posts are counted in place of people" in " ".join(summary.notes)


def test_only_the_scans_post_makes_copies_and_the_longest_speaks():
    same = {"id": "1", "user": "ada", "time": "2024-01-01T08:00:00Z", "text": "took advil"}
    cut = post(label="non_intake", post="p1", text="My advil…", user="bo")
    summary = summarize(
        scan_of(post(**same), post(**same), cut, post(post="p1", text="My advil is down"))
    )
    assert cells(summary.overall, "posts", "intake", "users") == [(3, 3, 2)]
    assert (summary.copies, summary.anonymous) == (1, 0)


def test_sorting_splitting_and_resaving_change_nothing(tmp_path):
    scan = simulated_scan(150)
    shuffled = scan.take(np.random.default_rng(0).permutation(len(scan)))
    save(tmp_path / "a.csv", shuffled.slice(0, 100))
    save(tmp_path / "b.jsonl", shuffled.slice(100, 100))
    frame = shuffled.slice(200).to_pandas()
    expected = summarize(scan, show_posts=True)
    assert summarize([tmp_path, frame], show_posts=True) == expected


def test_a_spreadsheets_rounding_of_user_ids_merges_nobody():
    scan = scan_of(post(user="1198770000000000001"), post(user="1198770000000000002"))
    rounded = scan.drop_columns("user").append_column("user", [["1.19877E+18"] * 2])
    assert summarize(rounded).overall["users"][0].as_py() == 2
    with pytest.raises(MedIntakeError, match="rounded by a spreadsheet"):
        summarize(rounded.drop_columns("user_key"))


def test_figures_can_be_counted_again_from_the_rows():
    summary = summarize(simulated_scan(200))
    rows = summary.rows.to_pylist()
    latest = Counter((row["drug"], row["status"]) for row in rows if row["is_latest"])
    for line in summary.by_drug.to_pylist():
        own = [row for row in rows if row["drug"] == line["drug"]]
        assert [line[s] for s in ("taking", "planned")] == [
            latest[line["drug"], s] for s in ("taking", "planned")
        ]
        assert line["ever_stopped"] == sum(row["is_stop"] for row in own)
        assert line["switched"] == sum(bool(row["next_drug"]) for row in own)
    for level, name, reaction, people in cells(
        summary.reactions, "level", "name", "reaction", "people"
    ):
        if level != "class":
            assert people == len(
                {r["person"] for r in rows if r[level] == name and reaction in r["reactions"]}
            )


def test_a_released_scan_gets_the_figures_that_its_columns_allow(tmp_path):
    summary = summarize(RELEASED, show_posts=True)
    assert cells(summary.overall, "posts", "use_rate", "people_used") == [(114, None, None)]
    assert summary.overall["intake_rate"][0].as_py() == summary.overall["intake"][0].as_py() / 114
    assert len(summary.by_class) and len(summary.timeline) and not len(summary.reactions)
    assert all("drug" in dict(map(reversed, example.pieces)) for example in summary.examples)
    assert ["provenance is missing" in summary.notes[0], "no statuses" in summary.notes[1]] == [
        True
    ] * 2

    header, *lines = RELEASED.read_text("utf-8").splitlines()
    (tmp_path / "sorted.csv").write_text("\n".join([header, *sorted(lines, key=len)]), "utf-8")
    assert summarize(tmp_path / "sorted.csv", show_posts=True) == summary
    assert summarize([RELEASED, RELEASED]).by_drug == summary.by_drug


@pytest.mark.parametrize(
    ("scan", "message"),
    [
        (pa.table({"text": ["took two advil"]}), "scan, for it has no 'row', 'drug'"),
        (scan_of(post(), post(time="01/02/2024")), "row 2: the time '01/02/2024' is ambiguous"),
        (scan_of(post(time="2024-02-30T00:00:00Z")), "row 1: the time"),
        (scan_of(post(label="maybe")), "row 1: the label 'maybe' is not one of"),
        (scan_of(post(status="quit")), "row 1: the status 'quit' is not one of"),
        (scan_of(post(), post(p_adr=None)), "row 2: the p_adr is missing"),
        (scan_of(post(p_adr=80)), "the p_adr '80' is not a probability"),
        (None, "a table or a path, not this NoneType"),
        (scan_of(post("")), "the drug is missing"),
        (scan_of(post(), post(model="mine")), "mixes models, 'mine', 'the bundled model'"),
        ([CLINIC, RELEASED], "Only some of these scans"),
        (CLINIC.drop_columns("p_adr").append_column("p_adr", CLINIC["drug"]), "column 'p_adr'"),
    ],
)
def test_a_faulty_scan_is_refused(scan, message):
    with pytest.raises(MedIntakeError, match=message):
        summarize(scan)


def test_a_report_loads_no_model(tmp_path):
    scan = save(tmp_path / "scan.parquet", CLINIC)
    code = (
        "import sys; from hf_medintake.cli import main; assert not main(sys.argv[1:]);"
        "print(sorted({'torch', 'transformers'} & sys.modules.keys()))"
    )
    outputs = ["--output", "a.html", "--tables", "t", "--timeline", "u.csv"]
    command = [sys.executable, "-c", code, "report", scan, *outputs, "--show-posts", "--show-users"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "[]\n"
