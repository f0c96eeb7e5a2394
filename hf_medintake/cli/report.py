"""Summarise a scan as one self-contained page, and as tables."""

from argparse import ArgumentParser, Namespace

from ..data import LABELS, TABLE_FORMATS, ReadOptions, read_labelled
from ..errors import MedIntakeError
from . import options
from .terminal import note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scan", nargs="+", metavar="SCAN", help="what `medintake scan` wrote")
    parser.add_argument("--output", metavar="FILE", help="the page, such as report.html")
    parser.add_argument("--tables", metavar="FOLDER", help="the figures by drug and over time")
    parser.add_argument(
        "--table-format",
        choices=TABLE_FORMATS,
        default="csv",
        help="of --tables (default: csv)",
    )

    private = parser.add_argument_group("personal data, left out unless asked for")
    private.add_argument("--show-posts", action="store_true", help="quote examples on the page")
    private.add_argument("--show-users", action="store_true", help="name users on the page")
    private.add_argument(
        "--timeline", metavar="FILE", help="a table of each user's first and last intake of a drug"
    )

    times = parser.add_argument_group("times")
    times.add_argument("--period", help="day, week, month, quarter or year (default: by the span)")
    times.add_argument(
        "--time-format", metavar="LAYOUT", help="such as %%d/%%m/%%Y, if not Twitter, ISO or epoch"
    )
    times.add_argument(
        "--allow-undated", action="store_true", help="take an unreadable time for a missing one"
    )

    options.add_model(parser)
    parser.add_argument(
        "--validation",
        metavar="LABELLED",
        help="labelled posts on which to measure the intake model's error rates; "
        "the options for reading files apply to these",
    )
    options.add_reading(parser)


def run(arguments: Namespace) -> None:
    from ..surveillance.saving import save_report
    from ..surveillance.study.summary import summarize

    if not (arguments.output or arguments.tables or arguments.timeline):
        raise MedIntakeError("say what to write: --output report.html, --tables or --timeline")
    validation, reading = None, options.read_options(arguments)
    if arguments.validation:
        validation = read_labelled(arguments.validation, reading, known_labels=LABELS)
    elif reading != ReadOptions():
        raise MedIntakeError(
            "the options for reading files are for --validation; a scan needs none"
        )

    summary = summarize(
        arguments.scan,
        period=arguments.period,
        time_format=arguments.time_format,
        allow_undated=arguments.allow_undated,
        validation=validation,
        model=arguments.model,
        show_posts=arguments.show_posts,
        show_users=arguments.show_users,
    )
    save_report(
        summary,
        page=arguments.output,
        tables=arguments.tables,
        table_format=arguments.table_format,
        timeline=arguments.timeline,
        inputs=[*arguments.scan, *filter(None, [arguments.validation])],
    )
    if summary.intake_errors is None:
        note(
            "No intake rates: this model's error rates are unknown. Give --model and --validation."
        )
    if summary.undated and len(summary.over_time):
        note(f"Posts with no time, left out of the figures over time: {summary.undated:,}.")
