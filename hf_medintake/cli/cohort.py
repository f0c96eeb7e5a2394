"""Give each person's exposure in windows of days round their index date."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

import pyarrow as pa

from ..data import TABLE_FORMATS, write_table
from ..errors import MedIntakeError
from . import options, scan_options
from .terminal import note


def window(text: str) -> tuple[str, tuple[int, int]]:
    if not (match := re.fullmatch(r"(.+)=\s*([+-]?\d{1,6})\s*(?::|\.\.)\s*([+-]?\d{1,6})", text)):
        raise ArgumentTypeError(f"expected a name and two days, as in before=-90:-1, not {text!r}")
    return match[1].strip(), (int(match[2]), int(match[3]))


def add_arguments(parser: ArgumentParser) -> None:
    scan_options.add_scan(parser)
    parser.add_argument(
        "--people", required=True, metavar="FILE", help="a table with user and index_date"
    )
    parser.add_argument(
        "--window",
        required=True,
        type=window,
        action="extend",
        nargs="+",
        metavar="NAME=FIRST:LAST",
        help="days from the index date, both included, as in before=-90:-1; repeatable",
    )
    scan_options.add_drugs(parser, "give these drugs or classes for everybody")
    parser.add_argument(
        "--by", choices=("drug", "class"), default="drug", help="without --drugs (default: drug)"
    )
    parser.add_argument("--person-column", metavar="NAME", help="of --people (default: user)")
    parser.add_argument("--index-column", metavar="NAME", help="of --people (default: index_date)")
    options.add_output(parser, TABLE_FORMATS)
    scan_options.add_provenance(parser)
    scan_options.add_times(parser)
    parser.add_argument(
        "--posts",
        nargs="+",
        metavar="INPUT",
        help="what was scanned, to count each person's posts in each window; "
        "the options for reading files apply to these",
    )
    options.add_reading(parser)


def run(arguments: Namespace) -> None:
    from ..surveillance.study.cohort import cohort

    windows, reading = dict(arguments.window), options.read_options(arguments)
    if len(windows) < len(arguments.window):
        raise MedIntakeError("two windows have the same name")
    table = cohort(
        arguments.scan,
        arguments.people,
        windows,
        drugs=arguments.drugs,
        by=arguments.by,
        person_column=arguments.person_column,
        index_column=arguments.index_column,
        time_format=arguments.time_format,
        allow_undated=arguments.allow_undated,
        provenance=arguments.provenance,
        posts=arguments.posts,
        **vars(reading),
    )
    inputs = [*arguments.scan, arguments.people, *(arguments.posts or ())]
    output = arguments.output or "-"
    with write_table(output, inputs=inputs, format=arguments.output_format) as writer:
        writer.write(table)
    note(_denominator(table))


def _denominator(table: pa.Table) -> str:
    posts = dict(zip(table["user"].to_pylist(), table["posts"].to_pylist(), strict=True))
    if table["posts"].null_count:
        return (
            f"People: {len(posts):,}. The scan has no record of how many posts each wrote; "
            "--posts counts them."
        )
    return f"People: {len(posts):,}, of whom {list(posts.values()).count(0):,} have no post at all."
