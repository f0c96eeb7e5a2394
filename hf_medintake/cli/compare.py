"""Train the papers' systems on the same labelled posts, and score them side by side."""

import json
import os
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from ..baselines.catalogue import SYSTEMS, choose
from ..baselines.settings import Settings
from ..baselines.table import cells, markdown
from ..data import atomic_file
from ..errors import MedIntakeError
from . import options
from .terminal import (
    note,
    note_if_accuracy,
    print_table,
    printable,
    quieten_transformers,
    with_options,
)

if TYPE_CHECKING:
    from ..baselines.comparison import Comparison

_PARSERS: dict[Any, Callable[[str], Any]] = {str | None: str, float | None: options.positive_number}


class _List(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        rows = [(entry.name, entry.summary) for entry in SYSTEMS.values()]
        print_table([*rows, ("OWNER/NAME", "Any Hub encoder, or one in a folder, fine-tuned")])
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    options.add_labelled(parser)
    parser.add_argument("--list", action=_List, nargs=0, default=SUPPRESS, help="name the systems")
    parser.add_argument("--systems", metavar="A,B", help="default: all but the Hub's encoders")
    parser.add_argument(
        "--seeds", type=options.at_least(1), default=1, metavar="N", help="runs of each system"
    )
    parser.add_argument(
        "--folds",
        type=options.at_least(2),
        metavar="N",
        help="cross-validate, and leave the test split alone",
    )
    parser.add_argument(
        "--corrector",
        action="store_true",
        help="for drug mentions: also score each system with the term-list corrector",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="the rows, as .json or .md")
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="for finished runs (default: the user's cache)"
    )
    group = parser.add_argument_group("resources and settings")
    for field in fields(Settings):
        parse = _PARSERS.get(field.type, options.at_least(1))
        group.add_argument(
            f"--{field.name.replace('_', '-')}",
            type=parse,
            default=field.default,
            metavar="NAME" if parse is str else "N",
            help=field.metadata["help"] + (" (default: %(default)s)" if field.default else ""),
        )


def run(arguments: Namespace) -> None:
    output = arguments.output
    cache = arguments.cache or user_cache_path("hf_medintake") / "comparisons"
    named = (*arguments.data, arguments.archive, arguments.clusters, arguments.drug_list)
    inputs = [Path(name) for name in named if name]
    for path in filter(None, (output, cache)):
        if any(path.resolve().is_relative_to(source.resolve()) for source in inputs):
            raise MedIntakeError(f"{path} is among the inputs; write somewhere else")
    if output:
        _check_output(output)

    comparison = _build(arguments, cache)
    for sentence in comparison.stand_ins:
        note(sentence)
    rows = comparison.run(announce=lambda line: note(printable(line)))
    summary = _summary(comparison, rows[0]["posts"])
    if output:
        notes = [summary, *map(with_options, comparison.stand_ins)]
        as_json = json.dumps([row | {"notes": notes} for row in rows], indent=2)
        text = as_json if output.suffix.lower() == ".json" else markdown(rows, notes)
        with atomic_file(output, inputs=inputs) as file:
            file.write(f"{text}\n".encode())
    print_table(cells(rows))
    print(f"\n{printable(summary)}")
    note_if_accuracy(comparison.positives, comparison.labels)


def _check_output(output: Path) -> None:
    if output.suffix.lower() not in (".json", ".md") or output.is_dir():
        raise MedIntakeError(f"{output}: the output must be a .json or .md file")
    if not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise MedIntakeError(f"{output}: there is no folder {output.parent} to write in")


def _build(arguments: Namespace, cache: Path) -> "Comparison":
    names = arguments.systems
    systems = choose(None if names is None else [name.strip() for name in names.split(",")])

    from ..baselines.comparison import Comparison

    quieten_transformers()
    return Comparison(
        options.labelled_data(arguments, None),
        systems,
        cache=cache,
        settings=Settings(**{f.name: getattr(arguments, f.name) for f in fields(Settings)}),
        seeds=arguments.seeds,
        fold_count=arguments.folds,
        positives=arguments.positive,
        corrector=arguments.corrector,
    )


def _summary(comparison: "Comparison", posts: int) -> str:
    seeds = f", as the mean of {comparison.seeds} seeds" if comparison.seeds > 1 else ""
    positives = ", ".join(comparison.positives)
    return f"Scored on {comparison.scored_on} ({posts:,} posts){seeds}. F1 is over {positives}."
