"""The parts that systems are made of. Every post is model-written."""

import numpy as np
import pytest
import spacy
import torch

from hf_medintake.baselines.ensembles import average, reseeded, vote
from hf_medintake.baselines.layers import PooledConvolutions
from hf_medintake.baselines.lemmas import lemmatise, load_spacy, preprocess, tokenise
from hf_medintake.baselines.nrc import gapped_ngrams, mark_negation
from hf_medintake.baselines.rcnn import mark_drugs
from hf_medintake.baselines.terms import correct
from hf_medintake.baselines.tiered_cnn import samples
from hf_medintake.baselines.words import Vocabulary
from hf_medintake.errors import MedIntakeError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seehttp://example.org/page", "see http: // example . org / page"),
        ("#SinusTrouble again", "Sinus Trouble again"),
        ("tea w/ honey, w/o milk, w/lemon", "tea with honey, without milk, with lemon"),
        ("slow/fast co-codamol [x]y", "slow / fast co - codamol [x ] y"),
        ("@SomeOne1 took 2.5mg &amp; slept", "@user took 0 mg & slept"),
    ],
)
def test_preprocessing(text, expected):
    assert preprocess(text) == expected


def test_lemmas_come_from_a_table_or_a_named_model(tmp_path):
    table = load_spacy(None, default="no_such_model")
    assert lemmatise(["@Someone took pills"], table) == [["@user", "take", "pill"]]
    assert tokenise(["Took pills"], table) == [["took", "pills"]]
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(MedIntakeError, match="no lemmatizer"):
        load_spacy(str(tmp_path), default="no_such_model")


def test_negation_ends_at_punctuation():
    words = ["i", "didn't", "take", "it", ",", "sadly"]
    assert mark_negation(words) == ["i", "didn't", "take_NEG", "it_NEG", ",", "sadly"]


def test_gapped_ngrams():
    assert set(gapped_ngrams(list("abcd"))) == {"a * c", "b * d", "a * c d", "a b * d"}


def test_pooled_convolutions_equal_torchs():
    layer, vectors = PooledConvolutions(size=4, widths=[3], filters=5), torch.randn(1, 6, 4)
    weight, bias = layer.convolutions[0].parameters()
    padded = torch.nn.functional.pad(vectors.transpose(1, 2), (0, 2))
    expected = torch.conv1d(padded, weight.view(5, 3, 4).transpose(1, 2), bias).relu().amax(dim=2)
    torch.testing.assert_close(layer(vectors, torch.ones(1, 6))[:, 0], expected)


def test_drugs_are_marked_and_unknown_ones_get_the_mean_of_the_others():
    vocabulary = Vocabulary(["advil", "xanax", "newdrug", "tea"])
    vectors = torch.tensor([[torch.nan], [torch.nan], [1], [3], [torch.nan], [7]])
    marked = mark_drugs(vocabulary, vectors, {"advil", "xanax", "newdrug"})
    assert marked[2:].tolist() == [[1, 5], [3, 5], [2, 5], [7, -1]]


def test_a_vote_counts_members_and_an_average_their_confidence():
    members = [lambda _, row=row: np.array([row]) for row in ([0.6, 0.4], [0.6, 0.4], [0, 1])]
    assert average(members)(["post"])[0] == pytest.approx([0.4, 0.6])
    assert vote(members)(["post"])[0] == pytest.approx([2 / 3, 1 / 3])


def test_members_have_their_own_seeds(trial):
    draws = [[torch.rand(1).item() for _ in reseeded(trial, 3)] for _ in range(2)]
    assert draws[0] == draws[1]
    assert len(set(draws[0])) == 3


def test_samples_share_out_the_commonest_class_only_where_it_dominates():
    classes = np.array([0] * 100 + [1] * 10)
    rows = samples(classes, seed=0)
    assert [np.bincount(classes[each]).tolist() for each in rows] == [[20, 10]] * 5
    assert len(np.unique(rows)) == len(classes)
    assert [sorted(each) for each in samples(np.array([0, 0, 1, 1]), seed=0)] == [[0, 1, 2, 3]] * 5


def test_the_corrector_only_adds_mentions():
    texts = ["Folic Acid again", "tea again", "those pills", "@advil hello"]
    assert correct([0, 0, 1, 0], texts, {"folic acid", "advil"}, mention=1) == [1, 0, 1, 0]
