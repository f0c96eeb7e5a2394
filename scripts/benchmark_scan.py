"""Measure the scan beside a model2vec classifier, in one run. Needs the `benchmark` extra."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import gettempdir

from speed import interfaces, peers

from hf_medintake import Scanner
from hf_medintake.cli.terminal import print_table, quieten_transformers
from hf_medintake.data import read_labelled, read_texts
from hf_medintake.training.splits import Split

REPEATS = 9


def fresh_scan() -> peers.Predict:
    scanner = Scanner()
    scanner.scan(["vitamins"])  # A doubtful name loads the last model.
    return scanner.scan


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("timelines", help="a file of ordinary timeline posts")
    parser.add_argument("corpus", help="the SMM4H corpus, to train model2vec")
    parser.add_argument("--millions", type=int, nargs="*", default=[1, 10], help="file sizes")
    arguments = parser.parse_args()
    quieten_transformers()

    timelines = read_texts([arguments.timelines])
    corpus = read_labelled(arguments.corpus).splits
    model2vec = peers.model2vec(Split(corpus["train"], corpus["validation"]))
    rows = []
    for name, posts in {
        "Timelines": timelines,
        "100 timeline posts": timelines[:100],
        "Posts that all name a drug": corpus["test"]["text"].to_pylist(),
    }.items():
        ours, theirs = (
            interfaces.posts_per_second(load, posts, REPEATS)
            for load in (fresh_scan, lambda: model2vec)
        )
        rows.append((name, round(ours), round(theirs), ours / theirs))
    print_table([("posts/s", "scan", "model2vec", "ratio"), *rows])
    for count in arguments.millions:
        rate, peak = interfaces.file_to_file(["scan"], timelines, count * 10**6, Path(gettempdir()))
        print(f"{count} million, file to file: {rate:,.0f} posts/s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
