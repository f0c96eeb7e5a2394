import numpy as np
import pyarrow as pa
import pytest

from hf_medintake.data import LABELS, Posts, read_run, run_file_rows, with_predictions, write_table
from hf_medintake.errors import MedIntakeError

POSTS = Posts(pa.table({"id": ["a-1", "a-2", "a-3"], "text": ["took one", "", "want one"]}))
PROBABILITIES = np.array([[0.5, 0.25, 0.25], [np.nan] * 3, [0, 0.25, 0.75]], np.float32)
GOLD = pa.table({"id": ["a-3", "a-1"]})


def test_a_missing_post_keeps_its_row_with_no_prediction():
    assert with_predictions(POSTS, PROBABILITIES, LABELS).to_pydict() == {
        **POSTS.table.to_pydict(),
        "label": ["intake", None, "non_intake"],
        "score": [0.5, None, 0.75],
        "p_intake": [0.5, None, 0],
        "p_possible_intake": [0.25, None, 0.25],
        "p_non_intake": [0.25, None, 0.75],
    }


def test_their_own_label_and_score_are_kept():
    posts = Posts(pa.table({"label": [1], "input_label": [2], "Score": [3]}))
    table = with_predictions(posts, PROBABILITIES[:1], LABELS)
    assert table.select(range(4)).to_pylist() == [
        {"input_input_label": 1, "input_label": 2, "input_Score": 3, "label": "intake"}
    ]


def test_a_run_file_is_written_and_read_back_by_id(tmp_path):
    path = tmp_path / "run.txt"
    with write_table(path, inputs=[], format="run") as writer:
        writer.write(run_file_rows(POSTS, PROBABILITIES[:, ::-1], LABELS[::-1]))
    assert path.read_text() == "a-1\t1\na-2\t\na-3\t3\n"
    assert read_run(path, GOLD, ignore={"a-2"}).tolist() == [2, 0]


@pytest.mark.parametrize("run", ["a-1,1\r\na-3,3", "\ufeffa-1  intake\n\na-3 3.0\n"])
def test_a_run_may_be_separated_otherwise(run, save):
    assert read_run(save("run.txt", run), GOLD).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("a-1\t1\n", "no class: 'a-3'"),
        ("a-1\t1\na-3\t1\na-9\t1\n", "not in the gold data: 'a-9'"),
        ("a-1\t1\na-1\t2\n", "line 2: the id 'a-1' occurs twice"),
        ("a-1\t1\na-3\t0\n", "line 2: expected an id and a class 1, 2 or 3"),
    ],
)
def test_a_faulty_run_is_not_scored(run, message, save):
    with pytest.raises(MedIntakeError, match=message):
        read_run(save("run.txt", run), GOLD)


def test_a_run_needs_ids_and_the_shared_tasks_classes():
    with pytest.raises(MedIntakeError, match="`id_column=`"):
        run_file_rows(Posts(POSTS.table.select(["text"])), PROBABILITIES, LABELS)
    with pytest.raises(MedIntakeError, match="A run file is for"):
        run_file_rows(POSTS, PROBABILITIES, ["a", "b", "c"])
