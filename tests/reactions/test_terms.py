"""The phrases here are model-written and model-labelled."""

import pickle
import subprocess
import sys

import pyarrow as pa
import pytest

from hf_medintake import MedIntakeError, ReactionTerms
from hf_medintake.reactions import Term

WORDINGS = {
    "can't sleep": "insomnia",
    "Couldn’t really sleep": "insomnia",
    "#CantSleep": "insomnia",
    "the runs": "diarrhea",
    "my tummy hurts so much": "abdominal pain",
    "sooooo dizzyyyy": "dizziness",
    "nausious": "nausea",
    "constipaton": "constipation",
    "Guillain-Barré": "guillain-barre syndrome",
    "pain in my left knee": "joint pain",
    "put on 23lbs": "weight gain",
    "way more anxious": "anxiety",
    "🤮": "vomiting",
    "Xerostomia": "dry mouth",
}
OPPOSITES = [
    ("gained 9 pounds", "weight gain", "lost 9 pounds", "weight loss"),
    ("can't stop gaining weight", "weight gain", "can't stop losing weight", "weight loss"),
    ("can't sleep", "insomnia", "sleeping all day", "oversleeping"),
    ("slept 3 hours", "insomnia", "slept 14 hours", "oversleeping"),
    ("hypotensoin", "low blood pressure", "hypertensoin", "high blood pressure"),
    ("hypoglycemya", "low blood sugar", "hyperglycemya", "high blood sugar"),
    ("not very hungry", "decreased appetite", "very hungry", "increased appetite"),
    ("can't eat", "decreased appetite", "can't stop eating", "increased appetite"),
    ("sex drive dropped", "low libido", "sex drive went up", "high libido"),
    ("can't poop", "constipation", "couldn't stop pooping", "diarrhea"),
    ("dysphagia", "difficulty swallowing", "dysphasia", "word-finding difficulty"),
]


@pytest.fixture(scope="module")
def terms():
    return ReactionTerms()


def test_wordings(terms):
    assert dict(zip(WORDINGS, terms.match(WORDINGS), strict=True)) == WORDINGS


@pytest.mark.parametrize(("one", "its_term", "other", "other_term"), OPPOSITES)
def test_opposites_and_near_spellings_stay_apart(terms, one, its_term, other, other_term):
    assert terms.match([one, other]) == [its_term, other_term]


@pytest.mark.parametrize(
    "phrase",
    [
        *["", "?!", "very", "my new bicycle", "cutting the grass", None, float("nan")],
        *["no nausea", "less pain", "no weight gain", "no weight loss"],
        *["hypothermia", "nephritis", "fasting", "headache " * 100],
    ],
)
def test_nothing_is_close(terms, phrase):
    assert terms.match([phrase]) == [None]


def test_every_term_is_its_own_match(terms):
    assert terms.match(terms.terms) == list(terms.terms)


def test_a_result_does_not_depend_on_the_other_phrases(terms):
    alone = [ReactionTerms().match([phrase])[0] for phrase in WORDINGS]
    assert terms.match(pa.array(list(WORDINGS)[::-1]))[::-1] == alone


@pytest.mark.parametrize(("phrases", "cause"), [("nausea", "list"), ([3], "not int")])
def test_what_is_not_a_list_of_phrases_is_refused(terms, phrases, cause):
    with pytest.raises(MedIntakeError, match=cause):
        terms.match(phrases)


def test_describe(terms):
    assert terms.describe("insomnia") == Term("insomnia", "sleep", "HP:0100785")
    assert terms.describe("brain zaps") == Term("brain zaps", "nervous system", None)
    assert terms.describe("can't sleep") is None


def test_pickling_after_use(terms):
    terms.match(["the runs"])
    copy = pickle.loads(pickle.dumps(terms))
    assert (copy.match(["the runs"]), copy.identity) == (["diarrhea"], terms.identity)


def test_the_bundled_terms_load_no_large_library():
    code = (
        "import sys; from hf_medintake import ReactionTerms; ReactionTerms().match(['nausious']);"
        "print({'torch', 'transformers', 'pyarrow'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
