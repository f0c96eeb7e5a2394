"""Make the tables of docs/baselines.md. Further options, such as --vectors, go to each command."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from hf_medintake.baselines.catalogue import SYSTEMS
from hf_medintake.cli import main as medintake

ABLATIONS = "full,no-char,no-attention,bilstm"
EVERY_SYSTEM = ",".join([*SYSTEMS, "sentence-transformers/all-MiniLM-L6-v2"])
UZH = "uzh-logreg,uzh-svm,uzh-mlp,uzh-shallow,rcnn,rcnn-char,tiered-cnn"
TABLES = {
    "ablations": ("intake", "--systems", ABLATIONS, "--seeds", "5"),
    "intake": ("intake", "--systems", EVERY_SYSTEM),
    "cross-validation": ("intake", "--systems", "full", "--folds", "10"),
    "drug-mention": ("drug_mention", "--systems", UZH, "--corrector"),
    "adverse-reactions": ("adr", "--systems", UZH),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path, help="a folder for a JSON file of each table")
    arguments, further = parser.parse_known_args()
    arguments.output.mkdir(parents=True, exist_ok=True)

    for name, (corpus, *options) in TABLES.items():
        data, output = arguments.corpora / corpus, arguments.output / f"{name}.json"
        if status := medintake(["compare", str(data), *options, f"--output={output}", *further]):
            sys.exit(status)


if __name__ == "__main__":
    main()
