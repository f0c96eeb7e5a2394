import json
import shutil

import pytest
import torch
from captum.attr import IntegratedGradients
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from hf_medintake import (
    Classifier,
    MedIntakeConfig,
    MedIntakeForSequenceClassification,
    MedIntakeModel,
    MedIntakeTokenizer,
)
from hf_medintake.data import LABELS
from hf_medintake.metric import scores
from hf_medintake.model import configuration_medintake
from hf_medintake.runtime.checkpoint import NEWEST_FORMAT

POSTS = ["i took advil", "", "zzyzx " * 400, "qq", "need xanax, qq zzyzxes!", "😀"]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("use_attention", [True, False])
def test_a_post_does_not_depend_on_padding_or_its_batch(
    build_model, tokenizer, side, use_attention
):
    model = build_model(use_attention=use_attention)
    batch = tokenizer(POSTS, padding=True, padding_side=side, return_tensors="pt")
    alone = torch.cat([model(**tokenizer(post, return_tensors="pt")).logits for post in POSTS])
    torch.testing.assert_close(model(**batch).logits, alone)
    torch.testing.assert_close(model(batch["input_ids"]).logits, alone)


def test_masked_tokens_are_ignored(build_model, tokenizer):
    model = build_model()
    ids = tokenizer("i took advil today", return_tensors="pt")["input_ids"]
    masked = model(ids, torch.tensor([[1, 1, 1, 0]])).logits
    torch.testing.assert_close(masked, model(ids[:, :3]).logits)


def test_attention_covers_real_words_only(build_model, tokenizer):
    batch = tokenizer(POSTS, padding=True, return_tensors="pt")
    (weights,) = build_model()(**batch, output_attentions=True).attentions
    assert weights.sum(dim=1).tolist() == pytest.approx([1, 0, 1, 1, 1, 0], abs=1e-5)
    assert not weights[batch["attention_mask"] == 0].any()


def test_each_distinct_word_is_encoded_once(build_model, tokenizer):
    model, seen = build_model(), []
    model.medintake.words.register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0])))
    model(**tokenizer(["advil zzyzx advil"] * 50, return_tensors="pt"))
    assert seen == [3]  # The two words and a blank


@pytest.mark.parametrize("num_labels", [2, 5])
def test_any_number_of_labels(build_model, tokenizer, num_labels):
    output = build_model(num_labels=num_labels)(
        **tokenizer("hello", return_tensors="pt"), labels=torch.tensor([num_labels - 1])
    )
    assert output.logits.shape == (1, num_labels)
    assert output.loss.isfinite()


def test_auto_classes_need_no_remote_code(checkpoint, build_model):
    inputs = AutoTokenizer.from_pretrained(checkpoint)(POSTS, padding=True, return_tensors="pt")
    loaded = AutoModelForSequenceClassification.from_pretrained(checkpoint)
    assert type(loaded) is MedIntakeForSequenceClassification
    torch.testing.assert_close(loaded(**inputs).logits, build_model()(**inputs).logits)
    encoder = AutoModel.from_pretrained(checkpoint)
    assert type(encoder) is MedIntakeModel
    expected = build_model().medintake(**inputs).pooler_output
    torch.testing.assert_close(encoder(**inputs).pooler_output, expected)


def test_a_new_head_is_initialised_and_the_encoder_is_kept(checkpoint, build_model):
    model = AutoModelForSequenceClassification.from_pretrained(
        checkpoint, num_labels=7, ignore_mismatched_sizes=True
    )
    assert 0.05 < model.classifier.weight.std() < 1
    torch.testing.assert_close(model.medintake.state_dict(), build_model().medintake.state_dict())


def test_lstm_weights_in_one_storage_are_all_saved(build_model, tmp_path):
    model = build_model()
    parameters = list(model.medintake.posts.lstm.left_to_right.parameters())
    flat = torch.nn.utils.parameters_to_vector(parameters).detach()  # As cuDNN keeps them
    torch.nn.utils.vector_to_parameters(flat, parameters)
    model.save_pretrained(tmp_path)
    loaded = MedIntakeForSequenceClassification.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict())


def test_added_tokens_can_be_embedded(checkpoint):
    model, tokenizer = (auto.from_pretrained(checkpoint) for auto in (AutoModel, AutoTokenizer))
    tokenizer.add_tokens(["newword"])
    model.resize_token_embeddings(len(tokenizer))
    assert model(**tokenizer("a newword", return_tensors="pt")).pooler_output.isfinite().all()


def test_training_without_spellings_warns():
    with pytest.warns(UserWarning, match="from_tokenizer"):
        MedIntakeModel(MedIntakeConfig(vocab_size=300))(torch.tensor([[299]]))


def test_a_newer_format_is_refused(checkpoint):
    config = json.loads((checkpoint / "config.json").read_text())
    assert config["format_version"] == 1
    with pytest.raises(ValueError, match="upgrade"):
        MedIntakeConfig(**config | {"format_version": 2})


def test_parts_that_travel_alone_agree():
    assert configuration_medintake.LABELS == scores.LABELS == LABELS
    assert configuration_medintake.FORMAT_VERSION == NEWEST_FORMAT


def test_saving_over_another_model_replaces_its_tokenizer(build_model, tokenizer, tmp_path):
    MedIntakeTokenizer.from_words(reversed(tokenizer.words)).save_pretrained(tmp_path)
    build_model().save_pretrained(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path).words == tokenizer.words


@pytest.mark.parametrize("posts", [POSTS, [""]])
def test_word_vectors_can_stand_for_the_words(build_model, tokenizer, posts):
    model, batch = build_model(), tokenizer(posts, padding=True, return_tensors="pt")
    vectors = model.base_model.word_vectors(**batch)
    torch.testing.assert_close(model(**batch, inputs_embeds=vectors).logits, model(**batch).logits)
    for wrong in ({"inputs_embeds": vectors}, {**batch, "inputs_embeds": vectors[..., :3]}):
        with pytest.raises(ValueError, match="word_vectors"):
            model(**wrong)


def test_integrated_gradients_add_up_to_the_change_in_the_logit(build_model, tokenizer):
    model = build_model()
    ids = tokenizer(["i took zzyzx today", "qq"], padding=True, return_tensors="pt")["input_ids"]
    gradients = IntegratedGradients(lambda vectors, ids: model(ids, inputs_embeds=vectors).logits)
    attributions, errors = gradients.attribute(
        model.base_model.word_vectors(ids),
        target=0,
        additional_forward_args=ids,
        return_convergence_delta=True,
    )
    assert errors.abs().max() < 1e-3
    assert attributions.any(dim=-1).sum(dim=1).tolist() == [4, 1]


def test_labels_can_be_renamed_but_not_reordered(build_model):
    config = build_model().config
    with pytest.raises(ValueError, match="1 for possible_intake"):
        config.label2id = {name: index for index, name in enumerate(sorted(LABELS))}
    with pytest.raises(ValueError, match="another order"):
        config.id2label = dict(enumerate(["Intake", "Non-intake", "Possible intake"]))
    config.label2id, config.id2label = {"0": 0, "1": 1, "2": 2}, dict(enumerate("012"))
    assert config.id2label[2] == "2"


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8])
def test_integer_weights_are_refused(checkpoint, tmp_path, dtype):
    path = shutil.copytree(checkpoint, tmp_path / "copy") / "model.safetensors"
    weights = load_file(path)
    weights["classifier.weight"] = (weights["classifier.weight"].abs() * 50).to(dtype)
    save_file(weights, path, {"format": "pt"})
    for loader in (AutoModelForSequenceClassification, Classifier):
        with pytest.raises(ValueError, match="only float weights"):
            loader.from_pretrained(path.parent)
