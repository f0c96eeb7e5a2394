import random

import pyarrow as pa
import pytest
from statsmodels.stats.inter_rater import cohens_kappa, to_table

from hf_medintake import MedIntakeError, sample, summarize
from tests.surveillance.made_up_scans import cells, post, scan_of

# The scan's label, the true one, and how often. It finds 7.5% intake where there is 20%.
KINDS = [("intake", "intake", 120), ("intake", "non_intake", 30), ("non_intake", "intake", 280)]
KINDS.append(("non_intake", "non_intake", 1570))
SCAN = scan_of(
    *(
        post(("ibuprofen", "sertraline")[n % 2], label, text=f"{true} {n}")
        for label, true, count in KINDS
        for n in range(count)
    ),
    post("warfarin", text="intake 0"),
)


@pytest.fixture(scope="module")
def sheet():
    return sample(SCAN, 600)


def filled(sheet, rows=None):
    answers = sheet.to_pylist()
    for index, row in enumerate(answers[:rows]):
        row["status"] = "general"
        if row["text"].startswith("intake"):
            row |= {"status": "taking", "label": "intake"}
            row["reactions"] = "rash" if index % 3 else "none"
    return answers


def measures(summary):
    return {(row["outcome"], row["measure"]): row for row in summary.accuracy.to_pylist()}


def test_a_sheet_is_blind_seeded_and_rich_in_rare_answers(sheet):
    assert len(sheet) == 600 and sheet == sample(SCAN.sort_by("text"), 600) != sample(
        SCAN, 600, seed=1
    )
    assert {sheet[name].null_count for name in ("status", "label", "reactions", "reasons")} == {600}
    assert not {"user", "p_intake", "p_used", "p_adr", "row"} & set(sheet.column_names)
    flagged = {key for key, label in cells(SCAN, "post", "label") if label == "intake"}
    is_flagged = [key in flagged for key in sheet["key"].to_pylist()]
    assert sum(is_flagged) > 120 and 0.5 < sum(is_flagged[:300]) / sum(is_flagged[300:]) < 2
    assert set(sample(SCAN, 50)["key"].to_pylist()) < set(sheet["key"].to_pylist())


def test_a_posts_drugs_are_drawn_together():
    drugs = ("ibuprofen", "aspirin", "naproxen")
    scan = scan_of(*(post(drug, post=f"p{n}") for n in range(30) for drug in drugs[: 1 + n % 3]))
    keys = sample(scan, 20)["key"].to_pylist()
    assert len(keys) == 20 and all(keys.count(key) == 1 + int(key[1:]) % 3 for key in keys)
    assert len(sample(scan, 1000)) == 60


@pytest.mark.parametrize("rows", [600, 250])
def test_labels_undo_the_models_errors(sheet, rows):
    summary = summarize(SCAN, validation=filled(sheet, rows))
    for line in [*summary.overall.to_pylist(), *summary.by_drug.to_pylist()[:2]]:
        assert line["basis"] == "validated"
        assert 0.11 < line["intake_rate_low"] < 0.2 < line["intake_rate_high"] < 0.32
        assert line["reaction_rate_low"] < 2 / 3 < line["reaction_rate_high"]
    assert cells(summary.by_drug, "intake", "intake_rate", "basis")[2] == (
        1,
        None,
        "too few labels",
    )
    for measure, true in (("precision", 0.8), ("recall", 0.3), ("agreement", 0.845)):
        found = measures(summary)["intake", measure]
        assert found["low"] < true < found["high"] < true + 0.2
    assert summary.labelled_posts == rows and "prediction-powered" in summary.methods


def test_a_column_that_is_only_begun_does_not_bias_its_rate(sheet):
    answers = filled(sheet)
    answers[0] |= {"status": "taking", "label": "possible_intake"}
    for row in answers[300:]:
        row["label"] = None
    (overall,) = summarize(SCAN, validation=answers).overall.to_pylist()
    assert overall["intake_rate"] == pytest.approx(overall["use_rate"], abs=0.02)
    only_statuses = [row | {"label": None, "reactions": None} for row in answers]
    (overall,) = summarize(SCAN, validation=only_statuses).overall.to_pylist()
    assert overall["use_rate"] and overall["intake_rate"] is overall["used_reaction_rate"] is None


def test_too_few_labels_give_no_rate(sheet):
    summary = summarize(SCAN, validation=filled(sheet, 8))
    assert cells(summary.overall, "use_rate", "basis") == [(None, "too few labels")]
    assert "too few" in summary.notes[-1] and summary.accuracy["value"].null_count == len(
        summary.accuracy
    )


def test_two_annotators_agree_as_statsmodels_has_it():
    scan = scan_of(*(post(text=f"{'intake' if n % 3 else 'news'} {n}") for n in range(200)))
    first, chance = filled(sample(scan, 200)), random.Random(0)
    second = [row | {"status": "planned"} if chance.random() < 0.2 else row for row in first]
    used = [
        [int(row["status"] == "taking") for row in rows] for rows in zip(first, second, strict=True)
    ]
    apart = summarize(scan, validation=[pa.Table.from_pylist(first), pa.Table.from_pylist(second)])
    kappa, expected = measures(apart)["use", "annotator_kappa"], cohens_kappa(to_table(used)[0])
    assert kappa["value"] == pytest.approx(expected.kappa)
    assert [kappa["low"], kappa["high"]] == pytest.approx(
        [expected.kappa_low, expected.kappa_upp], abs=0.03
    )
    assert apart.overall["use_rate"][0].as_py() == pytest.approx(sum(map(sum, used)) / 400)
    beside = [a | {"status_2": b["status"]} for a, b in zip(first, second, strict=True)]
    assert measures(summarize(scan, validation=beside))["use", "annotator_kappa"] == kappa


def test_a_sheet_may_be_of_some_drugs_and_a_report_too(sheet):
    whole = summarize(SCAN, validation=filled(sheet))
    part = summarize(SCAN, validation=filled(sheet), drugs=["zoloft"])
    assert part.overall["use_rate"][0].as_py() == pytest.approx(
        whole.by_drug["use_rate"][1].as_py(), abs=0.01
    )
    own = filled(sample(SCAN, 100, drugs=["sertraline"]))
    assert summarize(SCAN, validation=own, drugs=["ssri"]).labelled_posts == 100
    with pytest.raises(MedIntakeError, match="not drawn from these rows"):
        summarize(SCAN, validation=own)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row | {"status": None, "label": None, "reactions": None}, "no answers yet"),
        (lambda row: row | {"sample": None}, "only a random sample"),
        (lambda row: row | {"key": "p0"}, "row 1: the scan has no such"),
        (lambda row: row | {"status": "takin"}, "row 1: the status 'takin' is not one of"),
        (
            lambda row: row | {"reactions": (row["reactions"] == "rash" and "rash") or None},
            "never says 'none'",
        ),
        (lambda row: {"text": row["text"], "label": "intake"}, "as `medintake sample` writes"),
        (lambda row: row | {"p_intake": 0.5}, "a model's answers"),
    ],
)
def test_a_sheet_that_cannot_validate_is_refused(sheet, change, message):
    with pytest.raises(MedIntakeError, match=message):
        summarize(SCAN, validation=list(map(change, filled(sheet.slice(0, 60)))))
