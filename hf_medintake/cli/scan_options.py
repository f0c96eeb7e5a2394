"""Options of the commands that read a scan."""

from argparse import ArgumentParser, _ActionsContainer


def add_scan(parser: ArgumentParser) -> None:
    parser.add_argument("scan", nargs="+", metavar="SCAN", help="what `medintake scan` wrote")


def add_drugs(parser: _ActionsContainer, help: str, option: str = "--drugs") -> None:
    parser.add_argument(
        option, type=lambda text: text.split(","), action="extend", metavar="A,B", help=help
    )


def add_provenance(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--provenance", metavar="FILE", help="the scan's .provenance file, if it is not beside it"
    )


def add_times(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--time-format", metavar="LAYOUT", help="such as %%d/%%m/%%Y, if not Twitter, ISO or epoch"
    )
    parser.add_argument(
        "--allow-undated", action="store_true", help="take an unreadable time for a missing one"
    )
