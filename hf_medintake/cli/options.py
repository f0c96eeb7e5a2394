"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..data import Labelled, ReadOptions, Tally, read_labelled
from ..data.sources.kinds import SOURCES
from ..pretrained import TASKS, pretrained_path
from .terminal import note, printable

_FOR_SCAN = ("drug_column", "keep")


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


def add_model(parser: ArgumentParser, bundled: Sequence[str] = TASKS) -> None:
    parser.add_argument(
        "--model",
        type=model_name,
        help=f"a checkpoint folder, a Hub repository, or a bundled model: {', '.join(bundled)}",
    )


def model_name(text: str) -> str:
    """A bundled model's name stands for its folder, unless that is also a checkpoint here."""
    is_bundled = text in TASKS and not Path(text, "config.json").exists()
    return pretrained_path(text) if is_bundled else text


def add_accurate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--accurate",
        action="store_true",
        help="pass what the small model doubts to a Transformer: far slower, and a download",
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=at_least(1), help="default: one for each core")


def add_output(parser: ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--output", metavar="FILE", help="default: JSON Lines on standard output")
    run = "; run is the shared task's two-column file" if "run" in formats else ""
    parser.add_argument("--output-format", choices=formats, help=f"default: by extension{run}")


def add_reading(parser: ArgumentParser, *, for_scan: bool = False) -> None:
    group = parser.add_argument_group("reading files")
    for option in fields(ReadOptions):
        if for_scan or option.name not in _FOR_SCAN:
            takes_name = option.metadata.keys().isdisjoint(["choices", "action", "metavar"])
            argument: dict[str, Any] = {"metavar": "NAME"} if takes_name else {}
            if option.name == "source":
                argument["choices"] = sorted(SOURCES)
            group.add_argument(f"--{option.name.replace('_', '-')}", **argument, **option.metadata)


def read_options(arguments: Namespace) -> ReadOptions:
    names = {option.name for option in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in vars(arguments).items() if name in names})


def add_archive(parser: ArgumentParser) -> None:
    parser.add_argument("--archive", help="tweets to join with files that hold only tweet IDs")


def add_labelled(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "data",
        nargs="+" if required else "*",
        metavar="DATA",
        help="the corpus's folder, or labelled tables",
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
    options, tally = read_options(arguments), Tally()
    data = read_labelled(
        source, options, known_labels=known_labels, archive=arguments.archive, tally=tally
    )
    note(printable(str(tally)))
    note_skipped(data.skipped)
    return data


def note_skipped(rows: int) -> None:
    if rows:
        note(f"{rows:,} rows have no available post or no label, and are left out.")
