import pytest

from hf_medintake.baselines.rounds import choose_rounds
from hf_medintake.data import read_labelled


def texts(*tables):
    return sorted(text for table in tables for text in table["text"].to_pylist())


@pytest.fixture
def corpus(tmp_path, rows, write_csv):
    def read(*names):
        parts = {"train": rows[:60], "dev": rows[60:75], "test": rows[75:]}
        for name in names:
            write_csv(tmp_path / f"{name}.csv", parts[name])
        return read_labelled(tmp_path)

    return read


def test_the_test_split_is_scored_and_the_others_are_pooled(corpus):
    data = corpus("train", "dev", "test")
    _, [(split, scored)] = choose_rounds(data)
    assert texts(scored) == texts(data.splits["test"])
    assert texts(*split) == texts(data.splits["train"], data.splits["validation"])


def test_a_scored_validation_split_steers_nothing(corpus):
    data = corpus("train", "dev")
    _, [(split, scored)] = choose_rounds(data)
    assert texts(scored) == texts(data.splits["validation"])
    assert texts(*split) == texts(data.splits["train"])


def test_folds_score_each_row_once_and_leave_the_test_split_alone(corpus):
    data = corpus("train", "dev", "test")
    _, rounds = choose_rounds(data, 3)
    everything = texts(data.splits["train"], data.splits["validation"])
    assert texts(*(scored for _, scored in rounds)) == everything
    assert all(texts(*split, scored) == everything for split, scored in rounds)


def test_copies_of_a_post_stay_on_one_side(tmp_path, rows, write_csv):
    _, [(split, scored)] = choose_rounds(read_labelled(write_csv(tmp_path / "a.csv", rows * 2)))
    assert len(scored) == len(rows) * 2 // 5
    assert not set(texts(scored)) & set(texts(*split))
