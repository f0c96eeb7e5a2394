"""Train a small model on what a large encoder makes of your unlabelled posts."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ..data import ReadOptions, read_texts
from . import options
from .train import add_run_arguments, build_run, finish

_DEFAULT_TEACHER = "FacebookAI/roberta-base"


def add_arguments(parser: ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--unlabelled", nargs="+", required=True, metavar="FILE", help="posts for the teacher"
    )
    parser.add_argument(
        "--negatives",
        nargs="+",
        metavar="FILE",
        help="posts known to be negative, such as ordinary timelines; they skip the teacher",
    )
    parser.add_argument(
        "--unlabelled-column",
        metavar="NAME",
        help="column that holds the posts in both; the reading options are for DATA",
    )
    parser.add_argument(
        "--teacher",
        default=_DEFAULT_TEACHER,
        help=f"an encoder, or a classifier of your labels (default: {_DEFAULT_TEACHER})",
    )
    parser.add_argument("--teacher-epochs", type=options.positive_number)
    parser.add_argument("--teacher-learning-rate", type=options.positive_number)


def run(arguments: Namespace) -> None:
    from ..training.distill import distill
    from ..training.student import STUDENT
    from ..training.teacher import TEACHER

    student_run = build_run(arguments, STUDENT)
    reading = ReadOptions(text_column=arguments.unlabelled_column)
    results = distill(
        student_run,
        teacher=arguments.teacher,
        teacher_recipe=replace(
            TEACHER,
            epochs=arguments.teacher_epochs or TEACHER.epochs,
            learning_rate=arguments.teacher_learning_rate or TEACHER.learning_rate,
            seed=student_run.recipe.seed,
        ),
        unlabelled=read_texts(arguments.unlabelled, reading),
        negatives=read_texts(arguments.negatives, reading) if arguments.negatives else [],
    )
    finish(results, arguments.output)
