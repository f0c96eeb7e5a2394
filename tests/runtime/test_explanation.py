import numpy as np
import pytest

from hf_medintake import Classifier, MedIntakeError
from hf_medintake.runtime import explanation


@pytest.fixture(scope="module")
def bundled():
    return Classifier.from_pretrained()


def without(text, words):
    for word in words:
        text = text[: word.start] + " " * len(word.word) + text[word.end :]
    return text


@pytest.mark.parametrize("use_attention", [False, True])
def test_a_weight_is_what_deleting_the_word_takes_away(
    build_model, tmp_path, monkeypatch, use_attention
):
    build_model(use_attention=use_attention).save_pretrained(tmp_path)
    classifier, text = Classifier.from_pretrained(tmp_path), "😀 @Bob took\n2 Zzyzx [PAD]"
    words = classifier.explain(text, "possible_intake")
    assert [word.word for word in words] == ["@Bob", "took", "2", "Zzyzx", "[", "PAD", "]"]
    whole, *shorter = classifier.predict_proba([text, *(without(text, [w]) for w in words)])[:, 1]
    assert [word.weight for word in words] == pytest.approx(whole - np.array(shorter), abs=1e-6)
    assert classifier.explain("") == classifier.explain(None) == []

    monkeypatch.setattr(explanation, "SEGMENT_WORDS", 2)
    monkeypatch.setattr(explanation, "MOST_SEGMENTS", 2)
    weights = np.array([word.weight for word in classifier.explain(text, "possible_intake")])
    assert len(weights) == 7 and np.isfinite(weights).all() and 2 < np.count_nonzero(weights) <= 4


@pytest.mark.parametrize(
    ("text", "deciding"),
    [("my mom took two advil", {"my", "mom"}), ("just took two advil", {"advil", "took"})],
)
def test_deleting_the_top_word_changes_the_label(bundled, text, deciding):
    top = max(bundled.explain(text), key=lambda word: word.weight)
    assert top.word in deciding
    label = bundled.predict_proba([text]).argmax()
    assert bundled.predict_proba([without(text, [top])])[0, label] < 0.5


def test_the_sign_follows_the_label(bundled):
    text = "my mom took two advil"
    assert bundled.explain(text) == bundled.explain(text, "non_intake")
    assert bundled.explain(text, "intake")[1].weight < -0.2
    with pytest.raises(MedIntakeError, match="not one of the labels: intake"):
        bundled.explain(text, "took")


def test_the_deciding_word_of_a_long_post_is_found(bundled):
    text = "the weather is nice . " * 60 + "my mom took two advil . " + "what a day . " * 60
    words = bundled.explain(text, "intake")
    assert min(words, key=lambda word: word.weight).word == "mom"
