import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

from hf_medintake import Classifier
from hf_medintake.runtime import classifier as classifier_module
from hf_medintake.runtime import word_cache

PIECES = ["advil", "i", " ", "\n", "\xa0", "\x1c", "[PAD]", "▁", "@a", "http://a", "…", "\ud83d"]
POSTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=30), max_size=12).map("".join)
MANY = [f"i took {n} {'zq' * (n % 17)}{chr(97 + n % 26)} advil " * (n % 5) for n in range(3000)]
INT8_ERROR = 0.02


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
    np.testing.assert_allclose(probabilities, in_pytorch(posts), atol=INT8_ERROR)


def test_other_architectures(build_model, in_pytorch, tmp_path):
    model = build_model(use_char_cnn=False, use_attention=False, num_labels=2)
    model.to(torch.bfloat16).save_pretrained(tmp_path)
    classifier = Classifier.from_pretrained(tmp_path)
    expected = in_pytorch(MANY[:40], model.float())
    np.testing.assert_allclose(classifier.predict_proba(MANY[:40]), expected, atol=INT8_ERROR)
    assert classifier.labels == ("LABEL_0", "LABEL_1")


def test_new_weights_in_the_same_folder_are_used(classifier, build_model, in_pytorch, tmp_path):
    model = build_model()
    model.save_pretrained(tmp_path)
    before = Classifier.from_pretrained(tmp_path).predict_proba(["advil"])
    model.medintake.words.embeddings.weight.data *= -1
    model.save_pretrained(tmp_path)
    after = Classifier.from_pretrained(tmp_path).predict_proba(["advil"])
    assert not np.allclose(before, after, atol=2 * INT8_ERROR)
    np.testing.assert_allclose(after, in_pytorch(["advil"], model), atol=INT8_ERROR)


def test_threads_share_it_while_the_cache_overflows(classifier, in_pytorch, monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_BYTES", 5_000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(classifier.predict_proba, [MANY[n::4] for n in range(4)]))
    for n, result in enumerate(results):
        np.testing.assert_allclose(result, in_pytorch(MANY[n::4]), atol=INT8_ERROR)


def test_it_can_be_pickled(classifier):
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(copy.predict_proba(MANY), classifier.predict_proba(MANY))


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
    np.testing.assert_array_equal(sliced, classifier.predict_proba(MANY)[1000:])


@pytest.mark.parametrize("is_bundled", [False, True])
def test_a_result_depends_on_nothing_but_the_post(checkpoint, is_bundled):
    posts = [*MANY[:600], *(" ".join(MANY[n : 2 * n]) for n in range(1, 40))]
    alone, together = (
        Classifier.from_pretrained(None if is_bundled else checkpoint, threads=threads)
        for threads in (1, 3)
    )
    expected = np.vstack([alone.predict_proba([post]) for post in posts])
    np.testing.assert_array_equal(together.predict_proba(posts), expected)
    np.testing.assert_array_equal(alone.predict_proba(pa.array(posts[::-1])), expected[::-1])


@pytest.mark.parametrize("use_attention", [False, True])
def test_a_long_post_read_in_segments(build_model, tmp_path, monkeypatch, use_attention):
    build_model(use_attention=use_attention).save_pretrained(tmp_path)
    classifier, posts = Classifier.from_pretrained(tmp_path), ["advil", " ".join(MANY[:9]), ""]
    whole = classifier.predict_proba(posts), classifier.embed(posts)
    monkeypatch.setattr(classifier_module, "_MOST_WORDS", 7)
    np.testing.assert_allclose(classifier.predict_proba(posts), whole[0], atol=1e-6)
    np.testing.assert_allclose(classifier.embed(posts), whole[1], atol=1e-6)


def test_embed_gives_the_models_post_vectors(classifier, build_model, tokenizer):
    inputs = tokenizer(MANY[:9], padding=True, return_tensors="pt")
    expected = build_model().medintake(**inputs).pooler_output.detach()
    vectors = classifier.embed([*MANY[:9], None])
    np.testing.assert_allclose(vectors[:-1], expected, atol=2 * INT8_ERROR)
    assert np.isnan(vectors[-1]).all()
    assert classifier.embed([]).shape == (0, 12)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_another_thread_predicts(checkpoint, monkeypatch):
    classifier = Classifier.from_pretrained(checkpoint)
    is_inside, add_words = threading.Event(), word_cache._Entries.add_words

    def slowly(entries, *words):
        if not is_inside.is_set():
            with entries._lock:
                is_inside.set()
                threading.Event().wait(0.1)
        add_words(entries, *words)

    monkeypatch.setattr(word_cache._Entries, "add_words", slowly)
    thread = threading.Thread(target=classifier.predict, args=[["zzyzx"]])
    thread.start()
    is_inside.wait()
    if not (child := os.fork()):
        signal.alarm(20)
        try:
            os._exit(len(classifier.predict(MANY)) != len(MANY))
        finally:
            os._exit(1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


def test_the_command_imports_neither_torch_nor_transformers():
    script = (
        "import sys; from hf_medintake.cli import main; main(['predict', 'took two advil']);"
        "print({'torch', 'transformers', 'pandas', 'onnx'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).splitlines()[-1] == b"set()"
