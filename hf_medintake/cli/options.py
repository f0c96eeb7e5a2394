"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields

from ..data import Labelled, ReadOptions, read_labelled
from .terminal import note


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise ArgumentTypeError(f"must be at least {lowest}")
        return int(text)

    return whole_number


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be above 0")
    return float(text)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a checkpoint folder or Hub repository (default: the bundled model)"
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=at_least(1), help="default: one for each core")


def add_output(parser: ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--output", metavar="FILE", help="default: JSON Lines on standard output")
    run = "; run is the shared task's two-column file" if "run" in formats else ""
    parser.add_argument("--output-format", choices=formats, help=f"default: by extension{run}")


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    for option in fields(ReadOptions):
        metavar = None if option.metadata["choices"] else "NAME"
        group.add_argument(f"--{option.name.replace('_', '-')}", metavar=metavar, **option.metadata)


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{f.name: getattr(arguments, f.name) for f in fields(ReadOptions)})


def add_archive(parser: ArgumentParser) -> None:
    parser.add_argument("--archive", help="tweets to join with files that hold only tweet IDs")


def add_labelled(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", metavar="DATA", help="the corpus's folder, or labelled tables"
    )
    add_archive(parser)
    parser.add_argument(
        "--positive",
        action="append",
        metavar="LABEL",
        help="a class to average F1 over; repeatable (default: all but the negative class)",
    )
    add_reading(parser)


def labelled_data(arguments: Namespace, known_labels: Sequence[str] | None) -> Labelled:
    source = arguments.data[0] if len(arguments.data) == 1 else arguments.data
    data = read_labelled(
        source, read_options(arguments), known_labels=known_labels, archive=arguments.archive
    )
    note_skipped(data.skipped)
    return data


def note_skipped(rows: int) -> None:
    if rows:
        note(f"{rows:,} rows have no available post or no label, and are left out.")
