"""Find who took what in whole timelines: a row for each post and drug."""

from argparse import ArgumentParser, Namespace
from collections import Counter

import pyarrow as pa

from ..data import TABLE_FORMATS
from ..errors import MedIntakeError
from . import options
from .terminal import note, printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="*", metavar="INPUT", help="files, folders, or - for stdin")
    parser.add_argument("--sample", action="store_true", help="scan a model-written timeline")
    options.add_output(parser, TABLE_FORMATS)
    parser.add_argument(
        "--names", metavar="FILE", help="more drug names: a list, a table or RXNCONSO.RRF"
    )
    parser.add_argument(
        "--drugs",
        type=lambda text: text.split(","),
        action="extend",
        metavar="A,B",
        help="keep only these drugs",
    )
    parser.add_argument(
        "--terms", metavar="FILE", help="your own table of phrase and term, or MedDRA's llt.asc"
    )
    options.add_model(parser, ("drug_use", "intake"))
    options.add_accurate(parser)
    options.add_threads(parser)
    options.add_reading(parser, for_scan=True)


def run(arguments: Namespace) -> None:
    from tqdm import tqdm

    from ..surveillance import sample_path
    from ..surveillance.scan.resuming import scan_files
    from ..surveillance.scan.scanner import Scanner

    if bool(arguments.input) == arguments.sample:
        raise MedIntakeError("give either the files to scan, or --sample")
    scanner = Scanner(
        names=arguments.names,
        drugs=arguments.drugs,
        terms=arguments.terms,
        model=arguments.model,
        accurate=arguments.accurate,
        threads=arguments.threads,
    )
    counts: Counter[str] = Counter()
    with tqdm(unit=" posts", unit_scale=True, disable=None, leave=False) as progress:

        def count(rows: pa.Table, posts: int) -> None:
            counts.update(posts=posts, rows=len(rows))
            progress.update(posts)

        tally = scan_files(
            scanner,
            arguments.input or [sample_path()],
            arguments.output or "-",
            options.read_options(arguments),
            format=arguments.output_format,
            other_inputs=[path for path in (arguments.names, arguments.terms) if path],
            on_batch=count,
        )
    note(printable(str(tally)))
    if arguments.output:
        note(f"{counts['posts']:,} posts gave {counts['rows']:,} rows, one for each post and drug.")
