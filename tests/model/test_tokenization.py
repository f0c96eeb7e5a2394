import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, DataCollatorWithPadding

from hf_medintake import MedIntakeTokenizer


@pytest.mark.parametrize(
    ("scraped", "api"),
    [
        ("Advil & tea", "Advil &amp; tea"),
        ("a & b", "a &amp;amp; b"),
        ("1 < 2 > 0", "1 &lt; 2 &gt; 0"),
        ('can\'t "sleep"', "can’t “sleep”"),
        ("can't", "can&#39;t"),
        ("took two ", "took two 💊👍🏽❤️👩‍⚕️"),
        ("ouchpic.twitter.com/aB3", "ouch https://t.co/xYz"),
        ("see http://www.example.com/a-b\xa0…", "see https://t.co/xYz"),
        ("@Some_One hi", "@other99 hi"),
        ("two\xa0advil", "two advil"),
        ("café", "cafe\u0301"),
        ("half ", "half &#55357;\ud83d"),
        ("soo tired!", "SOOOOO tired!!!!"),
    ],
)
def test_twins_look_alike(tokenizer, scraped, api):
    assert tokenizer(scraped)["input_ids"] == tokenizer(api)["input_ids"]


def test_words_and_their_offsets(tokenizer):
    text = "😀 @Bob_1 didn't take 2.5mg #Zzyzx https://t.co/a1"
    assert tokenizer.split_words(text) == [
        *("@user", "didn't", "take", "2.5", "mg", "#", "zzyzx", "<url>")
    ]
    encoding = tokenizer(text)
    assert [text[slice(*encoding.word_to_chars(word))] for word in range(8)] == [
        *("@Bob_1", "didn't", "take", "2.5", "mg", "#", "Zzyzx", "https://t.co/a1")
    ]


def test_unknown_words_keep_their_spelling(tokenizer):
    assert tokenizer.is_fast
    assert len(tokenizer("advil")["input_ids"]) == 1
    assert tokenizer.decode(tokenizer("I took Ibuprofène")["input_ids"]) == "i took ibuprofène"


def test_special_looking_text_stays_text(checkpoint):
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    assert tokenizer.decode(tokenizer("[PAD] ▁advil <0x41>")["input_ids"]) == (
        "[ pad ] advil < 0 x 41 >"
    )


def test_a_vocabulary_holds_nothing_personal():
    posts = [
        "@alice took advil peculiar https://example.com/secret 5551234567",
        "RT @bob: @alice took advil peculiar https://t.co/other",
        "@alice u/carol took more advil https://example.com/secret 5551234567",
        "u/carol again",
    ]
    assert set(MedIntakeTokenizer.train(posts).words) == {
        *("@user", "<url>", "took", "advil", "u", "/", "user")
    }


def test_train_new_from_iterator_learns_words(tokenizer):
    trained = tokenizer.train_new_from_iterator([["red pill", "blue pill"]], vocab_size=1000)
    assert trained.words == ["@user", "<url>", "pill"]


def test_the_stock_collator_pads(tokenizer):
    batch = DataCollatorWithPadding(tokenizer)([tokenizer("advil"), tokenizer("qq")])
    assert batch["attention_mask"].tolist() == [[1, 0, 0], [1, 1, 1]]


PIECES = ["&amp;", "&", "amp;", "@", "a", "http://", "…", "<", "ww.", "u/", "\xa0", "\u0301", "!"]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), max_size=5))
def test_no_rule_looks_across_whitespace(tokenizer, chunks):
    apart = [token for chunk in chunks for token in tokenizer(chunk)["input_ids"]]
    assert tokenizer(" ".join(chunks))["input_ids"] == apart


@pytest.mark.parametrize(
    ("hostile", "words"),
    [("http://a.b/" + "!" * 100_000, 1), ("a." * 50_000, 100_000), ("&" + "amp;" * 50_000, 1)],
    ids=["url", "dots", "entities"],
)
def test_strings_that_have_hung_other_tokenizers(tokenizer, hostile, words):
    assert len(tokenizer.split_words(hostile)) == words


def test_padding_to_no_length_is_an_error(tokenizer):
    with pytest.raises(ValueError, match="give max_length"):
        tokenizer(["advil"], padding="max_length", truncation=True)
