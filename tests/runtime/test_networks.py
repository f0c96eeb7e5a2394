import numpy as np
import pytest
import torch

from hf_medintake import Classifier, MedIntakeError
from hf_medintake.model import DrugUseTokenizer, MedIntakeForDrugUse
from hf_medintake.model.marking_drug_use import mark_post, places_of
from hf_medintake.model.modeling_drug_use import Readings
from hf_medintake.runtime.checkpoint import Checkpoint
from hf_medintake.runtime.networks import DrugUseNetwork
from hf_medintake.runtime.passages import MarkedWords, Marks
from hf_medintake.runtime.quantization import quantize_lstm

POSTS = [
    "advil",
    "i took advil, and Zzyzx. xanax too",
    "advil for my head! " * 40 + "xanax or tylenol",
    "you should try advil",
]


def test_the_per_drug_network_gives_pytorchs_probabilities(drug_use_checkpoint):
    checkpoint = Checkpoint.read(drug_use_checkpoint)
    network = DrugUseNetwork(checkpoint)

    def mentions(post):
        return [at for name in ("advil", "xanax", "tylenol") if (at := places_of(name, post))]

    def run(posts):
        drugs = [(row, at) for row, post in enumerate(posts) for at in mentions(post)]
        marks = sorted((row, *span, drug) for drug, (row, at) in enumerate(drugs) for span in at)
        words = MarkedWords(network, posts, Marks(*np.array(marks).T))
        encoded, readings, _ = words.encode(words.passages(np.arange(len(drugs))))
        assert len(encoded.lengths) == len(posts)
        return network.run(encoded, readings)

    alone = [run([post]) for post in POSTS]
    for together, parts in zip(run(POSTS), zip(*alone, strict=True), strict=True):
        np.testing.assert_array_equal(together, np.concatenate(parts))
    model = MedIntakeForDrugUse.from_pretrained(drug_use_checkpoint)
    backend = DrugUseTokenizer.from_pretrained(drug_use_checkpoint).backend_tokenizer
    for text, ours in zip(POSTS, alone, strict=True):
        post, drugs = mark_post(backend, text, mentions(text)), torch.arange(len(mentions(text)))
        readings = Readings(torch.zeros_like(drugs), drugs, torch.from_numpy(post.drugs))
        with torch.no_grad():
            theirs, _ = model.judge(torch.from_numpy(post.ids)[None], readings=readings)
        theirs = theirs._replace(tags=theirs.tags.transpose(0, 1))
        for probabilities, logits in zip(ours, theirs, strict=True):
            expected = logits.softmax(-1).reshape(probabilities.shape)
            np.testing.assert_allclose(probabilities, expected, atol=0.03)


def test_each_kind_of_model_refuses_the_others_checkpoint(checkpoint, drug_use_checkpoint):
    with pytest.raises(MedIntakeError, match="judges each drug"):
        Classifier.from_pretrained(drug_use_checkpoint)
    with pytest.raises(MedIntakeError, match="labels whole posts"):
        DrugUseNetwork(Checkpoint.read(checkpoint))


def test_no_pair_of_products_overflows_16_bits(checkpoint):
    lstm = quantize_lstm(Checkpoint.read(checkpoint).weights, np.ones(16, np.float32))
    for weights in (lstm.input_weights.astype(int), lstm.state_weights.astype(int)):
        assert 126 * 255 <= np.abs(255 * (weights[:, ::2] + weights[:, 1::2])).max() < 2**15
