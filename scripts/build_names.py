"""Rebuild the drug names, their classes and the context model. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake.training.bundled.names.build import build_tables, save_context, save_tables
from hf_medintake.training.bundled.names.corpora import read_corpora
from hf_medintake.training.bundled.names.vocabularies import read_vocabularies
from hf_medintake.training.bundled.names.written import read_written


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("vocabularies", type=Path, help="see docs/drug-names.md")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--splits", nargs="+", default=["train", "validation"])
    arguments = parser.parse_args()

    corpora = read_corpora(arguments.corpora, arguments.splits)
    tables = build_tables(read_vocabularies(arguments.vocabularies), read_written(), corpora)
    save_tables(tables)
    save_context(tables, corpora)
    for name, drugs in tables.disagreements.items():
        print(name, *(f"{source}: {drug}" for source, drug in drugs.items()), sep="\t")


if __name__ == "__main__":
    main()
