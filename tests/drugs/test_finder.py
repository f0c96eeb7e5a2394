import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_medintake import DrugFinder
from hf_medintake.data import as_text_array
from hf_medintake.drugs import listed_names
from hf_medintake.drugs.mining import mine_terms
from hf_medintake.drugs.names import Kind, bundled_names
from hf_medintake.drugs.words import spelling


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
        ("I took my diuretic this morning", "diuretic", "diuretic"),
        ("I took Vioxx for two years", "Vioxx", "rofecoxib"),
        ("took my paroxitine late", "paroxitine", "paroxetine"),
        ("started benozyl peroxide", "benozyl peroxide", "benzoyl peroxide"),
        ("week six on sema and I feel fine", "sema", "semaglutide"),
        ("my GLP-1 has killed my appetite", "GLP-1", "glp-1 agonist"),
        ("moved up to 5 of tirz", "tirz", "tirzepatide"),
        ("took two 𝐚𝐝𝐯𝐢𝐥", "𝐚𝐝𝐯𝐢𝐥", "ibuprofen"),
        ("took two ａｄｖｉｌ!", "ａｄｖｉｌ", "ibuprofen"),
        ("❤️ took ad\u200bvil", "ad\u200bvil", "ibuprofen"),
        ("café, then ﬂuoxetine™", "ﬂuoxetine", "fluoxetine"),
        ("took Allegra for my allergies", "Allegra", "fexofenadine"),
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
        "took Allegra to school",
        "I have insulin resistance and an iron deficiency",
        "he has the ability to be accurate",
        "www.advil.com t.co/xanax @my_advil",
        "#ambientmusic #badvillain",
        "@advil https://example.org/xanax u/tylenol r/adderall",
        "a birth. Control it",
        "cannot sleep - meds not working, so cold\nmed school",
        "just drank a Sunkist with Arvin",
        "Roxie and Zaelyn are at my prenatal yoga class",
        "FQ has anyone been to Burkina Faso?",
        "",
        None,
    ],
)
def test_ordinary_words_are_no_mentions(finder, post):
    assert found(finder, post) == []


def test_a_real_drug_does_not_vouch_for_a_doubtful_one(finder):
    assert found(finder, "Addy starts school tomorrow so I took advil") == [("advil", "ibuprofen")]


def test_a_rejected_long_name_does_not_hide_those_inside_it(finder):
    post = "The robot wants Lisinopril and Hydrochlorothiazide!"
    assert [drug for _, drug in found(finder, post)] == ["lisinopril", "hydrochlorothiazide"]


def test_a_mention_has_its_class_and_brand(finder):
    (mentions,) = finder.find(["took Zolloft, sertraline, percs and other SSRIs"])
    assert [mention[3:] for mention in mentions] == [
        ("sertraline", "SSRI", "Zoloft"),
        ("sertraline", "SSRI", None),
        ("acetaminophen/oxycodone", "opioid", "Percocet"),
        ("ssri", "SSRI", None),
    ]


def test_a_bare_vaccine_is_the_one_that_its_post_names(finder):
    posts = ["got my flu shot, and the vaccine hurt", "got the vaccine today, sore arm"]
    assert [[mention.drug for mention in mentions] for mentions in finder.find(posts)] == [
        ["influenza vaccine", "influenza vaccine"],
        ["vaccine"],
    ]


def test_a_post_with_a_wanted_drug_keeps_its_other_mentions():
    finder = DrugFinder(drugs=["ssri"])
    posts = as_text_array(["took advil", None, "took advil and zoloft"])
    assert finder.mentions(posts)["row"].to_pylist() == [0, 2, 2]
    assert [len(mentions) for mentions in finder.find(posts)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("label", "drug"),
    [
        ("r/Ozempic", ("semaglutide", "GLP-1 agonist", "Ozempic")),
        ("WegovyWeightLoss", ("semaglutide", "GLP-1 agonist", "Wegovy")),
        ("FinasterideSyndrome", ("finasteride", "5-alpha reductase inhibitor", None)),
        ("https://www.reddit.com/r/lexapro/", ("escitalopram", "SSRI", "Lexapro")),
        ("Lithium", ("lithium", "mood stabilizer", None)),
        ("Codeine / paracetamol", ("acetaminophen/codeine", "opioid", None)),
        ("sertraline (Zoloft) 50 mg", ("sertraline", "SSRI", "Zoloft")),
        ("Sertralene", ("sertraline", "SSRI", None)),
        *((label, None) for label in ("diabetes", "ADHD", "Prolactinoma", "BPD", "", "?", None)),
    ],
)
def test_a_label_names_its_drug(finder, label, drug):
    assert finder.drug_named(label) == drug


@pytest.mark.parametrize(
    ("drug", "names"),
    [
        ("levothyroxine", "levothyroxine, Synthroid"),
        ("cephalexin", "cephalexin, Keflex, cefalexin"),
        ("albuterol", "albuterol, Ventolin, salbutamol, albuterol sulfate"),
        ("ethinyl estradiol/norethindrone", "Loestrin, Microgestin"),
        ("norethindrone", "norethisterone, norethindrone"),
        ("shingles vaccine", "Zostavax, shingles vaccine"),
        ("erenumab", "Aimovig, erenumab, erenumab-aooe"),
        ("covid-19 vaccine", "Comirnaty, covid vaccine, pfizer shot, moderna booster, J&amp;J jab"),
        ("methylprednisolone", "Solumedrol, methylprednisolone"),
        ("amoxicillin/clavulanate", "Augmentin, amoxicillin/clavulanate"),
        ("ethinyl estradiol", "ethinyl estradiol, ethinylestradiol"),
    ],
)
def test_a_drugs_names_give_one_drug(finder, drug, names):
    for name in names.split(", "):
        assert found(finder, f"I took my {name} this morning") == [(name, drug)]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_mentions_reads_any_arrow_strings(finder, kind):
    posts = pa.array(["advil", None, "took zoloft"], kind)
    for texts in (posts[1:], pa.chunked_array([posts[1:2], posts[2:]])):
        table = finder.mentions(texts).select(["row", "start", "drug"])
        assert table.to_pylist() == [{"row": 1, "start": 5, "drug": "sertraline"}]


def test_a_drug_has_one_name():
    table = bundled_names().to_pydict()
    drugs = dict(zip(table["name"], table["drug"], strict=True))
    for drug in set(filter(None, table["drug"])):
        parts = drug.split("/")
        assert parts == sorted(drugs.get(spelling(part), part) for part in parts)


def test_every_sure_name_is_found(finder):
    rows = [row for row in bundled_names().to_pylist() if Kind(row["kind"]).is_sure]
    table = finder.mentions(as_text_array([row["name"] for row in rows]))
    assert table["mention"].to_pylist() == [row["name"] for row in rows]
    assert table["drug"].to_pylist() == [row["drug"] for row in rows]


PIECES = st.sampled_from(
    [
        *("advil", "Tylenol", "PM", "birth", "control", "b", "12", "took", "é", "iron", "𝐚𝐝𝐯𝐢𝐥"),
        *(" ", " ", "#", "-", "😀", "@", "&amp;", "https://", "pic.twitter.com/", "ibuprofène"),
        *("\u200b", "\n", "vaccine", "flu ", "\x00", "ﬃ", "½", "漢"),
    ]
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.lists(PIECES, max_size=8).map("".join), max_size=5))
def test_a_posts_mentions_do_not_depend_on_its_neighbours(finder, posts):
    together = finder.find(as_text_array(["advil", *posts])[1:])
    assert together == [finder.find([post])[0] for post in posts]
    for post, mentions in zip(posts, together, strict=True):
        assert all(post[mention.start : mention.end] == mention.text for mention in mentions)


def test_mining_finds_what_the_list_lacks():
    posts = ["took my zorblax", "advil and quuxol", "blorptastic day", "blorptastic pills"]
    assert mine_terms(posts, [True, True, False, True], listed_names()) == {"zorblax"}
