import pytest

from hf_medintake import MedIntakeError, ReactionTerms
from hf_medintake.training.bundled.terms.build import read_entries, term_rows
from hf_medintake.training.bundled.terms.ontology import read_ontology

ONTOLOGY = """format-version: 1.2

[Term]
id: X:1
name: Pruritus
is_obsolete: true

[Term]
id: X:2
name: Pruritus
synonym: "Skin itching" EXACT layperson []
synonym: "Scratch marks" RELATED []
"""


def rows_of(folder, source):
    (folder / "x.obo").write_text(ONTOLOGY)
    (folder / "terms.txt").write_text(source)
    return list(
        term_rows(list(read_entries(folder / "terms.txt")), read_ontology(folder / "x.obo"))
    )


def test_a_term_gets_its_identifier_and_exact_synonyms(tmp_path):
    assert rows_of(tmp_path, "[skin]\nitching (pruritus): itchy arms/legs\nrash:\n") == [
        ("itching", "skin", "X:2", "itchy arms, itchy legs", "Pruritus, Skin itching"),
        ("rash", "skin", "", "", ""),
    ]


@pytest.mark.parametrize(
    ("source", "cause"), [("a: x\nb: =x", "two terms"), ("a (b):", "No ontology"), ("a", "is not")]
)
def test_a_mistake_in_the_list_stops_the_build(tmp_path, source, cause):
    with pytest.raises(MedIntakeError, match=cause):
        rows_of(tmp_path, source)


def test_the_shipped_table_gives_each_listed_phrase_its_term():
    listed = {phrase: entry.name for entry in read_entries() for phrase in entry.phrases}
    assert dict(zip(listed, ReactionTerms().match(listed), strict=True)) == listed
