import pickle

import pandas as pd
import pyarrow as pa
import pytest
from datasets import Dataset

from hf_medintake import MedIntakeError, Scanner, pretrained_path, scan

POSTS = ["nice day", "took two Advil", None, "my mom takes xanax"]


def cells(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def test_a_row_for_each_post_and_drug():
    rows = scan(POSTS)
    assert cells(rows, "row", "mention", "drug", "start", "end", "label") == [
        (1, "Advil", "ibuprofen", 9, 14, "intake"),
        (3, "xanax", "alprazolam", 13, 18, "non_intake"),
    ]


@pytest.mark.parametrize("container", [iter, tuple, pa.array, pd.Series])
def test_any_column_of_strings(container):
    assert scan(container(POSTS)) == scan(POSTS)


@pytest.mark.parametrize(
    "container",
    [dict, pa.table, pd.DataFrame, Dataset.from_dict, lambda c: pa.table(c).to_pylist()],
)
def test_any_table_keeps_id_user_and_time(container):
    columns = {"words": POSTS, "id": [5, 6, 7, 8], "author": list("abcd"), "date": list("wxyz")}
    rows = scan(container(columns), text_column="words")
    assert cells(rows, "row", "id", "user", "time") == [(1, "6", "b", "x"), (3, "8", "d", "z")]


def test_no_posts_give_no_rows_and_the_same_columns():
    assert scan([]) == scan(["nice day"]) == scan(POSTS).slice(0, 0)


def test_positions_go_on_across_batches():
    assert scan(["ok"] * 70_000 + ["took advil"])["row"].to_pylist() == [70_000]


def test_two_names_of_one_drug_are_one_row():
    assert scan(["took advil, which is ibuprofen"])["drug"].to_pylist() == ["ibuprofen"]


def test_a_retweet_is_not_its_senders_intake():
    said = "took two advil and it made me so dizzy"
    posts = [said, f"RT @a: {said}", f"“@a: {said}” same", said, f"I took two xanax RT @a: {said}"]
    rows = scan({"text": posts, "is_retweet": [False, False, False, True, False]})
    assert rows["retweet"].to_pylist() == [False, True, True, True, False, True]
    for retweet, label, p_intake, p_adr in cells(rows, "retweet", "label", "p_intake", "p_adr"):
        assert (label, p_intake, p_adr) == ("non_intake", 0, 0) if retweet else label == "intake"


@pytest.mark.parametrize(
    "post",
    [
        {"text": "&gt; I took two advil\n\nThat is awful"},
        {"text": "'@a: I've just taken two advil' same"},
        {"text": "RT: took two advil"},
        {"text": "took two advil", "referenced_tweets": [{"type": "retweeted", "id": "12"}]},
        {"text": "took two advil", "retweeted_status_id": "12"},
        {"text": "took two advil", "tweet_type": "Retweet"},
    ],
)
def test_other_ways_of_passing_words_on(post):
    assert scan([post])["retweet"].to_pylist() == [True]


@pytest.mark.parametrize(
    "post",
    [
        {"text": "> get well\n\nI took two advil"},
        {"text": ">.< took two advil"},
        {"text": "thanks for the rt @a, just took two advil"},
        {"text": "took two advil", "retweet": 1},
        {"text": "took two advil", "referenced_tweets": [{"type": "quoted", "id": "12"}]},
    ],
)
def test_own_words_are_no_retweet(post):
    assert scan([post])["retweet"].to_pylist() == [False]


def test_a_frame_with_a_mixed_column_and_the_time_in_two():
    columns = {"text": POSTS, "likes": [1, "1.2K", 3, 4], "date": "2024-01-15", "time": "10:30"}
    assert cells(scan(pd.DataFrame(columns)), "row", "time")[0] == (1, "2024-01-15T10:30:00Z")


def test_a_scanner_travels_with_its_settings():
    scanner = pickle.loads(pickle.dumps(Scanner(names=["zorblax"], drugs=["zorblax", "xanax"])))
    assert scanner.scan([*POSTS, "took zorblax"])["drug"].to_pylist() == ["alprazolam", "zorblax"]


def test_another_model_is_named_in_each_row(checkpoint):
    assert set(scan(POSTS, model=checkpoint)["model"].to_pylist()) == {checkpoint.name}
    assert scan(POSTS, model=pretrained_path("drug_use")) == scan(POSTS)
    with pytest.raises(MedIntakeError, match="or a model of 'intake'"):
        scan(POSTS, model=pretrained_path("adr"))


@pytest.mark.parametrize(
    ("posts", "cause"),
    [("took advil", "not one str"), ([1], "must be text"), ({"a": ["b"]}, "no text column")],
)
def test_wrong_input_names_its_fault(posts, cause):
    with pytest.raises(MedIntakeError, match=cause):
        scan(posts)
