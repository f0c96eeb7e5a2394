import random

import pytest

from hf_medintake import summarize
from hf_medintake.drugs import classes_of
from tests.surveillance.made_up_scans import DRUGS, cells, says, scan_of

STATUSES = ("taking", "stopped", "planned", "not_taken", "other_person", "general")


def switches(*posts, **settings):
    found = cells(
        summarize(scan_of(*posts), **settings).switches, "level", "name", "next_drug", "median_days"
    )
    return [switch[1:] for switch in found if switch[0] == "drug"]


@pytest.mark.parametrize(
    ("history", "status"),
    [
        (
            [("planned", 0), ("taking", 1), ("stopped", 2), ("general", 3), ("other_person", 4)],
            "stopped",
        ),
        ([("stopped", 0), ("taking", 9)], "taking"),
        ([("stopped", 5), ("taking", 5)], "taking"),
        ([("taking", None), ("stopped", 5)], "stopped"),
        ([("not_taken", None), ("general", 5)], "not_taken"),
        ([("other_person", 0), ("general", 5)], "other_person"),
    ],
)
def test_a_status_is_the_latest_word_on_ones_own_use(history, status):
    summary = summarize(scan_of(*(says("ada", s, "sertraline", day) for s, day in history)))
    assert cells(summary.by_drug, *STATUSES) == [tuple(int(s == status) for s in STATUSES)]


def test_who_stopped_with_which_reactions_and_what_they_took_next():
    scan = scan_of(
        says("ada", "taking", "sertraline", 0, reactions=["insomnia"]),
        says("ada", "stopped", "sertraline", 10),
        says("ada", "taking", "ibuprofen", 11),
        says("ada", "taking", "fluoxetine", 20),
        says("bo", "stopped", "sertraline", 0),
        says("bo", "taking", "sertraline", 30),
        says("cy", "taking", "sertraline", 0, reactions=["Insomnia"]),
    )
    summary = summarize(scan)
    stops = ("ever_stopped", "restarted", "stopped_with_reaction", "switched", "stopped")
    assert cells(summary.by_drug, *stops)[0] == (2, 1, 1, 1, 1)
    assert ("SSRI", 3, 0) in cells(summary.by_class, "drug_class", "taking", "stopped")
    assert cells(summary.reactions, "name", "reaction", "people", "people_used", "stopped")[0] == (
        "sertraline",
        "insomnia",
        2,
        3,
        1,
    )
    assert cells(summary.switches, "name", "next_drug", "people", "median_days")[0] == (
        "sertraline",
        "fluoxetine",
        1,
        10,
    )
    assert ("ada", "stopped", "fluoxetine") in cells(
        summary.timeline, "user", "status", "next_drug"
    )


def test_a_shared_reason_makes_a_switch_and_a_class_name_does_not():
    stop = says("ada", "stopped", "topiramate", 0, reasons=["migraine"])
    then = says("ada", "taking", "propranolol", 3, reasons=["Migraine"])
    assert switches(stop, then) == [("topiramate", "propranolol", 3)]
    assert switches(stop, then, switch_days=2) == switches(stop, then | {"reasons": []}) == []
    assert switches(says("ada", "stopped", "sertraline", 0), says("ada", "taking", "ssri", 0)) == []


@pytest.mark.parametrize("user", ["ada", None])
def test_without_times_only_one_post_shows_a_switch(user):
    stop, then = says(user, "stopped", "sertraline", post="p1"), says(user, "taking", "fluoxetine")
    assert switches(stop, then) == []
    assert switches(stop, then | {"post": "p1"}) == [("sertraline", "fluoxetine", None)]


def test_switches_of_simulated_people_are_those_of_the_definition():
    chance = random.Random(0)
    said = [
        (f"u{n}", chance.choice(STATUSES[:3]), chance.choice(DRUGS), day)
        for n in range(300)
        for day in chance.sample(range(400), chance.randrange(1, 12))
    ]
    expected = {}
    for user, status, drug, day in sorted(said, key=lambda post: post[3]):
        later = [
            (its_day, other)
            for who, its_status, other, its_day in said * (status == "stopped")
            if (who, its_status) == (user, "taking") and other != drug and 0 <= its_day - day <= 90
            if set(classes_of(drug)) & set(classes_of(other))
        ]
        if later:
            expected.setdefault((user, drug), min(later)[1])
    timeline = summarize(scan_of(*(says(*post) for post in said))).timeline
    found = {
        (u, drug): then for u, drug, then in cells(timeline, "user", "drug", "next_drug") if then
    }
    assert found == expected and len(found) > 30
