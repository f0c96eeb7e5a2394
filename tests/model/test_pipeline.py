import numpy as np
import pytest
from datasets import Dataset
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    TextClassificationPipeline,
    pipeline,
)

from hf_medintake.model import MedIntakePipeline

POSTS = ["i took advil", "", "zzyzx " * 50, "need xanax!"]


@pytest.fixture(scope="module")
def ours(checkpoint):
    return pipeline("text-classification", model=str(checkpoint))


def rounded(results):
    if isinstance(results, dict):
        return results["label"], pytest.approx(results["score"], abs=1e-5)
    return [rounded(result) for result in results]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top_k": None},
        {"top_k": 2, "function_to_apply": "none"},
        {"batch_size": 3},
        {"truncation": True, "max_length": 2},
        {"padding": "max_length", "max_length": 400},
    ],
)
@pytest.mark.parametrize("inputs", [POSTS, POSTS[0], [{"text": "a", "text_pair": "b"}]])
def test_results_are_the_stock_pipelines(ours, inputs, options):
    assert type(ours) is MedIntakePipeline
    stock = TextClassificationPipeline(model=ours.model, tokenizer=ours.tokenizer)
    assert rounded(ours(inputs, **options)) == rounded(stock(inputs, **options))


def test_columns_and_empty_lists(ours):
    assert ours([]) == []
    for column in (tuple(POSTS), np.array(POSTS), Dataset.from_dict({"text": POSTS})["text"]):
        assert ours(column) == ours(POSTS)


def test_other_models_keep_the_stock_pipeline(tokenizer):
    config = BertConfig(hidden_size=4, num_attention_heads=1, num_hidden_layers=1, vocab_size=400)
    other = pipeline(
        "text-classification", model=BertForSequenceClassification(config), tokenizer=tokenizer
    )
    assert type(other) is TextClassificationPipeline
