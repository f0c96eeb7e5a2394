"""Every post is model-written, and every id made up."""

import pytest

from hf_medintake.data import ReadOptions
from hf_medintake.data.sources.in_memory import batches_of

TWEET, OTHER_TWEET, ROUNDED = (str(10**17 + n) for n in (1, 2, 0))
NOON, EVENING, DAY = "2024-05-01T12:00:00Z", "2024-05-01T19:00:00Z", "2024-05-01"
ADA = {"user": "ada", "time": NOON}

SAME = {
    "a tweet, cut short": ({"id": TWEET, "text": "took…"}, {"id": TWEET}),
    "a tweet from two sources": ({"id": TWEET, **ADA}, {"status_id": TWEET, "user": "17"}),
    "rows numbered beside the tweet's id": (
        {"id": 1, "tweet_id": TWEET},
        {"id": 2, "tweet_id": TWEET},
    ),
    "an author, a moment and the words": ({"id": 1, **ADA}, {"user": "ada", "time": 1714564800}),
    "a short id and all else": ({"id": "7"}, {"id": 7}),
    "edited on Reddit": (
        {"id": "a1", "subreddit": "x", "text": "hm"},
        {"id": "t1_a1", "subreddit": "x"},
    ),
}
DIFFERENT = {
    "the words alone": ({}, {}),
    "a day's doses": ({"user": "ada", "time": DAY},) * 2,
    "a day's doses, with an ambiguous date": ({"user": "ada", "time": "01/02/2024 00:00:00"},) * 2,
    "two users": (ADA, ADA | {"user": "bo"}),
    "two times": (ADA, ADA | {"time": EVENING}),
    "two tweet ids": ({"id": TWEET, **ADA}, {"id": OTHER_TWEET, **ADA}),
    "rounded to one id": ({"id": ROUNDED}, {"id": ROUNDED, "text": "slept"}),
    "row numbers collide": ({"id": 1}, {"id": 1, "text": "slept"}),
    "a thread's comments": ({"post_id": TWEET, "user": "ada"}, {"post_id": TWEET, "user": "bo"}),
    "a submission and a comment": (
        {"id": "a1", "subreddit": "x", "title": "hm"},
        {"id": "a1", "subreddit": "x"},
    ),
}


@pytest.mark.parametrize("case", [*SAME, *DIFFERENT])
def test_two_rows(case):
    keys = set()
    for row, record in enumerate((SAME | DIFFERENT)[case]):
        [posts] = batches_of([{"text": "took advil", **record}] * 2, ReadOptions())
        keys.add(posts.take([row]).columns["post"][0].as_py())
    assert len(keys) == (1 if case in SAME else 2)
    assert all(key[0] == "p" for key in keys)
