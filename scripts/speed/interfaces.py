"""Timing each interface that users call."""

import csv
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow as pa
import torch
from transformers import PrinterCallback, Trainer, pipeline

from hf_medintake import MedIntakeForSequenceClassification, MedIntakeTokenizer
from hf_medintake.model.words_medintake import group_words
from hf_medintake.training.recipe import PAPER, arguments
from hf_medintake.training.run import encode

from .plain_model import PlainModel, pad

MEDINTAKE = [sys.executable, "-m", "hf_medintake"]
REPEATS = 3


def seconds(work: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def posts_per_second(load: Callable[[], Callable], posts: list[str], repeats: int) -> float:
    """Loads afresh for each repeat, so that caches are empty. Loading is not timed."""
    return len(posts) / statistics.median(seconds(load(), posts) for _ in range(repeats))


def one_post_seconds(predict: Callable, posts: list[str]) -> float:
    return statistics.median(seconds(predict, [post]) for post in posts)


def process_seconds(command: list[str]) -> float:
    return statistics.median(seconds(subprocess.check_output, command) for _ in range(REPEATS))


def pipeline_posts_per_second(model: str, posts: list[str]) -> float:
    return posts_per_second(lambda: pipeline("text-classification", model), posts, REPEATS)


def file_to_file(verb: list[str], posts: list[str], count: int, work: Path) -> tuple[float, float]:
    """Posts a second and peak megabytes of a command, CSV to CSV, start-up included."""
    halves = [
        (words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, posts)
    ]
    starts, ends = (list(dict.fromkeys(map(" ".join, side))) for side in zip(*halves, strict=True))
    with TemporaryDirectory(dir=work) as folder:
        source = Path(folder, "posts.csv")
        with source.open("w", newline="", encoding="utf-8") as file:
            pairs = (divmod(number, len(starts)) for number in range(count))
            spliced = (f"{starts[i]} {ends[(i + shift) % len(ends)]}" for shift, i in pairs)
            csv.writer(file).writerows([("id", "text")])
            csv.writer(file).writerows(enumerate(spliced))
        command = [*MEDINTAKE, *verb, source, "--output", Path(folder, "out.csv")]
        start, peak = time.perf_counter(), 0
        with psutil.Popen(command) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
        if process.returncode:
            raise SystemExit(f"medintake {verb[0]} failed")
        return count / (time.perf_counter() - start), peak / 1e6


def epoch_seconds(train: pa.Table, work: Path) -> tuple[float, float]:
    """Ours and the plain model, at the paper's sizes, in a stock Trainer with random batches."""
    tokenizer = MedIntakeTokenizer.train(train["text"].to_pylist())
    ours = MedIntakeForSequenceClassification.from_tokenizer(tokenizer)
    rows = encode(tokenizer, train).to_list()

    def by_word(row: dict) -> dict[str, torch.Tensor]:
        ids = torch.tensor([row["input_ids"]])
        words = group_words(ids, torch.ones_like(ids), ours.medintake.spellings)
        return {
            "word_ids": words.ids[words.occurrences],
            "spellings": words.spellings[words.occurrences],
            "labels": torch.tensor(row["labels"]),
        }

    def epoch(model: torch.nn.Module, rows: list, **options: object) -> float:
        settings = {"per_device_train_batch_size": PAPER.batch_size, "save_strategy": "no"}
        args = arguments(work / "epoch", num_train_epochs=1, **settings)
        trainer = Trainer(model, args, train_dataset=rows, **options)
        trainer.remove_callback(PrinterCallback)
        return statistics.median(seconds(trainer.train) for _ in range(REPEATS))

    return (
        epoch(ours, rows, processing_class=tokenizer),
        epoch(PlainModel(ours.config), [by_word(row) for row in rows], data_collator=pad),
    )
