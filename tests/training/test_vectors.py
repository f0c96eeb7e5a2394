import gzip

import numpy as np
import pytest
import torch
from gensim.models import FastText, KeyedVectors, fasttext

from hf_medintake import MedIntakeError
from hf_medintake.training.start import FromScratch
from hf_medintake.training.vectors import encoder_vectors, file_vectors

LINES = "took 1 2 3\nAdvil 4 5 6\nother 7 8 9\n"


def write_binary(path):
    vectors = KeyedVectors(3)
    vectors.add_vectors(["took", "Advil"], [[1, 2, 3], [4, 5, 6]])
    vectors.save_word2vec_format(str(path), binary=True)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("glove.txt", lambda path: path.write_text(LINES)),
        ("glove.txt.gz", lambda path: path.write_bytes(gzip.compress(LINES.encode()))),
        ("windows.txt", lambda path: path.write_text(LINES, "utf-8-sig", newline="\r\n")),
        ("fasttext.vec", lambda path: path.write_text("3 3\n" + LINES)),
        ("word2vec.bin", write_binary),
    ],
)
def test_vector_files(tmp_path, name, write):
    write(tmp_path / name)
    _, vectors = file_vectors(tmp_path / name, ["advil", "absent", "took"])
    np.testing.assert_equal(vectors[:3].numpy(), [[4, 5, 6], [np.nan] * 3, [1, 2, 3]])


def test_a_fasttext_model_also_has_vectors_for_new_words(tmp_path):
    model = FastText([["took", "advil"]] * 5, vector_size=4, bucket=50, workers=1)
    fasttext.save_facebook_model(model, str(tmp_path / "model.bin"))
    _, vectors = file_vectors(tmp_path / "model.bin", ["advil", "advils"])
    np.testing.assert_allclose(vectors[:2], [model.wv["advil"], model.wv["advils"]], atol=1e-6)


@pytest.mark.parametrize("content", ["", "some words\nand more", "a 1 2\nb 1 2 3\n", "zz 1 2\n"])
def test_useless_files_are_refused(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(MedIntakeError, match=r"v\.txt"):
        file_vectors(tmp_path / "v.txt", ["a", "b"])


def test_a_file_sets_the_embeddings_and_their_size(tmp_path):
    (tmp_path / "v.txt").write_text(LINES + "@someone 1 1 1\n")
    model, tokenizer = FromScratch(str(tmp_path / "v.txt")).build(["took a", "took b"], ["x", "y"])
    vector = model.get_input_embeddings().weight[tokenizer("took")["input_ids"][0]]
    torch.testing.assert_close(vector / vector[0], torch.tensor([1.0, 2, 3]))
    assert tokenizer.words == ["@user", "<url>", "took", "advil", "other"]


def test_vectors_from_an_encoder(encoder):
    vectors = encoder_vectors(str(encoder), ["advil", "took", "unheard", "unseen"], size=20)
    assert vectors.shape == (4, 20)
    torch.testing.assert_close(vectors[2], vectors[3])  # Both are the encoder's unknown token.
    assert not torch.allclose(vectors[0], vectors[1])
