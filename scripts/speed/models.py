"""`Classifier`, `pipeline` and `Trainer` beside their peers."""

import statistics
import sys
from functools import partial

import numpy as np
import torch
from transformers import PrinterCallback, Trainer, pipeline

from hf_medintake import (
    Classifier,
    MedIntakeForSequenceClassification,
    MedIntakeTokenizer,
    pretrained_path,
)
from hf_medintake.metric.scores import score
from hf_medintake.model.words_medintake import group_words
from hf_medintake.training.recipe import PAPER, arguments
from hf_medintake.training.run import encode

from . import peers
from .bench import Bench
from .plain_model import PlainModel, pad
from .timing import HEADER, MEDINTAKE, Rows, durations, posts_per_second, rates, run, seconds, times

PEERS = [*peers.TRANSFORMERS, *peers.OTHERS]
# Enough to time a slow system, whose rate does not depend on the number of posts.
FEW_POSTS = 1_000


def ours(threads: int | None = None) -> peers.Predict:
    classifier = Classifier.from_pretrained(threads=threads)
    return lambda texts: classifier.predict_proba(texts).argmax(axis=1)


def systems(bench: Bench) -> Rows:
    loads = {"hf_medintake": ours} | {name: partial(bench.peer, name) for name in PEERS}
    fast = [name for name in loads if name not in peers.TRANSFORMERS]
    measured = posts_per_second([loads[name] for name in fast], bench.tweets, 5)
    speeds = dict(zip(fast, measured, strict=True))
    for name, count in ((peers.MINILM, len(bench.tweets)), (peers.ROBERTA, 2 * FEW_POSTS)):
        (speeds[name],) = posts_per_second([loads[name]], bench.tweets[:count], 1)
    one_post = {}
    yield "system", "test F1", "posts/s", "our speed against it", "one post", "ours against it"
    for name, load in loads.items():
        predict, f1 = load(), ""
        one_post[name] = statistics.median(seconds(predict, [post]) for post in bench.tweets[:300])
        if not (bench.untuned and name in peers.TRANSFORMERS):
            f1 = f"{score(predict(bench.drug_tweets), bench.splits['test']['label'])['f1']:.3f}"
        yield (
            *(name, f1, f"{speeds[name]:,.0f}", times(speeds["hf_medintake"] / speeds[name])),
            *(f"{one_post[name] * 1e3:.3f} ms", times(one_post[name] / one_post["hf_medintake"])),
        )


def cores(bench: Bench) -> Rows:
    yield HEADER
    two, one = posts_per_second([partial(ours, 2), partial(ours, 1)], bench.tweets, 9)
    yield rates("Classifier, two cores", two, "one core", one)
    few, theirs = posts_per_second([ours, partial(bench.peer, "fastText")], bench.tweets[:100], 9)
    yield rates("Classifier, 100 posts", few, "fastText", theirs)


def agreement(bench: Bench) -> Rows:
    model = MedIntakeForSequenceClassification.from_pretrained(pretrained_path())
    tokenizer = MedIntakeTokenizer.from_pretrained(pretrained_path())
    classifier, validation = Classifier.from_pretrained(), bench.splits["validation"]

    def both(posts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        with torch.inference_mode():
            logits = [
                model(**tokenizer(posts[at : at + 500], padding=True, return_tensors="pt")).logits
                for at in range(0, len(posts), 500)
            ]
        return classifier.predict_proba(posts), torch.cat(logits).softmax(dim=1).numpy()

    yield "Classifier against PyTorch", "equal labels", "largest difference", "F1", "PyTorch's F1"
    for name, posts in {
        "validation": validation["text"].to_pylist(),
        "tweets": bench.tweets,
    }.items():
        int8, exact = both(posts)
        labels = int8.argmax(axis=1), exact.argmax(axis=1)
        f1s = [
            f"{score(each, validation['label'])['f1']:.4f}" if name == "validation" else ""
            for each in labels
        ]
        yield name, f"{np.mean(labels[0] == labels[1]):.2%}", f"{abs(int8 - exact).max():.3f}", *f1s


def accurate(bench: Bench) -> Rows:
    from hf_medintake.pretrained import teacher_path
    from hf_medintake.teachers.post_teacher import PostTeacher

    chosen = np.random.default_rng(0).permutation(len(bench.drug_tweets))[:FEW_POSTS]
    loads = [
        lambda: Classifier.from_pretrained(accurate=True).predict_proba,
        lambda: PostTeacher(teacher_path("intake")).predict_proba,
    ]
    cascade, teacher = posts_per_second(loads, [bench.drug_tweets[index] for index in chosen], 1)
    yield HEADER
    yield rates("accurate=True", cascade, "the teacher on every post", teacher)


def transformers(bench: Bench) -> Rows:
    def pipeline_rate(model: object, posts: list[str], repeats: int) -> float:
        load = partial(pipeline, "text-classification", str(model))
        return posts_per_second([load], posts, repeats)[0]

    def process_seconds(*command: str) -> float:
        return statistics.median(run(*command)[0] for _ in range(3))

    yield HEADER
    yield durations(
        "Whole process",
        process_seconds(*MEDINTAKE, "predict", "took two advil"),
        "importing pipeline",
        process_seconds(sys.executable, "-c", "from transformers import pipeline"),
    )
    yield rates(
        "pipeline",
        pipeline_rate(pretrained_path(), bench.tweets, 3),
        "MiniLM's pipeline",
        pipeline_rate(bench.transformer(peers.MINILM), bench.tweets[:FEW_POSTS], 1),
    )
    own, plain = _epoch_seconds(bench)
    yield durations("Trainer epoch", own, "plain model", plain)


def _epoch_seconds(bench: Bench) -> tuple[float, float]:
    """Ours and the plain model, at the paper's sizes, in a stock Trainer with random batches."""
    train = bench.splits["train"]
    tokenizer = MedIntakeTokenizer.train(train["text"].to_pylist())
    own = MedIntakeForSequenceClassification.from_tokenizer(tokenizer)
    rows = encode(tokenizer, train).to_list()

    def by_word(row: dict) -> dict[str, torch.Tensor]:
        ids = torch.tensor([row["input_ids"]])
        words = group_words(ids, torch.ones_like(ids), own.medintake.spellings)
        return {
            "word_ids": words.ids[words.occurrences],
            "spellings": words.spellings[words.occurrences],
            "labels": torch.tensor(row["labels"]),
        }

    def epoch(model: torch.nn.Module, rows: list, **options: object) -> float:
        settings = {"per_device_train_batch_size": PAPER.batch_size, "save_strategy": "no"}
        args = arguments(bench.work / "epoch", num_train_epochs=1, **settings)
        trainer = Trainer(model, args, train_dataset=rows, **options)
        trainer.remove_callback(PrinterCallback)
        return seconds(trainer.train)

    return (
        epoch(own, rows, processing_class=tokenizer),
        epoch(PlainModel(own.config), [by_word(row) for row in rows], data_collator=pad),
    )
