import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_medintake import DrugFinder, MedIntakeError
from hf_medintake.data import as_text_array
from hf_medintake.drugs import listed_names
from hf_medintake.drugs.lexicon import Lexicon
from hf_medintake.drugs.mining import mine_terms
from hf_medintake.drugs.names import Entry, bundled_entries


@pytest.fixture(scope="module")
def finder():
    return DrugFinder()


def found(finder, post):
    (mentions,) = finder.find([post])
    assert all(post[mention.start : mention.end] == mention.text for mention in mentions)
    return [(mention.text, mention.drug) for mention in mentions]


@pytest.mark.parametrize(
    ("post", "text", "drug"),
    [
        ("😩 took two Advil", "Advil", "ibuprofen"),
        ("PARACETAMOL time", "PARACETAMOL", "acetaminophen"),
        ("on antibiotics again", "antibiotics", "antibiotic"),
        ("three advils later", "advils", "ibuprofen"),
        ("Tylenol PM works", "Tylenol PM", "acetaminophen/diphenhydramine"),
        ("my birth-control pills", "birth-control pills", "contraceptive"),
        ("ow #ThankGodForAmbien", "Ambien", "zolpidem"),
        ("ow #needtylenol", "tylenol", "acetaminophen"),
        ("took ibuprofin", "ibuprofin", "ibuprofen"),
        ("popped two xannies", "xannies", "alprazolam"),
        ("took Plan B yesterday and I feel sick", "Plan B", "levonorgestrel"),
        ("aspirin81mg daily", "aspirin", "aspirin"),
        ("out of Xanaxhttps://example.org/a", "Xanax", "alprazolam"),
        ("forgot to take my vitamins this morning", "vitamins", "vitamin"),
    ],
)
def test_a_mention_has_its_place_and_generic_name(finder, post, text, drug):
    assert found(finder, post) == [(text, drug)]


@pytest.mark.parametrize(
    "post",
    [
        "Camila sits on the armour",
        "we need a plan B for the picnic",
        "a new lithium battery for the car",
        "Addy starts school tomorrow",
        "#ambientmusic #badvillain",
        "@advil https://example.org/xanax u/tylenol",
        "a birth. Control it",
        "cannot sleep - meds not working, so cold\nmed school",
        "just drank a Sunkist with Arvin",
        "",
        None,
    ],
)
def test_ordinary_words_are_no_mentions(finder, post):
    assert found(finder, post) == []


def test_a_real_drug_does_not_vouch_for_a_doubtful_one(finder):
    assert found(finder, "Addy starts school tomorrow so I took advil") == [("advil", "ibuprofen")]


def test_drugs_keeps_brands_and_combinations():
    finder = DrugFinder(drugs=["Paracetamol"])
    assert [text for text, _ in found(finder, "advil, tylenol, percocet")] == [
        "tylenol",
        "percocet",
    ]
    with pytest.raises(MedIntakeError, match="did you mean 'ibuprofen'"):
        DrugFinder(drugs=["ibuprofenium"])


def test_drugs_keeps_the_kinds_of_a_drug():
    assert len(found(DrugFinder(drugs=["insulin", ""]), "Lantus, Humalog and advil")) == 2


def test_a_drug_has_one_name():
    entries = bundled_entries()
    for drug in {entry.drug for entry in entries.values()}:
        parts = drug.split("/")
        assert parts == sorted(entries[part].drug if part in entries else part for part in parts)


@pytest.mark.parametrize(
    "names",
    [
        "levothyroxine Synthroid thyroxine",
        "cephalexin Keflex cefalexin",
        "isotretinoin Accutane Roaccutane",
        "albuterol Ventolin salbutamol",
        "enoxaparin Lovenox Clexane",
        "sertraline Zoloft Lustral",
        "semaglutide Ozempic Wegovy",
        "atorvastatin Lipitor",
        "estradiol",
    ],
)
def test_common_drugs_are_found_under_one_name(finder, names):
    mentions = [found(finder, f"I took my {name} this morning") for name in names.split()]
    assert mentions == [[(name, names.split()[0])] for name in names.split()]


def test_own_names_join_the_bundled_ones():
    finder = DrugFinder(names={"Zorblax XR": "Paracetamol", "нурофен": "ibuprofen", "white": None})
    assert found(finder, "Zorblax-XR, Нурофен") == [
        ("Zorblax-XR", "acetaminophen"),
        ("Нурофен", "ibuprofen"),
    ]
    assert found(finder, "we painted the kitchen white") == []


PIECES = st.sampled_from(
    [
        *("advil", "Tylenol", "PM", "birth", "control", "b", "12", "x", "s", "é", "folic", "acid"),
        *(" ", " ", "#", "-", "😀", "@", "&amp;", "https://", "pic.twitter.com/", "ibuprofène"),
    ]
)


@pytest.fixture(scope="module")
def lexicons(finder):
    return finder.lexicon, Lexicon({"ibuprofène": Entry("a"), "x 12 s": Entry("b")})


@given(st.lists(st.none() | st.lists(PIECES, max_size=8).map("".join), max_size=6))
def test_the_screen_loses_no_post(lexicons, posts):
    for lexicon in lexicons:
        passing = lexicon.screen.passing(as_text_array(["advil", *posts])[1:])
        assert {i for i, post in enumerate(posts) if post and lexicon.match(post)} <= set(passing)


def test_every_name_passes_the_screen(finder):
    names = list(bundled_entries())
    assert len(finder.lexicon.screen.passing(as_text_array(names))) == len(names)


def test_mining_finds_what_the_list_lacks():
    posts = ["took my zorblax", "advil and quuxol", "blorptastic day", "blorptastic pills"]
    assert mine_terms(posts, [True, True, False, True], listed_names()) == {"zorblax"}
