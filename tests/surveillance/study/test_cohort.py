import random
from datetime import date, timedelta

import pytest

from hf_medintake import MedIntakeError, cohort
from tests.surveillance.made_up_scans import DRUGS, cells, says, scan_of

WINDOWS = {"before": (-30, -1), "after": (0, 29)}
PEOPLE = {"user": ["ada", "bo", "cy"], "index_date": ["2024-01-31"] * 3, "group": ["a", "b", "b"]}
SCAN = scan_of(
    says("ada", "taking", "sertraline", 0),
    says("ada", "taking", "fluoxetine", 29, post="p1"),
    says("ada", "stopped", "sertraline", 29, post="p1"),
    says("ada", "stopped", "fluoxetine", 30),
    says("ada", "taking", "fluoxetine", 60),
    says("bo", "other_person", "sertraline", 35),
    says("bo", "taking", "sertraline", 35, retweet=True),
    says("bo", "taking", "sertraline", None),
    says("di", "taking", "ibuprofen", 35),
)


def test_taking_and_stopped_are_kept_apart_and_everybody_has_rows():
    table = cohort(SCAN, PEOPLE, WINDOWS, drugs=["ssri"])
    assert cells(
        table, "user", "window", "exposure", "taking", "stopped", "drug_posts", "group"
    ) == [
        ("ada", "before", "taking", 2, 1, 2, "a"),
        ("ada", "after", "stopped", 0, 1, 1, "a"),
        ("bo", "before", "none", 0, 0, 0, "b"),
        ("bo", "after", "none", 0, 0, 1, "b"),
        ("cy", "before", "none", 0, 0, 0, "b"),
        ("cy", "after", "none", 0, 0, 0, "b"),
    ]
    assert cells(table, "first_taking", "last_taking")[0] == (date(2024, 1, 1), date(2024, 1, 30))
    assert cells(table, "undated_drug_posts", "posts")[2] == (1, None)


def test_a_scan_that_has_lost_its_user_keys_gives_the_same_cohort():
    assert cohort(SCAN.drop_columns("user_key"), PEOPLE, WINDOWS) == cohort(SCAN, PEOPLE, WINDOWS)


def test_by_default_each_person_has_their_own_drugs():
    assert cells(cohort(SCAN, PEOPLE, {"all": (-99, 99)}), "user", "drug") == [
        ("ada", "fluoxetine"),
        ("ada", "sertraline"),
        ("bo", "sertraline"),
        ("cy", None),
    ]
    assert ("ada", "SSRI", 3) in cells(
        cohort(SCAN, PEOPLE, {"all": (-99, 99)}, by="class"), "user", "drug", "taking"
    )


def test_the_posts_themselves_show_who_was_silent_in_a_window():
    days = ["2024-01-02", "2024-01-02", "2024-01-03", "2024-02-02"]
    posts = {
        "id": [1, 1, 2, 3],
        "author": ["cy", "cy", "cy", "bo"],
        "date": days,
        "text": ["hi"] * 4,
    }
    table = cohort(SCAN, PEOPLE, WINDOWS, drugs=["warfarin"], posts=posts)
    assert cells(table, "exposure", "posts_in_window", "posts")[4:] == [
        ("none", 2, 2),
        ("unobserved", 0, 2),
    ]


def test_simulated_people_have_their_known_exposures():
    chance = random.Random(0)
    statuses = ("taking", "stopped", "planned")
    said = [
        (
            f"u{chance.randrange(60)}",
            chance.choice(statuses),
            chance.choice(DRUGS),
            chance.randrange(200),
        )
        for _ in range(1500)
    ]
    entries = [(f"u{n % 70}", chance.randrange(200)) for n in range(80)]
    people = [
        {"user": user, "index_date": str(date(2024, 1, 1) + timedelta(day))}
        for user, day in entries
    ]
    table = cohort(scan_of(*(says(*post) for post in said)), people, WINDOWS, drugs=DRUGS)
    assert cells(table, "taking", "stopped") == [
        tuple(
            sum(p[:3] == (user, status, drug) and first <= p[3] - day <= last for p in said)
            for status in statuses[:2]
        )
        for user, day in entries
        for first, last in WINDOWS.values()
        for drug in DRUGS
    ]


@pytest.mark.parametrize(
    ("scan", "people", "message"),
    [
        (SCAN, {"name": ["ada"], "index_date": ["2024-01-31"]}, "`person_column=`"),
        (
            SCAN,
            {"user": ["ada"], "index_date": ["01/02/2024"]},
            "row 1: the index_date '01/02/2024' is ambiguous",
        ),
        (
            SCAN,
            {"user": ["ada", "bo"], "index_date": ["2024-01-31", None]},
            "row 2: the index_date is missing",
        ),
        (SCAN, {"user": ["1.19877E+18"], "index_date": ["2024-01-31"]}, "rounded by a spreadsheet"),
        (SCAN, {"user": ["12345"], "index_date": ["2024-01-31"]}, "None of these people"),
        (SCAN.drop_columns("time"), PEOPLE, "needs the posts' times"),
        (SCAN.drop_columns(["user", "user_key"]), PEOPLE, "needs the posts' authors"),
        (SCAN.drop_columns("status"), PEOPLE, "scan the posts again"),
    ],
)
def test_what_would_give_false_zeros_is_refused(scan, people, message):
    with pytest.raises(MedIntakeError, match=message):
        cohort(scan, people, WINDOWS)


@pytest.mark.parametrize(
    "text",
    ["Our cohort;\n;\nUser;Index date\n ada ;31.01.2024\n", "author,date\r\nada,2024-01-31\r\n"],
)
def test_people_as_a_spreadsheet_saves_them(tmp_path, text):
    (tmp_path / "people.csv").write_text(text)
    table = cohort(SCAN, tmp_path / "people.csv", WINDOWS, drugs="ssri", time_format="%d.%m.%Y")
    assert table["exposure"].to_pylist() == ["taking", "stopped"]
