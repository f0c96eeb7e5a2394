"""Summarise a scan as one self-contained page, and as tables."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from ..data import TABLE_FORMATS
from ..errors import MedIntakeError
from ..surveillance.study.settings import SIGNALS_AMONG, Settings
from . import scan_options
from .terminal import note


def add_arguments(parser: ArgumentParser) -> None:
    scan_options.add_scan(parser)
    parser.add_argument("--output", metavar="FILE", help="the page, such as report.html")
    parser.add_argument("--tables", metavar="FOLDER", help="the tables and the methods paragraph")
    parser.add_argument(
        "--table-format", choices=TABLE_FORMATS, default="csv", help="of --tables (default: csv)"
    )
    scan_options.add_drugs(parser, "leave out all but these drugs or classes")
    parser.add_argument(
        "--validation",
        action="extend",
        nargs="+",
        metavar="SHEET",
        help="the filled sheet from `medintake sample`, or each annotator's",
    )
    scan_options.add_provenance(parser)

    signals = parser.add_argument_group("signals and switches")
    scan_options.add_drugs(signals, "compare with these (default: all others)", "--comparator")
    for option, kind, help in (
        ("--min-count", int, "the fewest people with a reaction for an odds ratio"),
        ("--fdr", float, "the false discovery rate among signals"),
        ("--switch-days", int, "how soon after a stop the next drug counts as a switch"),
    ):
        signals.add_argument(option, type=kind, metavar="N", help=f"{help} (default: %(default)s)")
    signals.add_argument(
        "--signals-among",
        choices=SIGNALS_AMONG,
        help="all who used the drugs, or only those who named a reaction (default: %(default)s)",
    )
    parser.set_defaults(**vars(Settings()))

    private = parser.add_argument_group("personal data, left out unless asked for")
    private.add_argument("--show-posts", action="store_true", help="quote examples on the page")
    private.add_argument("--show-users", action="store_true", help="name users on the page")
    private.add_argument("--timeline", metavar="FILE", help="a table of who used and stopped what")
    private.add_argument("--rows", metavar="FILE", help="the rows that the figures count")

    times = parser.add_argument_group("times")
    times.add_argument("--period", help="day, week, month, quarter or year (default: by the span)")
    scan_options.add_times(times)


def run(arguments: Namespace) -> None:
    from ..surveillance.saving import save_report
    from ..surveillance.study.summary import summarize

    if not (arguments.output or arguments.tables or arguments.timeline or arguments.rows):
        raise MedIntakeError("say what to write: --output report.html, --tables or --timeline")
    summary = summarize(
        arguments.scan,
        validation=arguments.validation,
        period=arguments.period,
        time_format=arguments.time_format,
        allow_undated=arguments.allow_undated,
        provenance=arguments.provenance,
        show_posts=arguments.show_posts,
        show_users=arguments.show_users,
        **{setting.name: getattr(arguments, setting.name) for setting in fields(Settings)},
    )
    records = [arguments.provenance] if arguments.provenance else []
    save_report(
        summary,
        page=arguments.output,
        tables=arguments.tables,
        table_format=arguments.table_format,
        timeline=arguments.timeline,
        rows=arguments.rows,
        inputs=[*arguments.scan, *(arguments.validation or ()), *records],
    )
    for sentence in summary.notes:
        note(sentence)
