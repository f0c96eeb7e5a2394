"""Classify posts, given as arguments or in files."""

import os
from argparse import ArgumentParser, Namespace

from ..data import (
    WRITE_FORMATS,
    Tally,
    read_posts,
    run_file_rows,
    with_predictions,
    write_table,
)
from ..errors import MedIntakeError
from ..runtime import Classifier
from ..runtime.threads import map_ahead
from . import options
from .terminal import note, print_table, printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("posts", nargs="*", metavar="POST", help="a post, in quotes")
    parser.add_argument(
        "--input", nargs="+", action="extend", metavar="FILE", help="files, folders, or - for stdin"
    )
    options.add_output(parser, WRITE_FORMATS)
    options.add_model(parser)
    options.add_accurate(parser)
    options.add_threads(parser)
    options.add_reading(parser)


def run(arguments: Namespace) -> None:
    if bool(arguments.posts) == bool(arguments.input):
        raise MedIntakeError('give either posts, as in predict "took two advil", or --input FILE')
    if arguments.posts and (arguments.output or arguments.output_format):
        raise MedIntakeError("--output is for files; name the file of posts with --input")
    if files := [post for post in arguments.posts if os.path.isfile(post)]:  # noqa: PTH113
        raise MedIntakeError(f"{files[0]} is a file; to classify its posts, use --input")
    classifier = Classifier.from_pretrained(
        arguments.model, threads=arguments.threads, accurate=arguments.accurate
    )
    if arguments.input:
        _predict_files(classifier, arguments)
        return
    probabilities = classifier.predict_proba(arguments.posts)
    print_table(
        [
            (classifier.labels[row.argmax()], float(row.max()), post)
            for row, post in zip(probabilities, arguments.posts, strict=True)
        ]
    )


def _predict_files(classifier: Classifier, arguments: Namespace) -> None:
    from tqdm import tqdm

    output, output_format = arguments.output or "-", arguments.output_format
    as_rows = run_file_rows if output_format == "run" else with_predictions
    tally = Tally()
    batches = read_posts(arguments.input, options.read_options(arguments), tally)
    classified = map_ahead(
        lambda posts: classifier.predict_proba(posts.text),
        batches,
        in_background=not arguments.accurate,
    )
    with (
        write_table(
            output, inputs=arguments.input, format=output_format, join_lists=False
        ) as writer,
        tqdm(unit=" posts", unit_scale=True, disable=None, leave=False) as progress,
    ):
        for posts, probabilities in classified:
            writer.write(as_rows(posts, probabilities, classifier.labels))
            progress.update(len(posts))
    note(printable(str(tally)))
