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
import pyarrow as pa
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_medintake.data import LABELS, atomic_folder
from hf_medintake.training.splits import Split
from hf_medintake.training.teacher import TEACHER, encoder_ids, load_encoder, tune_teacher

Predict = Callable[[list[str]], np.ndarray]

MINILM, ROBERTA = "MiniLM-L6 int8", "RoBERTa-base int8"
# Each one's encoder and learning rate
TRANSFORMERS = {
    MINILM: ("sentence-transformers/all-MiniLM-L6-v2", 1e-4),
    ROBERTA: ("FacebookAI/roberta-base", 3e-5),
}
_BATCH_SIZE = 32


def transformer(name: str, split: Split | None, work: Path) -> Path:
    """With no `split`, its head is untrained: it is as fast, and its labels mean nothing."""
    encoder, learning_rate = TRANSFORMERS[name]
    folder = work / f"{encoder.partition('/')[2]}{'-untuned' if split is None else ''}"
    if split is not None:
        recipe = replace(TEACHER, learning_rate=learning_rate)
        tune_teacher(encoder, folder, split, labels=LABELS, recipe=recipe)
    elif not folder.exists():
        with atomic_folder(folder) as partial:
            for part in load_encoder(encoder, LABELS):
                part.save_pretrained(partial)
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
        ids = encoder_ids(tokenizer, texts)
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
        quantize_dynamic(exact, exact, per_channel=True)
        exact.rename(quantised)
    return quantised


def model2vec(train: pa.Table, work: Path) -> Predict:
    from model2vec.inference import StaticModelPipeline

    folder = work / "model2vec"
    if not folder.exists():
        from model2vec.distill import distill
        from model2vec.train import StaticModelForClassification

        model = StaticModelForClassification.from_static_model(
            model=distill(TRANSFORMERS[MINILM][0])
        )
        model.fit(train["text"].to_pylist(), [str(label) for label in train["label"].to_pylist()])
        with atomic_folder(folder) as partial:
            model.to_pipeline().save_pretrained(str(partial))
    classifier = StaticModelPipeline.from_pretrained(folder)
    return lambda texts: np.array(classifier.predict(texts, use_multiprocessing=False)).astype(int)


def fasttext(train: pa.Table, work: Path) -> Predict:
    from fasttext import train_supervised

    words = re.compile(r"\w+|[^\w\s]").findall

    def spaced(text: str) -> str:
        return " ".join(words(text.lower()))

    lines = [f"__label__{row['label']} {spaced(row['text'])}\n" for row in train.to_pylist()]
    (work / "fasttext.txt").write_text("".join(lines), encoding="utf-8")
    model = train_supervised(
        str(work / "fasttext.txt"), wordNgrams=2, epoch=15, thread=1, verbose=0
    )
    return lambda texts: np.array(
        [int(label[-1]) for (label,) in model.predict([spaced(text) for text in texts])[0]]
    )


def tfidf_svm(train: pa.Table, work: Path) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    features = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True)
    model = make_pipeline(features, LinearSVC(random_state=0))
    return model.fit(train["text"].to_pylist(), train["label"].to_numpy()).predict


OTHERS = {"model2vec": model2vec, "fastText": fasttext, "TF-IDF SVM": tfidf_svm}
