"""Measure the bundled model beside its peers, in one run. Needs the `benchmark` extra."""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pyarrow as pa
from speed import interfaces, peers
from speed.plot import plot

from hf_medintake import Classifier, pretrained_path
from hf_medintake.cli.terminal import print_table, quieten_transformers
from hf_medintake.data import LABELS, read_labelled, read_texts
from hf_medintake.metric.scores import confusion_matrix, positive_ids, score
from hf_medintake.metric.uncertainty import f1_interval
from hf_medintake.training.splits import Split

POSTS = 20_000
# Enough to time a slow interface, whose rate does not depend on the number of posts.
FEW_POSTS = 1_000


def ours() -> peers.Predict:
    classifier = Classifier.from_pretrained()
    return lambda texts: classifier.predict_proba(texts).argmax(axis=1)


def measure_systems(posts: list[str], split: Split, test: pa.Table, work: Path) -> list[dict]:
    def measure(name: str, predict: peers.Predict, posts: list[str], repeats: int) -> dict:
        predictions = predict(test["text"].to_pylist())
        confusion = confusion_matrix(predictions, test["label"])
        load = ours if name == "hf_medintake" else lambda: predict
        return {
            "name": name,
            "f1": score(predictions, test["label"])["f1"],
            "f1_interval": f1_interval(confusion, positive_ids(LABELS)),
            "posts_per_second": interfaces.posts_per_second(load, posts, repeats),
            "one_post_seconds": interfaces.one_post_seconds(load(), posts[:300]),
        }

    minilm, roberta = (peers.tuned(name, split, work) for name in (peers.MINILM, peers.ROBERTA))
    return [
        measure("hf_medintake", ours(), posts, 5),
        measure("MiniLM-L6 int8", peers.onnx_int8(minilm), posts, 1),
        measure("RoBERTa-base int8", peers.onnx_int8(roberta), posts[: 2 * FEW_POSTS], 1),
        measure("model2vec", peers.model2vec(split), posts, 5),
        measure("fastText", peers.fasttext(split, work), posts, 5),
        measure("TF-IDF SVM", peers.tfidf_svm(split), posts, 5),
    ]


def measure_interfaces(
    systems: list[dict], posts: list[str], millions: list[int], split: Split, work: Path
) -> list[tuple[str, str, str, float]]:
    """Rows of: interface, our figure, the figure it is set against, and how far ahead we are."""
    rate, minilm_rate = (system["posts_per_second"] for system in systems[:2])

    def rates(name: str, rate: float, other: float) -> tuple[str, str, str, float]:
        return name, f"{rate:,.0f} posts/s", f"{other:,.0f} posts/s", rate / other

    def times(name: str, time: float, other: float) -> tuple[str, str, str, float]:
        return name, f"{time * 1e3:,.2f} ms", f"{other * 1e3:,.2f} ms", other / time

    rows = [rates("Classifier : MiniLM int8", rate, minilm_rate)]
    for count in millions:
        file_rate, megabytes = interfaces.file_to_file(
            ["predict", "--input"], posts, count * 10**6, work
        )
        name = f"{count} million, file to file, {megabytes:.0f} MB : Classifier"
        rows.append(rates(name, file_rate, rate))
    return [
        *rows,
        times("One post : MiniLM int8", *(system["one_post_seconds"] for system in systems[:2])),
        times(
            "Whole process : importing pipeline",
            interfaces.process_seconds([*interfaces.MEDINTAKE, "predict", posts[0]]),
            interfaces.process_seconds([sys.executable, "-c", "from transformers import pipeline"]),
        ),
        rates(
            "pipeline : MiniLM's pipeline",
            interfaces.pipeline_posts_per_second(pretrained_path(), posts[:POSTS]),
            interfaces.pipeline_posts_per_second(
                str(peers.tuned(peers.MINILM, split, work)), posts[:FEW_POSTS]
            ),
        ),
        times("Trainer epoch : plain model", *interfaces.epoch_seconds(split.train, work)),
    ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("posts", help=f"a file with at least {POSTS:,} different posts")
    parser.add_argument("corpus", help="the SMM4H corpus, to train and score the peers")
    parser.add_argument("work", type=Path, help="a folder for the tuned peers, results and plot")
    parser.add_argument("--millions", type=int, nargs="*", default=[1, 10], help="file sizes")
    arguments = parser.parse_args()
    quieten_transformers()
    arguments.work.mkdir(parents=True, exist_ok=True)

    distinct = list(dict.fromkeys(read_texts([arguments.posts])))
    posts = [distinct[index] for index in np.random.default_rng(0).permutation(len(distinct))]
    corpus = read_labelled(arguments.corpus).splits
    split = Split(corpus["train"], corpus["validation"])

    systems = measure_systems(posts[:POSTS], split, corpus["test"], arguments.work)
    ratios = measure_interfaces(systems, posts, arguments.millions, split, arguments.work)
    our_rate = systems[0]["posts_per_second"]
    rows = [
        (s["name"], s["f1"], round(s["posts_per_second"]), our_rate / s["posts_per_second"])
        for s in systems
    ]
    print_table([("system", "F1", "posts/s", "our speed, times theirs"), *rows])
    print()
    print_table([("interface : set against", "ours", "theirs", "ratio"), *ratios])
    results = {"systems": systems, "interfaces": ratios}
    (arguments.work / "results.json").write_text(json.dumps(results, indent=2))
    plot(systems, arguments.work / "f1-against-speed.png")


if __name__ == "__main__":
    main()
