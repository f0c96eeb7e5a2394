import numpy as np
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests

from hf_medintake import MedIntakeError, summarize
from hf_medintake.surveillance.study.checks.known_reactions import shuffled
from tests.surveillance.made_up_scans import DRUGS, REACTIONS, cells, says, scan_of, simulated_scan


@pytest.fixture(scope="module")
def scan():
    return simulated_scan(800)


def by_drug(summary):
    return [row for row in summary.signals.to_pylist() if row["level"] == "drug"]


def test_the_planted_reaction_is_the_only_signal(scan):
    found = [row for row in summarize(scan).signals.to_pylist() if row["is_signal"]]
    assert {row["reaction"] for row in found} == {"nausea"}
    assert [row["name"] for row in found if row["level"] != "class"] == ["semaglutide", "Ozempic"]


@pytest.mark.parametrize("min_count", [1, 6])
def test_ratios_and_tests_agree_with_statsmodels(scan, min_count):
    rows = by_drug(summarize(scan, min_count=min_count))
    for row in rows:
        table = Table2x2([[row["a"], row["b"]], [row["c"], row["d"]]])
        expected = [table.oddsratio, *table.oddsratio_confint()]
        assert [row["ror"], row["ror_low"], row["ror_high"]] == pytest.approx(expected)
        assert row["p"] == pytest.approx(fisher_exact(table.table, "greater").pvalue)
    untested = [1] * (len(DRUGS) * len(REACTIONS) - len(rows))
    q = multipletests([row["p"] for row in rows] + untested, method="fdr_bh")[1]
    assert [row["q"] for row in rows] == pytest.approx(q[: len(rows)])


def test_shuffled_reactions_give_no_signals_and_ratios_near_one(scan):
    trials = [by_drug(summarize(shuffled(scan, seed))) for seed in range(10)]
    assert sum(any(row["is_signal"] for row in rows) for rows in trials) <= 1
    assert np.median([row["ror"] for rows in trials for row in rows]) == pytest.approx(1, abs=0.1)


def test_the_four_cells_count_people_and_follow_the_comparator():
    def people(drug, count, *reactions):
        names = (f"{drug}{reactions}{n}" for n in range(count))
        return [says(name, "taking", drug, reactions=list(reactions)) for name in names] * 2

    scan = scan_of(
        *people("sertraline", 4, "nausea"),
        *people("sertraline", 5),
        *people("sertraline", 1, "rash"),
        *people("fluoxetine", 2, "nausea"),
        *people("fluoxetine", 7),
        *people("ibuprofen", 20, "rash"),
        says("di", "other_person", "sertraline", reactions=["nausea"]),
    )

    def nausea(name, **settings):
        found = cells(summarize(scan, **settings).signals, "name", "reaction", "a", "b", "c", "d")
        return [row[2:] for row in found if row[:2] == (name, "nausea")]

    assert nausea("sertraline") == [(4, 6, 2, 27)]
    assert nausea("SSRI") == [(6, 13, 0, 20)]
    assert nausea("fluoxetine") == nausea("SSRI", comparator=["ssri"]) == []
    assert nausea("sertraline", comparator=["ssri"]) == [(4, 6, 2, 7)]
    assert nausea("sertraline", comparator=["Advil"]) == [(4, 6, 0, 20)]
    assert nausea("sertraline", signals_among="reporters") == [(4, 1, 2, 20)]
    with pytest.raises(MedIntakeError, match="Nobody in these rows used"):
        summarize(scan, comparator=["warfarin"])
