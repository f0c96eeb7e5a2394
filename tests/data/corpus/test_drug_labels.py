import pyarrow as pa

from hf_medintake.data.corpus.drug_labels import DrugLabel, read_drug_labels

TEXT = "Zoloft left me tired, wired and sick"


def test_empty_is_not_none_and_spellings_are_forgiven(tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "Text,Drug,Mention,Status,Label,Reactions,Reasons\n"
        f'"{TEXT}",sertraline,Zoloft, Not Taken ,1,"tired, wired; sick",None\n'
        'my third shot gave me gas and burps,semaglutide,,taking,,"burps, gas",\n'
        "not read yet,ibuprofen,advil,,,,\n"
    )
    assert read_drug_labels(tmp_path / "sheet.csv") == [
        DrugLabel(TEXT, "Zoloft", "not_taken", "intake", ("tired, wired", "sick"), ()),
        DrugLabel(
            "my third shot gave me gas and burps", "semaglutide", "taking", None, ("burps", "gas")
        ),
    ]


def test_only_what_annotators_agree_on_is_kept():
    first = {"text": [TEXT, "advil"], "drug": ["Zoloft", "advil"], "status": ["taking", "planned"]}
    second = first | {"status": ["stopped", "general"], "reactions": [["Sick", "tired"], None]}
    first |= {"reactions": ["tired; sick", None], "reasons": [[], None]}
    assert read_drug_labels([pa.table(first), pa.table(second)]) == [
        DrugLabel(TEXT, "Zoloft", None, None, ("tired", "sick"), ())
    ]
