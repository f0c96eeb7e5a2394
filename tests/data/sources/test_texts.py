import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hf_medintake.data import MAX_POST_CHARACTERS, as_text_array
from hf_medintake.errors import MedIntakeError

POSTS = ["took two advil 💊", None, ""]

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "generator": iter,
    "numpy": lambda posts: np.array(posts, dtype=object),
    "pandas": pd.Series,
    "pandas with NA": lambda posts: pd.Series(posts, dtype="string"),
    "pandas category": lambda posts: pd.Series(posts, dtype="category"),
    "arrow": pa.array,
    "arrow view": lambda posts: pa.array(posts, pa.string_view()),
    "arrow chunks": lambda posts: pa.chunked_array([posts[:1], posts[1:]], pa.string()),
    "arrow dictionary": lambda posts: pa.array(posts, pa.string()).dictionary_encode(),
    "datasets": lambda posts: datasets.Dataset.from_dict({"text": posts})["text"],
}


@pytest.mark.parametrize("posts", [POSTS, [], [None]])
@pytest.mark.parametrize("container", CONTAINERS)
def test_any_column_gives_the_same_array(container, posts):
    array = as_text_array(CONTAINERS[container](posts))
    array.validate(full=True)
    assert isinstance(array, pa.LargeStringArray)
    assert array.to_pylist() == posts


def test_a_lone_surrogate_is_replaced_by_one_character():
    assert as_text_array(["a\ud83db", None]).to_pylist() == ["a\ufffdb", None]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one post", r"write \[text\]"),
        (["fine", 3], "index 1 is of type int"),
        ([b"bytes"], "type bytes"),
        (pa.array([1]), "holds int64"),
        (pd.DataFrame({"text": ["a"]}), "single column"),
        ({"text": ["a"]}, "single column"),
        (None, "single column"),
        (["a", "x" * (MAX_POST_CHARACTERS + 1)], "index 1 is longer than the limit"),
    ],
)
def test_what_is_not_posts_is_refused(texts, message):
    with pytest.raises(MedIntakeError, match=message):
        as_text_array(texts)


def test_the_limit_counts_characters_and_not_bytes():
    assert len(as_text_array(["é" * MAX_POST_CHARACTERS])) == 1
