import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_medintake import pretrained_path
from hf_medintake.data import LABELS
from hf_medintake.surveillance.study.rates import ErrorRates

ERRORS = ErrorRates(LABELS, np.array([[280, 80, 40], [48, 480, 72], [20, 100, 880]]))


def correct(errors, counts, label="intake"):
    return errors.correct(np.array([counts]), label)[0]


def test_two_classes_give_rogan_and_gladens_estimate():
    errors = ErrorRates(("0", "1"), np.array([[950, 50], [40, 60]]))
    assert correct(errors, [800, 200], "1")[0] == pytest.approx((0.2 - 0.05) / (0.6 - 0.05))


def test_the_true_rate_comes_back_from_the_expected_labels():
    labelled = np.array([6000, 3000, 1000]) @ ERRORS.shares
    assert correct(ERRORS, labelled.round())[0] == pytest.approx(0.6)


def test_doubt_about_the_error_rates_outlasts_a_huge_scan():
    counts = [3_000_000, 3_000_000, 4_000_000]
    _, low, high = correct(ERRORS, counts)
    _, sure_low, sure_high = correct(ErrorRates(LABELS, ERRORS.counts * 100), counts)
    assert (high - low) / (sure_high - sure_low) == pytest.approx(10, rel=0.15)


@settings(max_examples=40)
@given(st.lists(st.integers(0, 3) | st.integers(0, 10**5), min_size=3, max_size=3).filter(any))
def test_an_interval_holds_its_estimate_and_never_shrinks_to_a_point(counts):
    rate, low, high = correct(ERRORS, counts)
    assert 0 <= low <= rate <= high <= 1
    assert high - low > 0.005


def test_one_post_says_little_and_none_says_nothing():
    _, low, high = correct(ERRORS, [1, 0, 0])
    assert high - low > 0.75
    assert np.isnan(correct(ERRORS, [0, 0, 0])).all()


def test_a_rate_depends_only_on_its_own_counts():
    together = ERRORS.correct(np.array([[9, 1, 1], [3, 4, 5]]), "intake")
    assert together[1].tolist() == correct(ERRORS, [3, 4, 5]).tolist()


def test_intervals_cover_the_truth_where_counting_misses_it():
    generator, truth = np.random.default_rng(0), np.array([0.6, 0.2, 0.2])
    covered = []
    for counts in generator.multinomial(1000, truth @ ERRORS.shares, 120):
        measured = generator.multinomial(ERRORS.counts.sum(axis=1), ERRORS.shares)
        _, low, high = correct(ErrorRates(LABELS, measured), counts)
        covered.append(low <= truth[0] <= high)
        assert counts[0] / 1000 < truth[0] - 0.08
    assert 0.9 <= np.mean(covered) < 1


@pytest.mark.parametrize(("name", "labels"), [("intake", LABELS), ("adr", ("no_adr", "adr"))])
def test_bundled_error_rates_can_be_inverted(name, labels):
    errors = ErrorRates.read(pretrained_path(name))
    assert errors.labels == labels
    assert np.linalg.det(errors.shares) > 0.3
