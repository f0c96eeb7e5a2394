"""Showing users' text without letting it drive the terminal."""

import re
import shlex
import sys
from collections.abc import Sequence

from ..data.formats.writer import UNPRINTABLE

_UNPRINTABLE = re.compile(f"{UNPRINTABLE}|[\ud800-\udfff]")  # And halves of surrogate pairs
_SETTING = re.compile(r"""`([a-z_]+)=(?:True|"([^"`]*)"|'([^'`]*)'|([\d.]+))?`""")


def with_options(message: str) -> str:
    """A library's message, with each setting that it names shown as the option."""

    def as_option(setting: re.Match[str]) -> str:
        name, *values = setting.groups()
        return shlex.join([f"--{name.replace('_', '-')}", *filter(None, values)])

    return _SETTING.sub(as_option, message)


def printable(text: str) -> str:
    """`text` on one line, in characters that the terminal can encode."""
    line = _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", " ".join(text.split()))
    encoding = sys.stdout.encoding or "utf-8"
    return line.encode(encoding, "backslashreplace").decode(encoding)


def note(message: str) -> None:
    print(with_options(message), file=sys.stderr)


def note_if_accuracy(positives: Sequence[str], labels: Sequence[str]) -> None:
    if len(positives) == len(labels):
        note("Over every class, F1 is accuracy; --positive names the classes that matter.")


def print_table(rows: Sequence[Sequence[str | int | float]]) -> None:
    """Columns of numbers go to the right, as judged by the last row."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligners = [str.ljust if isinstance(value, str) else str.rjust for value in rows[-1]]
    for row in cells:
        columns = zip(aligners, row, widths, strict=True)
        print("  ".join(align(cell, width) for align, cell, width in columns).rstrip())


def _cell(value: str | int | float) -> str:
    if isinstance(value, str):
        return printable(value)
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def quieten_transformers() -> None:
    """Its loading reports and bars describe steps that our commands take on purpose."""
    from transformers import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def print_drug_use_scores(models: dict[str, dict[str, dict]]) -> None:
    """A column for each model. The F1 of `status`, over all six, is its accuracy."""
    rows = [
        (
            name,
            measure["labels"],
            *(
                "{:.3f} ({:.3f} to {:.3f})".format(scores[name]["f1"], *scores[name]["f1_interval"])
                for scores in models.values()
            ),
        )
        for name, measure in next(iter(models.values())).items()
    ]
    print_table([("", "labels", *models), *rows])
