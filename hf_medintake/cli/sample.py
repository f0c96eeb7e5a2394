"""Draw a blind sheet of a scan's posts to label, for `report --validation`."""

from argparse import ArgumentParser, Namespace

from . import options, scan_options
from .terminal import note


def add_arguments(parser: ArgumentParser) -> None:
    scan_options.add_scan(parser)
    parser.add_argument(
        "--output", required=True, metavar="FILE", help="the sheet; .xlsx has drop-down lists"
    )
    parser.add_argument(
        "--size", type=options.at_least(1), default=300, help="rows to label (default: 300)"
    )
    parser.add_argument("--seed", type=options.at_least(0), default=0, help="default: 0")
    scan_options.add_drugs(parser, "draw only from these drugs or classes; give report the same")


def run(arguments: Namespace) -> None:
    from ..surveillance.saving import save_sheet
    from ..surveillance.study.sheet import sample

    sheet = sample(arguments.scan, arguments.size, seed=arguments.seed, drugs=arguments.drugs)
    save_sheet(sheet, arguments.output, inputs=arguments.scan)
    note(f"Drew {len(sheet):,} rows. Fill them in, and give the sheet to `report --validation`.")
