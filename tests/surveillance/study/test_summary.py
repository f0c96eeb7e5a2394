import subprocess
import sys
from datetime import UTC, date, datetime

import numpy as np
import pyarrow as pa
import pytest

from hf_medintake import pretrained_path
from hf_medintake.errors import MedIntakeError
from hf_medintake.surveillance.study.rates import ErrorRates
from hf_medintake.surveillance.study.summary import summarize
from tests.surveillance.made_up_scans import CLINIC, cells, post, save, scan_of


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


def test_users_count_once_and_only_takers_reactions_count(summary):
    people = ("users", "takers", "takers_with_reaction")
    assert cells(summary.by_drug, *people) == [(3, 2, 1), (1, 1, 1)]
    assert cells(summary.overall, *people) == [(3, 2, 2)]


def test_a_reaction_to_another_drug_is_not_a_takers():
    scan = scan_of(post(user="ada"), post("aspirin", "non_intake", True, user="ada"))
    assert cells(summarize(scan).overall, "takers", "takers_with_reaction") == [(1, 0)]


def test_periods_are_in_utc_and_have_no_gaps(summary):
    assert summary.over_time["posts"].to_pylist() == [1, 4, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert cells(summary.over_time, "period", "intake_rate")[2] == (date(2024, 3, 1), None)
    assert cells(summarize(CLINIC, period="year").by_drug_over_time, "drug", "period", "posts") == [
        ("ibuprofen", date(2024, 1, 1), 4),
        ("sertraline", date(2024, 1, 1), 3),
    ]


def test_the_timeline_spans_intake_posts_only(summary):
    def at(*moment):
        return datetime(2024, *moment, tzinfo=UTC)

    assert cells(summary.timeline, *summary.timeline.column_names) == [
        ("007", "ibuprofen", None, None, 1, 0),
        ("007", "sertraline", at(2, 10, 12), at(2, 10, 12), 1, 1),
        ("ada_quill", "ibuprofen", at(1, 5, 8), at(4, 1, 1, 30), 2, 1),
    ]


def test_each_rate_is_corrected_for_its_own_model():
    scan = scan_of(*[post()] * 30, *[post(reaction=True)] * 10, *[post(label="non_intake")] * 60)
    (found,) = summarize(scan).by_drug.to_pylist()
    intake, adr = (ErrorRates.read(pretrained_path(name)).shares for name in ("intake", "adr"))
    assert found["intake_rate"] == round(np.linalg.solve(intake.T, [0.4, 0, 0.6])[0], 4)
    assert found["reaction_rate"] == round(np.linalg.solve(adr.T, [0.75, 0.25])[1], 4)


def test_unknown_users_are_not_zero_users():
    summary = summarize(CLINIC.drop_columns(["id", "user", "time"]))
    assert cells(summary.overall, "posts", "users", "takers") == [(8, None, None)]
    assert len(summary.over_time) == len(summary.timeline) == 0


def test_another_models_labels_get_no_intake_rate():
    summary = summarize(scan_of(post(model="mine")))
    assert cells(summary.by_drug, "intake", "intake_rate", "intake_rate_high") == [(1, None, None)]


def test_a_data_frame_and_a_folder_of_parts_will_do(summary, tmp_path):
    save(tmp_path / "a.csv", CLINIC.slice(0, 4))
    save(tmp_path / "b.parquet", CLINIC.slice(2))
    assert summarize(tmp_path).by_drug == summarize(CLINIC.to_pandas()).by_drug == summary.by_drug


@pytest.mark.parametrize(
    ("scan", "message"),
    [
        (pa.table({"text": ["took two advil"]}), "scan, for it has no 'row', 'drug'"),
        (scan_of(post(), post(time="01/02/2024")), "row 2: the time '01/02/2024' is ambiguous"),
        (scan_of(post(label="maybe")), "row 1: the label 'maybe' is not one of"),
        (scan_of(post(), post(p_adr=None)), "row 2: the p_adr is missing"),
        (scan_of(post(p_adr=80)), "the p_adr '80' is not a probability"),
        (None, "a scan's table or path, not this NoneType"),
        (scan_of(post("")), "the drug is missing"),
        (scan_of(post(), post(model="mine")), "mixes models, 'mine', 'the bundled model'"),
        (CLINIC.drop_columns("p_adr").append_column("p_adr", CLINIC["drug"]), "column 'p_adr'"),
    ],
)
def test_a_faulty_scan_is_refused(scan, message):
    with pytest.raises(MedIntakeError, match=message):
        summarize(scan)


def test_a_report_needs_no_heavy_library(tmp_path):
    scan = save(tmp_path / "scan.parquet", CLINIC)
    code = (
        "import sys; from hf_medintake.cli import main; assert not main(sys.argv[1:]);"
        "print(sorted({'torch', 'transformers', 'pandas'} & sys.modules.keys()))"
    )
    outputs = ["--output", "a.html", "--tables", "t", "--timeline", "u.csv"]
    command = [sys.executable, "-c", code, "report", scan, *outputs, "--show-posts", "--show-users"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "[]\n"
