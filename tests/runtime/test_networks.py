import numpy as np
import pyarrow as pa
import pytest
import torch

from hf_medintake import Classifier, MedIntakeError
from hf_medintake.model import DrugUseTokenizer, MedIntakeForDrugUse
from hf_medintake.model.marking_drug_use import FIRST_MARK_ID
from hf_medintake.runtime.checkpoint import Checkpoint
from hf_medintake.runtime.networks import DrugUseNetwork
from hf_medintake.runtime.quantization import quantize_lstm

POSTS = ["advil", "i took advil, and Zzyzx", "advil for my head " * 40, "you should try advil"]


def test_the_per_drug_network_gives_pytorchs_probabilities(drug_use_checkpoint):
    checkpoint = Checkpoint.read(drug_use_checkpoint)
    network, advil = DrugUseNetwork(checkpoint), checkpoint.tokenizer.token_to_id("▁advil")

    def run(posts):
        words = network.words.encode(pa.array(posts))
        return network.run(
            words._replace(rows=np.where(words.rows == advil, FIRST_MARK_ID, words.rows))
        )

    alone = [run([post]) for post in POSTS]
    for together, parts in zip(run(POSTS), zip(*alone, strict=True), strict=True):
        np.testing.assert_array_equal(together, np.concatenate(parts))
    model = MedIntakeForDrugUse.from_pretrained(drug_use_checkpoint)
    tokenizer = DrugUseTokenizer.from_pretrained(drug_use_checkpoint)
    for post, ours in zip(POSTS, alone, strict=True):
        with torch.no_grad():
            theirs = model(**tokenizer(post, "advil", return_tensors="pt"))
        for probabilities, logits in zip(ours, theirs.values(), strict=True):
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
