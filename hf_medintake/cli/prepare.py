"""Write the SMM4H corpus as a Parquet folder that datasets.load_dataset opens."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options
from .terminal import print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="your copy of the corpus")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
    options.add_archive(parser)


def run(arguments: Namespace) -> None:
    from ..data.corpus.smm4h import prepare

    corpus = prepare(arguments.folder, arguments.output, archive=arguments.archive)
    rows = [
        (split, len(corpus.splits.get(split, ())), unavailable)
        for split, unavailable in corpus.skipped_by_split.items()
    ]
    print_table([("split", "tweets", "unavailable"), *rows])
