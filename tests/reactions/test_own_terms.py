"""The phrases here are model-written and model-labelled, and the codes are made up."""

import pickle

import pytest

from hf_medintake import MedIntakeError, ReactionTerms
from hf_medintake.reactions import Term

TABLE = """phrase,term,body_system,identifier
loose stools,Bowels,gut,007
can't sleep,Wakeful,,
weight gain,Heavier,,
hypertension,Pressure,,
hyperthermia at night,Heat,,
purple elbows,Elbows; purple,,
worn out,Tired,,
worn out,Sleepy,,
worn out,Sleepy,,
,Hiccups,,
"""


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "terms.csv").write_text(TABLE)
    return path


@pytest.fixture
def meddra(tmp_path):
    (folder := tmp_path / "MedAscii").mkdir()
    files = {
        "soc.asc": "91$Sleep matters$Sleep$$$$$$$$\r\n",
        "pt.asc": "11$Wakefulness$$91$$$$$$$$\r\n12$Ménière trouble$$92$$$$$$$$\r\n",
        "llt.asc": "21$Unable to sleep$11$$$$$$$Y$$\r\n22$Retired wording$11$$$$$$$N$$\r\n"
        "12$Ménière trouble$12$$$$$$$Y$$\r\n",
    }
    for name, text in files.items():
        (folder / name).write_bytes(text.encode("cp1252"))
    return folder


def test_only_the_tables_terms_are_given(table):
    expected = {
        "Loose stools!": "Bowels",
        "the runs": "Bowels",
        "up all night": "Wakeful",
        "my elbow went purpel": "Elbows, purple",
        "worn out": "Sleepy",
        "hiccups": "Hiccups",
        "headache": None,
        "": None,
    }
    assert dict(zip(expected, ReactionTerms(table).match(expected), strict=True)) == expected


def test_an_opposite_is_not_close(table):
    opposites = ["weight loss", "sleeping all day", "hypotension", "hypothermia at night"]
    assert ReactionTerms(table).match(opposites) == [None] * 4


def test_further_columns_describe_the_terms(table):
    assert ReactionTerms(table).describe("Bowels") == Term("Bowels", "gut", "007")


def test_identity_follows_the_content(table):
    first = ReactionTerms(table).identity
    assert ReactionTerms(table.rename(table.with_name("moved.csv"))).identity == first
    table.write_text(TABLE.replace("Wakeful", "Awake"))
    assert len({first, ReactionTerms(table).identity, ReactionTerms().identity}) == 3


def test_a_pickled_copy_needs_no_file(table):
    saved = pickle.dumps(ReactionTerms(table))
    table.unlink()
    assert pickle.loads(saved).match(["the runs"]) == ["Bowels"]


@pytest.mark.parametrize("place", ["..", ".", "llt.asc", "pt.asc"])
def test_meddra(meddra, place):
    terms = ReactionTerms(meddra / place)
    phrases = ["couldn't sleep", "meniere trouble", "retired wording"]
    assert terms.match(phrases) == ["Wakefulness", "Ménière trouble", None]
    assert terms.describe("Wakefulness") == Term("Wakefulness", "Sleep matters", "11")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("phrase,meaning\nsick,Nausea\n", "'phrase' and 'term'"),
        ("phrase,term\nsick,Nausea\ndizzy,\n", "'dizzy' has no term"),
        ("phrase,term\n", "no term in this file"),
    ],
)
def test_a_bad_table_is_refused(table, content, cause):
    table.write_text(content)
    with pytest.raises(MedIntakeError, match=cause):
        ReactionTerms(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "lacks 'pt.asc'"), ("11,Wakefulness\n", "line 1"), ("11$A$$91$\n", "one version")],
)
def test_bad_meddra_files_are_refused(meddra, content, cause):
    (meddra / "pt.asc").unlink()
    if content:
        (meddra / "pt.asc").write_text(content)
    with pytest.raises(MedIntakeError, match=cause):
        ReactionTerms(meddra / "llt.asc")
