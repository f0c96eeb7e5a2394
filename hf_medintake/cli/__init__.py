"""The `medintake` command: argument parsing and printing only."""

import os
import signal
import sys
import traceback
from argparse import SUPPRESS, Action, ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from . import (
    cohort,
    compare,
    distill,
    evaluate,
    export,
    predict,
    prepare,
    push,
    report,
    sample,
    scan,
    train,
)
from .terminal import note, printable

_COMMANDS = (
    *(predict, scan, report, sample, cohort),
    *(evaluate, train, distill, compare, prepare, export, push),
)
_TRACEBACK = "show where an error arose"


class _Version(Action):
    """Looks it up only when asked, since that would slow every command's start."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(parser.prog, version("hf-medintake"))
        parser.exit()


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see {self.prog} --help)\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="medintake", description="Tell from a post whether its author took a medication."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    parser.add_argument("--traceback", action="store_true", help=_TRACEBACK)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.add_argument("--traceback", action="store_true", default=SUPPRESS, help=_TRACEBACK)
        command.set_defaults(command=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # As an exception, a kill lets unfinished output be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the closed pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (ValueError, OSError, RuntimeError) as error:  # Ours, and libraries' for bad input.
        if arguments.traceback:
            traceback.print_exc()
        note(f"medintake: {printable(str(error))}")
        return 1
    return 0
