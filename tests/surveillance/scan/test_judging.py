"""What the scan says of each drug. Every post is model-written and model-labelled."""

import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from hf_medintake import Classifier, Scanner, pretrained_path, scan
from hf_medintake.runtime.passages import FEWEST_WORDS, MOST_WORDS

FILLER = "The bus was late again and I read my book. "
SWITCH = "I stopped {} because it made me so dizzy. Now I take {} for my anxiety, and it is great."
NAMED = ["mention", "drug", "drug_class", "brand", "post", "text"]
PLACED = ["start", "end", "reaction_starts", "reaction_ends"]


def cells(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def test_each_drug_has_its_own_status_reactions_and_reasons():
    rows = scan([SWITCH.format("Zoloft", "Lexapro")])
    assert cells(rows, "drug", "drug_class", "brand", "status", "reactions") == [
        ("sertraline", "SSRI", "Zoloft", "stopped", ["dizziness"]),
        ("escitalopram", "SSRI", "Lexapro", "taking", []),
    ]
    assert rows["reasons"][1].as_py() == ["anxiety"]


@pytest.mark.parametrize("names", [("Ozempic", "Zepbound"), ("plan B", "birth control")])
def test_names_change_nothing(names):
    rows, renamed = (scan([SWITCH.format(*pair)]) for pair in [("Zoloft", "Lexapro"), names])
    assert rows.drop_columns(NAMED + PLACED) == renamed.drop_columns(NAMED + PLACED)


def test_the_scan_agrees_with_pytorch():
    post = "Started sertraline for my anxiety, and sertraline makes me so nauseous and dizzy."
    (row,) = scan([post]).to_pylist()
    expected = pipeline("drug-use", pretrained_path("drug_use"))(
        {"text": post, "text_pair": "sertraline"}
    )
    assert row["p_used"] == pytest.approx(expected["p_used"], abs=0.02)
    assert row["p_adr"] == pytest.approx(expected["p_adr"], abs=0.02)
    assert row["reaction_starts"] == [span["start"] for span in expected["reactions"]] != []


@pytest.mark.parametrize(
    "post",
    [
        "I take lisinopril, metformin and atorvastatin every day.",
        "My current meds:\n- lisinopril\n- metformin\n- atorvastatin",
    ],
)
def test_every_drug_of_a_list_is_taken(post):
    assert scan([post])["status"].to_pylist() == ["taking"] * 3


def test_a_reaction_far_from_the_name_is_found():
    waiting = "My doctor says to give it a few more weeks. " * 6
    post = f"I started sertraline last week. {waiting}It makes me so dizzy."
    assert scan([post])["reaction_mentions"].to_pylist() == [["dizzy"]]


def test_small_talk_does_not_hide_a_reaction():
    post = f"{FILLER * 5}Zoloft makes me dizzy. {FILLER * 5}"
    assert scan([post])["reaction_mentions"].to_pylist() == [["dizzy"]]


def test_a_reason_is_listed_once():
    post = "I take Lexapro for anxiety. I was put on Lexapro for Anxiety in May."
    assert scan([post])["reasons"].to_pylist() == [["anxiety"]]


def test_a_very_long_post_is_read_around_each_mention():
    told = "I take sertraline every day. It makes me so dizzy. "
    post = f"Sertraline is on sale. {FILLER * 300}{told}{FILLER * 300}"
    (row,) = scan([post]).to_pylist()
    assert row["status"] == "taking" and told in row["text"]
    assert post[row["text_start"] :].startswith(row["text"])
    assert row["reaction_starts"] == [post.index("dizzy")]
    assert len(row["text"].split()) <= MOST_WORDS


def test_a_post_crowded_with_drugs_is_read_in_short_passages():
    names = [f"zorb{a}{b}{c}x" for a in "abcdefg" for b in "abcdefg" for c in "abcdefg"]
    rows = scan([" and ".join(names)], names=names)
    assert len(rows) == len(names)
    assert max(len(text.split()) for text in rows["text"].to_pylist()) <= FEWEST_WORDS


def test_quoted_words_give_no_use_and_no_reaction():
    rows = scan(["> I take xanax and advil, and they make me so dizzy\n\nAdvil is on sale."])
    assert cells(rows, "drug", "retweet", "status", "reactions") == [
        ("alprazolam", True, "general", []),
        ("ibuprofen", False, "general", []),
    ]
    assert rows["text"][1].as_py() == "Advil is on sale."


def test_a_column_says_which_drug_a_post_is_about():
    posts = {
        "text": ["Took my third shot today.", "Ozempic works.", "Nice day.", None, "I take advil."],
        "forum": ["r/Ozempic", "Semaglutide", "diabetes", "Ozempic", "Ozempic"],
    }
    rows = scan(posts, drug_column="forum", keep=["forum"])
    assert cells(rows, "row", "drug", "mention", "start", "forum") == [
        (0, "semaglutide", None, None, "r/Ozempic"),
        (1, "semaglutide", "Ozempic", 0, "Semaglutide"),
        (4, "semaglutide", None, None, "Ozempic"),
        (4, "ibuprofen", "advil", 7, "Ozempic"),
    ]
    assert rows["status"][0].as_py() == "taking"
    only = scan(posts, drug_column="forum", keep=["forum"], drugs=["ozempic"])
    assert only.to_pylist() == rows.to_pylist()[:3]


def test_a_users_terms_name_the_reactions(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("phrase,term\ndizzy,T1\n")
    rows = scan(["I take sertraline and it makes me so dizzy and nauseous"], terms=terms)
    assert rows["reactions"].to_pylist() == [["T1", "nauseous"]]


def test_an_intake_model_gives_the_label_from_the_same_text(checkpoint):
    posts = ["> i took xanax\n\ni need advil today"]
    rows, default = scan(posts, model=checkpoint), scan(posts)
    expected = Classifier.from_pretrained(checkpoint).predict_proba(["i need advil today"])
    assert rows["p_intake"].to_pylist() == [0, expected[0, 0]]
    assert rows.select(["status", "p_adr", "text"]) == default.select(["status", "p_adr", "text"])


def test_lists_are_joined_in_flat_files(medintake, tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text(
        json.dumps({"text": "I take sertraline and it makes me so dizzy and nauseous"})
    )
    medintake("scan", posts, "--output", tmp_path / "scan.csv")
    assert "dizziness; nausea" in (tmp_path / "scan.csv").read_text(encoding="utf-8-sig")


PIECES = [
    "advil ",
    "xanax",
    ". ",
    "\n",
    "RT @a: ",
    "“@b: ",
    "” ",
    "so " * 400,
    "> ",
    "😀",
    "é&amp;",
]
PIECES += ["I take sertraline and it makes me so dizzy ", "#", "http://a.b/c "]
POSTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=4)


@pytest.fixture(scope="module")
def scanner():
    return Scanner(threads=1)


@given(POSTS)
def test_offsets_hold_and_neighbours_change_nothing(scanner, posts):
    rows = scanner.scan(posts).drop_columns("post").to_pylist()
    for row in rows:
        post = posts[row["row"]]
        assert post[row["start"] : row["end"]] == row["mention"]
        places = zip(row["reaction_starts"], row["reaction_ends"], strict=True)
        assert [post[i:j].replace(";", ",") for i, j in places] == row["reaction_mentions"]
        assert bool(row["reactions"]) == (row["p_adr"] >= 0.5) and row["p_adr"] <= row["p_used"]
        read = zip(row["text"], post[row["text_start"] :], strict=False)
        assert all(ours in (theirs, " ") for ours, theirs in read)
    alone = [
        row | {"row": index}
        for index, post in enumerate(posts)
        for row in scanner.scan(pa.array([post])).drop_columns("post").to_pylist()
    ]
    assert rows == alone
