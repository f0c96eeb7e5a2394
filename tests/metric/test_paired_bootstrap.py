import numpy as np
import pytest

from hf_medintake.metric.scores import confusion_matrix
from hf_medintake.metric.uncertainty import f1_interval, interval, p_value, resampled_f1

GOLD = np.random.default_rng(0).integers(3, size=600)


def wrong_on(rows):
    predictions = GOLD.copy()
    predictions[rows] = (predictions[rows] + 1) % 3
    return predictions


def resampled(*seeds):
    return resampled_f1(np.array(seeds), GOLD, classes=3, positives=[0, 1])


def test_one_seed_gives_the_interval_of_evaluate():
    predictions = wrong_on(slice(200))
    expected = f1_interval(confusion_matrix(predictions, GOLD), [0, 1])
    assert interval(resampled(predictions)) == pytest.approx(expected, abs=0.005)


def test_pairing_shows_a_difference_that_the_intervals_hide():
    better, worse = resampled(wrong_on(slice(200))), resampled(wrong_on(slice(212)))
    assert interval(better)[0] < interval(worse)[1]
    assert p_value(better - worse) == p_value(worse - better) < 0.01
    assert p_value(better - better) == 1


def test_as_many_errors_on_other_posts_are_no_difference():
    assert p_value(resampled(wrong_on(slice(200))) - resampled(wrong_on(slice(400, 600)))) > 0.3


def test_one_lucky_seed_is_no_difference():
    usual = wrong_on(slice(200))
    assert p_value(resampled(usual, usual, GOLD) - resampled(usual, usual, usual)) > 0.3
