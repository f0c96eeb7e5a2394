import evaluate
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from hf_medintake import metric_path
from hf_medintake.metric.scores import LABELS, confusion_matrix, score
from hf_medintake.metric.uncertainty import calibration_error, f1_interval, small_sample_f1_interval


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(metric_path())


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    predictions, references = zip(*pairs, strict=True)
    scores = score(predictions, references)
    for suffix, classes in [("", [0, 1]), *((f"_{name}", [i]) for i, name in enumerate(LABELS))]:
        expected = precision_recall_fscore_support(
            references, predictions, labels=classes, average="micro", zero_division=0
        )
        found = [scores[name + suffix] for name in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected[:3])


def test_evaluate_loads_the_same_scorer(metric):
    scores = metric.compute(predictions=[0, 1, 2, 2], references=[0, 2, 1, 2])
    assert scores == score([0, 1, 2, 2], [0, 2, 1, 2])
    assert scores["f1"] == 0.5


@pytest.mark.parametrize(
    ("labels", "message"), [(None, "name the classes"), (["healthy", "ill"], "positives=")]
)
def test_two_classes_need_to_say_which_is_positive(metric, labels, message):
    all_negative = {"predictions": [0] * 4, "references": [0, 0, 0, 1]}
    with pytest.raises(ValueError, match=message):
        metric.compute(**all_negative, labels=labels)
    assert metric.compute(**all_negative, labels=["healthy", "ill"], positives=["ill"])["f1"] == 0


def test_other_tasks(metric):
    scores = metric.compute(predictions=[1, 1, 0], references=[1, 0, 0], labels=["no", "yes"])
    assert (scores["precision"], scores["recall"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("predictions", "references"),
    [([1, 2, 3], [1, 2, 3]), ([0, 1, 2], [1, 2, 3]), ([0.9, 0.2], [0, 1]), ([0, 1], [-1, 1])],
)
def test_wrong_ids_are_an_error(metric, predictions, references):
    with pytest.raises(ValueError, match="class ids are 0 to 2"):
        metric.compute(predictions=predictions, references=references)


def test_the_interval_is_that_of_resampling_posts():
    random = np.random.default_rng(0)
    references = random.integers(3, size=500)
    predictions = np.where(random.random(500) < 0.6, references, random.integers(3, size=500))
    resampled = [
        score(predictions[rows], references[rows])["f1"]
        for rows in random.integers(500, size=(1000, 500))
    ]
    interval = f1_interval(confusion_matrix(predictions, references), [0, 1])
    assert interval == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.01)


def test_a_few_posts_all_right_prove_little():
    low, high = small_sample_f1_interval(np.array([[23, 0], [0, 7]]), [1])
    assert 0.6 < low < 0.85 and high == 1
    many = np.array([[700, 60], [50, 190]])
    assert small_sample_f1_interval(many, [1]) == pytest.approx(f1_interval(many, [1]), abs=0.005)


def test_calibration_error():
    probabilities = np.array([[0.9, 0.1]] * 2 + [[0.25, 0.75]] * 4)
    assert calibration_error(probabilities, np.array([0, 1, 1, 1, 1, 0])) == pytest.approx(0.8 / 6)
