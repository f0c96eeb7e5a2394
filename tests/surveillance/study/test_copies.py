"""Every post is model-written, and every id made up."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_medintake.surveillance.study.summary import summarize
from tests.surveillance.made_up_scans import cells, post, scan_of

TWEET, OTHER_TWEET = str(10**17 + 1), str(10**17 + 2)
ROUNDED = str(10**17)
WHOLE = "Long day at the allotment, so I took two advil and went to bed"
CUT = "Long day at the allotment, so I took two advil and… https://t.co/x"
ALIKE = "Long day at the allotment, so I took one advil"
NOON, EVENING, DAY = "2024-05-01T12:00:00Z", "2024-05-01T19:00:00Z", "2024-05-01"

# Each row is id, user, time and text.
SAME = {
    "text alone": [(None, None, None, WHOLE)] * 2,
    "a tweet, cut short": [(TWEET, None, None, CUT), (TWEET, None, None, WHOLE)],
    "a tweet from two sources": [(TWEET, "ada", NOON, WHOLE), (TWEET, "17", None, ALIKE)],
    "a short id, cut short": [("7", None, None, CUT), ("7", None, None, WHOLE)],
    "edited": [("1abc", "ada", NOON, WHOLE), ("1abc", "ada", NOON, "never mind the advil")],
    "numbered twice": [("1", "ada", NOON, WHOLE), ("2", "ada", NOON, WHOLE)],
    "no id, cut short": [(None, "ada", NOON, CUT), (None, "ada", NOON, WHOLE)],
    "with an id and without": [(TWEET, "ada", NOON, WHOLE), (None, "ada", "1714564800", WHOLE)],
    "rounded by Excel": [(TWEET, "ada", NOON, WHOLE), (ROUNDED, "ada", NOON, WHOLE)],
}
DIFFERENT = {
    "rounded to one id": [(ROUNDED, "ada", NOON, WHOLE), (ROUNDED, "bo", EVENING, ALIKE)],
    "row numbers collide": [("1", None, None, WHOLE), ("1", None, None, ALIKE)],
    "and on one day": [("1", "ada", DAY, WHOLE), ("1", "ada", DAY, ALIKE)],
    "two users": [(None, "ada", NOON, WHOLE), (None, "bo", NOON, WHOLE)],
    "two users, one row number": [("1", "ada", None, WHOLE), ("1", "bo", None, WHOLE)],
    "two times": [(None, "ada", NOON, WHOLE), (None, "ada", EVENING, WHOLE)],
    "two ids": [("1", None, None, WHOLE), ("2", None, None, WHOLE)],
    "two tweet ids": [(TWEET, "ada", NOON, WHOLE), (OTHER_TWEET, "ada", NOON, WHOLE)],
    "only the opening is shared": [(None, None, None, CUT), (None, None, None, WHOLE)],
}


def posts_of(rows):
    return [post(**dict(zip(("id", "user", "time", "text"), row, strict=True))) for row in rows]


@pytest.mark.parametrize("case", [*SAME, *DIFFERENT])
def test_two_rows(case):
    summary = summarize(scan_of(*posts_of((SAME | DIFFERENT)[case])))
    posts = 1 if case in SAME else 2
    assert cells(summary.overall, "posts") == cells(summary.by_drug, "posts") == [(posts,)]
    assert summary.copies == 2 - posts


def test_the_whole_copy_gives_the_label_and_any_copy_the_user():
    summary = summarize(
        scan_of(
            post(label="non_intake", id=TWEET, user="ada", text="advil…"),
            post(id=TWEET, text=WHOLE, row=1),
            post("melatonin", id=TWEET, text=WHOLE, row=1),
        )
    )
    assert cells(summary.overall, "posts", "intake") == [(1, 1)]
    assert cells(summary.timeline, "user", "drug") == [("ada", "ibuprofen"), ("ada", "melatonin")]


def test_a_long_post_is_one_post_whatever_its_passages():
    long_post = [post(row=0), post("melatonin", "non_intake", row=0)]
    summary = summarize(pa.concat_tables([scan_of(*long_post, post("aspirin"))] * 2))
    assert cells(summary.overall, "posts", "intake") == [(2, 2)]
    assert cells(summary.by_drug, "posts") == [(1,)] * 3


def test_posts_that_share_one_sentence_are_not_copies():
    shared = [post(row=row, text="Took two advil.") for row in range(3)]
    shared[2]["start"] = 400
    others = [post("aspirin", row=row) for row in range(2)]
    summary = summarize(scan_of(shared[0], others[0], shared[1], others[1], shared[2]))
    assert cells(summary.by_drug, "drug", "posts") == [("ibuprofen", 3), ("aspirin", 2)]


def test_two_scans_both_start_at_row_zero():
    scans = [scan_of(*(post(text=word) for word in words)) for words in ("a", "bc", "de")]
    assert cells(summarize(pa.concat_tables(scans)).overall, "posts") == [(5,)]


ROWS = st.tuples(
    st.sampled_from([None, "1", "2", TWEET, OTHER_TWEET]),
    st.sampled_from([None, "ada", "bo"]),
    st.sampled_from([None, NOON, DAY]),
    st.sampled_from([WHOLE, CUT, ALIKE]),
)


@settings(max_examples=20)
@given(st.lists(ROWS, min_size=1, max_size=8))
def test_scanning_everything_twice_changes_no_table(rows):
    once, twice = (summarize(scan_of(*posts_of(rows * times))) for times in (1, 2))
    for name in ("overall", "by_drug", "over_time", "timeline"):
        assert getattr(once, name) == getattr(twice, name)
