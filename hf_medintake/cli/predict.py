"""Classify posts, given as arguments or in files."""

import os
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ..data import (
    WRITE_FORMATS,
    Posts,
    Tally,
    read_posts,
    run_file_rows,
    with_predictions,
    write_table,
)
from ..errors import MedIntakeError
from ..runtime import Classifier
from . import options
from .terminal import note, print_table, printable

_BATCHES_IN_FLIGHT = 2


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
    with (
        write_table(
            output, inputs=arguments.input, format=output_format, join_lists=False
        ) as writer,
        tqdm(unit=" posts", unit_scale=True, disable=None, leave=False) as progress,
    ):
        for posts, probabilities in _classify_ahead(classifier, batches):
            writer.write(as_rows(posts, probabilities, classifier.labels))
            progress.update(len(posts))
    note(printable(str(tally)))


def _classify_ahead(
    classifier: Classifier, batches: Iterable[Posts]
) -> Iterator[tuple[Posts, np.ndarray]]:
    """Classify in the background, while this thread reads and writes."""
    waiting: deque[tuple[Posts, Future[np.ndarray]]] = deque()
    with ThreadPoolExecutor(1) as background:
        for posts in batches:
            waiting.append((posts, background.submit(classifier.predict_proba, posts.text)))
            if len(waiting) > _BATCHES_IN_FLIGHT:
                oldest, probabilities = waiting.popleft()
                yield oldest, probabilities.result()
        yield from ((posts, probabilities.result()) for posts, probabilities in waiting)
