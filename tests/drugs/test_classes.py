import pytest

from hf_medintake import MedIntakeError
from hf_medintake.drugs import DrugFilter, classes_of, main_class


def test_the_main_class_comes_before_the_wider_ones():
    assert classes_of("sertraline") == ("SSRI", "antidepressant")
    assert classes_of("zorblax") == ()


@pytest.mark.parametrize(
    ("drug", "drug_class"),
    [
        ("acetaminophen/codeine", "opioid"),
        ("ethinyl estradiol/norethindrone", "contraceptive"),
        ("doxylamine/pyridoxine", "antiemetic"),
        ("lisinopril/zorblax", "ACE inhibitor"),
        ("aripiprazole", "atypical antipsychotic"),
        ("ozempic", "GLP-1 agonist"),
    ],
)
def test_main_class(drug, drug_class):
    assert main_class(drug) == drug_class


@pytest.mark.parametrize(
    ("name", "kept", "dropped"),
    [
        ("ssri", ["sertraline", "ssri"], ["venlafaxine", "antidepressant"]),
        ("Selective serotonin reuptake inhibitors", ["fluoxetine"], ["trazodone"]),
        ("antidepressants", ["ssri", "sertraline", "bupropion"], ["quetiapine"]),
        ("GLP-1", ["semaglutide", "tirzepatide", "glp-1 agonist"], ["metformin"]),
        ("supplements", ["vitamin d", "creatine"], ["ibuprofen"]),
        ("opioid", ["acetaminophen/oxycodone"], ["naloxone", "opioid antagonist"]),
        ("Paracetamol", ["acetaminophen", "acetaminophen/codeine"], ["ibuprofen"]),
        ("percocet", ["acetaminophen/oxycodone"], ["oxycodone"]),
        ("insulin", ["insulin", "insulin lispro"], ["metformin"]),
        ("Zorblax", ["zorblax"], ["ibuprofen"]),
        ("erenumab", ["erenumab", "erenumab-aooe"], ["zorblax"]),
    ],
)
def test_a_filter_keeps_members_and_combinations(name, kept, dropped):
    chosen = DrugFilter([name, ""], more_drugs=["zorblax", "erenumab-aooe"])
    assert [drug for drug in kept + dropped if chosen.keeps(drug)] == kept


@pytest.mark.parametrize(
    ("names", "message"),
    [(["ibuprofenium"], "did you mean 'ibuprofen'"), (["ssrri"], "'ssri'"), ([" "], "empty")],
)
def test_a_name_that_matches_nothing_is_refused(names, message):
    with pytest.raises(MedIntakeError, match=message):
        DrugFilter(names)
