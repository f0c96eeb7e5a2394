"""The peers. Each is trained on the training split, and is then a function from posts to ids."""

import os
import re
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_medintake.data import LABELS
from hf_medintake.training.splits import Split
from hf_medintake.training.teacher import TEACHER, tidy, tokenize_tidied, tune_teacher

Predict = Callable[[list[str]], np.ndarray]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
_LEARNING_RATES = {MINILM: 1e-4, ROBERTA: 3e-5}
_BATCH_SIZE = 32


def tuned(encoder: str, split: Split, work: Path) -> Path:
    folder = work / encoder.partition("/")[2]
    recipe = replace(TEACHER, learning_rate=_LEARNING_RATES[encoder])
    tune_teacher(encoder, folder, split, labels=LABELS, recipe=recipe)
    return folder


def onnx_int8(folder: Path) -> Predict:
    """Batched by length, with a batch on each core; a single post gets all the cores."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    graph = _quantised(folder)
    one_core = onnxruntime.SessionOptions()
    one_core.intra_op_num_threads = 1
    for_batches = onnxruntime.InferenceSession(graph, one_core)
    for_one = onnxruntime.InferenceSession(graph)

    def run(session: onnxruntime.InferenceSession, ids: list[list[int]]) -> np.ndarray:
        padded = np.full((len(ids), max(map(len, ids))), tokenizer.pad_token_id)
        for row, post in zip(padded, ids, strict=True):
            row[: len(post)] = post
        mask = (padded != tokenizer.pad_token_id).astype(np.int64)
        return session.run(None, {"input_ids": padded, "attention_mask": mask})[0].argmax(axis=1)

    def predict(texts: list[str]) -> np.ndarray:
        ids = tokenize_tidied(tokenizer, [tidy(text) for text in texts])["input_ids"]
        if len(ids) == 1:
            return run(for_one, ids)
        order = np.argsort([len(post) for post in ids])
        batches = np.split(order, range(_BATCH_SIZE, len(order), _BATCH_SIZE))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            labels = pool.map(lambda batch: run(for_batches, [ids[i] for i in batch]), batches)
            return np.concatenate(list(labels))[order.argsort()]

    return predict


def _quantised(folder: Path) -> Path:
    exact, quantised = folder / "model.onnx", folder / "model-int8.onnx"
    if not quantised.exists():
        model = AutoModelForSequenceClassification.from_pretrained(
            folder, attn_implementation="eager"
        )
        names = ["input_ids", "attention_mask"]
        example = torch.tensor([[5, 6, 7], [5, 6, 7]]), torch.tensor([[1, 1, 1], [1, 1, 0]])
        axes = {name: {0: "posts", 1: "tokens"} for name in names}
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                model, example, exact, input_names=names, dynamic_axes=axes, dynamo=False
            )
        quantize_dynamic(exact, quantised, per_channel=True)
    return quantised


def model2vec(split: Split) -> Predict:
    from model2vec.distill import distill
    from model2vec.train import StaticModelForClassification

    model = StaticModelForClassification.from_static_model(model=distill(MINILM))
    texts, labels = (split.train[column].to_pylist() for column in ("text", "label"))
    model.fit(texts, [str(label) for label in labels])
    classifier = model.to_pipeline()
    return lambda texts: np.asarray(classifier.predict(texts, use_multiprocessing=False)).astype(
        int
    )


def fasttext(split: Split, work: Path) -> Predict:
    from fasttext import train_supervised

    words = re.compile(r"\w+|[^\w\s]").findall

    def spaced(text: str) -> str:
        return " ".join(words(text.lower()))

    lines = [f"__label__{row['label']} {spaced(row['text'])}\n" for row in split.train.to_pylist()]
    (work / "fasttext.txt").write_text("".join(lines), encoding="utf-8")
    model = train_supervised(
        str(work / "fasttext.txt"), wordNgrams=2, epoch=15, thread=1, verbose=0
    )
    return lambda texts: np.array(
        [int(label[-1]) for (label,) in model.predict([spaced(text) for text in texts])[0]]
    )


def tfidf_svm(split: Split) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    features = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True)
    model = make_pipeline(features, LinearSVC(random_state=0))
    return model.fit(split.train["text"].to_pylist(), split.train["label"].to_numpy()).predict
