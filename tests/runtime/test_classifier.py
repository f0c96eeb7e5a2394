import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

from hf_medintake import Classifier, MedIntakeError
from hf_medintake.runtime import word_cache

PIECES = ["advil", "i", " ", "\n", "\xa0", "\x1c", "[PAD]", "▁", "@a", "http://a", "…", "\ud83d"]
POSTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=30), max_size=12).map("".join)
MANY = [f"i took {n} {'zq' * (n % 17)}{chr(97 + n % 26)} advil " * (n % 5) for n in range(3000)]


@pytest.fixture(scope="module")
def classifier(checkpoint):
    return Classifier.from_pretrained(checkpoint)


@pytest.fixture(scope="module")
def in_pytorch(build_model, tokenizer):
    default = build_model()

    @torch.no_grad()
    def probabilities(posts, model=default):
        return model(**tokenizer(posts, padding=True, return_tensors="pt")).logits.softmax(-1)

    return probabilities


@given(st.lists(POSTS, min_size=1, max_size=4))
def test_any_string_gets_pytorchs_finite_probabilities(classifier, in_pytorch, posts):
    probabilities = classifier.predict_proba(posts)
    assert np.isfinite(probabilities).all()
    np.testing.assert_allclose(probabilities, in_pytorch(posts), atol=1e-5)


def test_other_architectures(build_model, in_pytorch, tmp_path):
    model = build_model(use_char_cnn=False, use_attention=False, num_labels=2)
    model.to(torch.bfloat16).save_pretrained(tmp_path)
    classifier = Classifier.from_pretrained(tmp_path)
    expected = in_pytorch(MANY[:40], model.float())
    np.testing.assert_allclose(classifier.predict_proba(MANY[:40]), expected, atol=1e-5)
    assert classifier.labels == ("LABEL_0", "LABEL_1")
    with pytest.raises(MedIntakeError, match="no attention"):
        classifier.explain("hello")


def test_new_weights_in_the_same_folder_are_used(classifier, build_model, in_pytorch, tmp_path):
    model = build_model()
    model.save_pretrained(tmp_path)
    before = Classifier.from_pretrained(tmp_path).predict_proba(["advil"])
    model.medintake.words.embeddings.weight.data *= -1
    model.save_pretrained(tmp_path)
    after = Classifier.from_pretrained(tmp_path).predict_proba(["advil"])
    assert not np.allclose(before, after, atol=1e-3)
    np.testing.assert_allclose(after, in_pytorch(["advil"], model), atol=1e-5)


def test_threads_share_it_while_the_cache_overflows(classifier, in_pytorch, monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_BYTES", 5_000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(classifier.predict_proba, [MANY[n::4] for n in range(4)]))
    for n, result in enumerate(results):
        np.testing.assert_allclose(result, in_pytorch(MANY[n::4]), atol=1e-5)


def test_it_can_be_pickled(classifier):
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_allclose(copy.predict_proba(MANY), classifier.predict_proba(MANY), atol=1e-6)


@pytest.mark.parametrize(
    "column",
    [
        *(list, tuple, iter, pd.Series),
        lambda posts: np.array(posts, dtype=object),
        lambda posts: pa.chunked_array([posts[:1], posts[1:]], pa.string()),
        lambda posts: Dataset.from_dict({"text": posts})["text"],
    ],
)
def test_columns_with_missing_posts(classifier, column):
    first, last = classifier.predict(["advil", "qq"])
    assert classifier.predict(column(["advil", None, "qq"])) == [first, None, last]
    assert np.isnan(classifier.predict_proba(column([None]))).all()
    assert classifier.predict_proba(column([])).shape == (0, 3)
    assert classifier.predict(column([])) == []


def test_a_slice_of_a_long_column(classifier):
    sliced = classifier.predict_proba(pa.array(MANY, pa.large_string())[1000:])
    np.testing.assert_allclose(sliced, classifier.predict_proba(MANY)[1000:], atol=1e-6)


def test_explain_gives_the_models_attention(classifier, build_model, tokenizer):
    text = "😀 @Bob took\n2 Zzyzx [PAD]"
    words = classifier.explain(text)
    assert [word.word for word in words] == ["@Bob", "took", "2", "Zzyzx", "[", "PAD", "]"]
    assert all(text[word.start : word.end] == word.word for word in words)
    output = build_model()(**tokenizer(text, return_tensors="pt"), output_attentions=True)
    expected = [weight for weight in output.attentions[0][0].tolist() if weight]
    assert [word.weight for word in words] == pytest.approx(expected, abs=1e-5)
    assert classifier.explain("") == []


def test_the_command_imports_neither_torch_nor_transformers():
    script = (
        "import sys; from hf_medintake.cli import main; main(['predict', 'took two advil']);"
        "print({'torch', 'transformers', 'pandas'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).splitlines()[-1] == b"set()"
