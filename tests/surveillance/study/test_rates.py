import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from hf_medintake.surveillance.study.checks.coverage import Population, measure_coverage
from hf_medintake.surveillance.study.rates import Lines, counted_share
from tests.surveillance.made_up_scans import DRUGS, post, scan_of


def share(flags, people):
    lines = Lines(np.zeros(len(flags), np.int32), np.array(people), 1)
    return [column.item() for column in counted_share(lines, np.array(flags), np.ones(len(flags)))]


@pytest.mark.parametrize(("yes", "posts"), [(0, 1), (0, 20), (3, 20), (150, 1000), (20, 20)])
def test_with_one_post_a_person_the_interval_is_wilsons(yes, posts):
    expected = proportion_confint(yes, posts, method="wilson")
    assert share(np.arange(posts) < yes, range(posts)) == pytest.approx([yes / posts, *expected])


def test_people_who_repeat_themselves_add_no_certainty():
    once = share(np.arange(20) < 5, range(20))
    assert share(np.repeat(np.arange(20) < 5, 50), np.repeat(range(20), 50)) == pytest.approx(once)


def test_validated_intervals_cover_where_counting_is_far_off():
    generator = np.random.default_rng(0)
    used = generator.random(1000) < 0.5
    found = used & (generator.random(1000) < 0.7)
    labels = np.where(found, "intake", "non_intake")
    scan = scan_of(*(post(DRUGS[i % 5], label) for i, label in enumerate(labels)))
    population = Population(scan, np.stack([used] * 4).astype(np.float32))
    for result in measure_coverage(population, ["use_rate"], people=400, labels=200, trials=100):
        assert result.counted < result.true - 0.1
        assert result.estimated == pytest.approx(result.true, abs=0.015)
        assert 0.9 <= result.coverage < 1 and result.labels_worth > 1.3
