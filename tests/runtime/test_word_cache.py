import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_medintake import MedIntakeTokenizer
from hf_medintake.model.marking_drug_use import mark_post
from hf_medintake.model.text_medintake import UNKNOWN_WORD_ID, build_normalizer
from hf_medintake.runtime import chunks
from hf_medintake.runtime.checkpoint import Checkpoint
from hf_medintake.runtime.word_cache import WordCache

PARTS = [
    *("advil", "TOOK", "i", "s", "oo", "u/", "Www", "t.co/", "pic.x.com/", "http://", "HTTPS://"),
    *(
        "<url>",
        "[PAD]",
        "&amp;",
        "&LT;",
        "&#39;",
        "ß",
        "İ",
        "ﬁ",
        "😀",
        "\u0301",
        "\u200d",
        "\ufe0f",
    ),
    *" \n\t\xa0\x1c@_'’‘“”`.,:!-/<^$#…▁15",
]
POSTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=14).map("".join)


@pytest.fixture(scope="module")
def cache(checkpoint):
    return WordCache(Checkpoint.read(checkpoint))


def check(cache, tokenizer, posts):
    """Against the tokenizer, given each post whole."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    array = pa.array(["sliced off", *posts])[1:]
    words = cache.encode(array)
    rows = np.split(words.rows, words.lengths.cumsum())
    for index, post in enumerate(posts):
        marked = mark_post(tokenizer, post or "", [])
        expected = []
        for first, *spelling in np.split(marked.ids, np.flatnonzero(marked.ids >= UNKNOWN_WORD_ID))[
            1:
        ]:
            unknown = spelling and [bytes(byte - 1 for byte in spelling)]
            expected += [cache.encoder.unknown(unknown)[0] if unknown else words.vectors[first]]
        assert words.vectors[rows[index]].tolist() == np.array(expected).tolist()
        positions = np.arange(len(expected))[::-1]
        spans = cache.spans(array, np.full(len(positions), index), positions)
        assert spans.tolist() == marked.spans[::-1].tolist()


@settings(max_examples=200)
@given(st.lists(POSTS, min_size=1, max_size=4))
def test_words_and_spans_are_the_tokenizers(cache, tokenizer, posts):
    check(cache, tokenizer.backend_tokenizer, posts)


def test_many_posts_at_once(cache, tokenizer):
    choose = np.random.default_rng(0).choice
    posts = [None, "", *("".join(choose(PARTS, n % 12)) for n in range(1500)), " ", None]
    check(cache, tokenizer.backend_tokenizer, posts)


def test_a_tokenizer_with_other_rules_is_obeyed(checkpoint):
    read, tokenizer = Checkpoint.read(checkpoint), Checkpoint.read(checkpoint).tokenizer
    read.tokenizer.normalizer = tokenizer.normalizer = build_normalizer(lowercase=False)
    check(WordCache(read), tokenizer, ["Took took ADVIL!"])


def test_a_token_that_was_added_is_found(build_model, checkpoint, tmp_path):
    model, tokenizer = build_model(), MedIntakeTokenizer.from_pretrained(checkpoint)
    tokenizer.add_tokens(["ozempic"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    words = WordCache(Checkpoint.read(tmp_path)).encode(pa.array(["took Ozempic!"]))
    assert words.rows[1] == len(tokenizer) - 1


def test_an_endless_chunk_is_read_in_parts(checkpoint, monkeypatch):
    monkeypatch.setattr(chunks, "_MOST_CHARACTERS", 10)
    cache, posts = WordCache(Checkpoint.read(checkpoint)), pa.array(["é " + "¡¿" * 21 + " é"])
    assert cache.encode(posts).lengths.tolist() == [44]
    assert cache.spans(posts, np.array([0, 0]), np.array([42, 43])).tolist() == [[43, 44], [45, 46]]
