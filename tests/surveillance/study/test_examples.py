import pytest

from hf_medintake import summarize
from hf_medintake.surveillance.study.quoting import quoted
from tests.surveillance.made_up_scans import post, scan_of


def shown(text):
    return "".join(piece for piece, _ in quoted(text, [], masked=True))


def test_marks_follow_their_offsets_through_masking():
    text = "@ada_quill no rash &amp; then Zoloft gave me a rash"
    place = {"text_start": 100, "start": 130, "reaction_starts": [147], "mention": "Zoloft"}
    scan = scan_of(post("sertraline", text=text, reactions=["rash"], user="bo", **place))
    (example,) = summarize(scan, show_posts=True).examples
    assert example.pieces == [
        ("@user no rash & then ", ""),
        ("Zoloft", "drug"),
        (" gave me a ", ""),
        ("rash", "reaction"),
    ]
    assert example.user is None and not summarize(scan).examples
    (named,) = summarize(scan, show_posts=True, show_users=True).examples
    assert (named.user, named.pieces[0][0][:10]) == ("bo", "@ada_quill")


@pytest.mark.parametrize(
    "number", ["555-867-5309", "(555) 867 5309", "+44 7700 900123", "07700900123", "867-5309"]
)
def test_phone_numbers_are_masked(number):
    assert shown(f"call {number} now") == "call [phone] now"


def test_doses_and_dates_are_not():
    text = "25 50 100 mg from 2024-01-05, then 500-1000mg, 0.25 0.5 1.0"
    assert shown(text) == text


def test_a_long_post_is_cut_round_its_marks():
    text = f"{'so ' * 400}advil{' and' * 400} rash{' too' * 400}"
    pieces = quoted(text, [(1200, 1205, "drug"), (2806, 2810, "reaction")], masked=True)
    assert [piece for piece, kind in pieces if kind] == ["advil", "rash"]
    assert sum(len(piece) for piece, _ in pieces) < 510


def test_a_rare_reaction_gets_its_example():
    scan = scan_of(*[post(reaction=True)] * 200, post(reactions=["hiccups"]))
    examples = summarize(scan, show_posts=True).examples
    assert len(examples) <= 7 and ("hiccups",) in [example.reactions for example in examples]


def test_an_authors_own_words_for_a_reaction_name_nobody():
    summary = summarize(scan_of(post(reactions=["rage at @ada_quill"])))
    assert set(summary.reactions["reaction"].to_pylist()) == {"rage at @user"}
    assert summary.rows["reactions"].to_pylist() == [["rage at @user"]]
