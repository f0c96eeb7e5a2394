"""Measure a model against the bundled one's targets. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
from transformers import pipeline

from hf_medintake import Classifier
from hf_medintake.cli.terminal import print_table, quieten_transformers
from hf_medintake.data import read_labelled, read_posts
from hf_medintake.metric.scores import score
from hf_medintake.metric.uncertainty import calibration_error
from hf_medintake.runtime.checkpoint import locate
from hf_medintake.teachers.text import tidy
from hf_medintake.training.bundled.corpora import is_held_out, rows
from hf_medintake.training.bundled.renaming import renamed

BEHAVIOURS = Path(__file__).parents[1] / "tests" / "behaviour" / "model_written_posts.tsv"
LONG_POSTS, LONG_WORDS = 500, 2_000

Figures = Iterator[tuple[str, str]]


def flagged(classifier: Classifier, texts: list[str]) -> str:
    count = sum(label != "non_intake" for label in classifier.predict(texts))
    return f"{count / len(texts):.2%} of {len(texts):,}"


def scores(classifier: Classifier, corpora: Path, train: pa.Table, gold: pa.Table) -> Figures:
    def f1(texts: list[str]) -> str:
        return f"{score(classifier.predict_proba(texts).argmax(axis=1), gold['label'])['f1']:.3f}"

    yield "F1", f1(gold["text"].to_pylist())
    for kind, texts in renamed(corpora, train, gold).items():
        yield f"F1 with {kind} drug names", f1(texts)
    error = calibration_error(classifier.predict_proba(gold["text"]), gold["label"].to_numpy())
    yield "Expected calibration error", f"{error:.3f}"


def long_posts(classifier: Classifier, ordinary: list[str], gold: pa.Table) -> Figures:
    random = Random(0)

    def filler() -> str:
        words: list[str] = []
        while len(words) < LONG_WORDS:
            words += f"{random.choice(ordinary)} .".split()
        return " ".join(words)

    intakes = random.sample([r["text"] for r in gold.to_pylist() if r["label"] == 0], 300)
    yield "Flagged: intake tweets alone", flagged(classifier, intakes)
    at_the_end = [f"{filler()} {text}" for text in intakes]
    yield f"Flagged: the same after {LONG_WORDS:,} ordinary words", flagged(classifier, at_the_end)
    fillers = [filler() for _ in range(LONG_POSTS)]
    yield f"Flagged: {LONG_WORDS:,} ordinary words", flagged(classifier, fillers)


def behaviours(classifier: Classifier) -> Figures:
    passes: dict[str, list[bool]] = {}
    for posts in read_posts([BEHAVIOURS]):
        for row, label in zip(posts.table.to_pylist(), classifier.predict(posts.text), strict=True):
            passes.setdefault(row["behaviour"], []).append(label in row["accepted"].split())
    for name, results in passes.items():
        yield f"Behaviour: {name}", f"{sum(results)} of {len(results)}"
    denials = BEHAVIOURS.with_name("negation_cases.txt").read_text("utf-8").splitlines()
    passed = len(denials) - classifier.predict(denials).count("intake")
    yield "Behaviour: further negation", f"{passed} of {len(denials)}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", help="default: the bundled model")
    parser.add_argument("--test", action="store_true", help="report on the test data; never choose")
    arguments = parser.parse_args()
    quieten_transformers()

    corpora, folder = arguments.corpora, locate(arguments.model)
    classifier = Classifier.from_pretrained(folder)
    splits = read_labelled(corpora / "intake").splits
    gold = splits["test" if arguments.test else "validation"]
    if arguments.test:
        timeline = rows(corpora, "timeline")
    else:
        timeline = [row for row in rows(corpora, "everyday") if is_held_out(tidy(row["text"]))]
    drug_free = [row["text"] for row in timeline if not row.get("mentions_drug")]

    texts = gold["text"].to_pylist()
    in_pytorch = [result["label"] for result in pipeline("text-classification", folder)(texts)]
    agreement = np.equal(in_pytorch, classifier.predict(texts)).mean()
    print_table(
        [
            *scores(classifier, corpora, splits["train"], gold),
            ("Flagged: timeline tweets", flagged(classifier, [row["text"] for row in timeline])),
            *long_posts(classifier, drug_free, gold),
            *(behaviours(classifier) if arguments.test else ()),
            ("Labels equal to PyTorch's", f"{agreement:.2%}"),
            ("Size", f"{sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.1f} MB"),
        ]
    )


if __name__ == "__main__":
    main()
