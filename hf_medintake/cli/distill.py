"""Adapt a small model to your own posts, by what a large encoder makes of them."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..data import ReadOptions, read_texts
from ..errors import MedIntakeError
from ..pretrained import teacher_path
from . import options
from .train import add_run_arguments, chosen_recipe, finish, per_drug_start, start_and_workspace

_DEFAULT_TEACHER = "FacebookAI/roberta-base"


def add_arguments(parser: ArgumentParser) -> None:
    add_run_arguments(parser, needs_data=False)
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
        help="an encoder, or a classifier of your labels "
        f"(default: {_DEFAULT_TEACHER}; with no DATA, the bundled teacher)",
    )
    parser.add_argument("--teacher-epochs", type=options.positive_number)
    parser.add_argument("--teacher-learning-rate", type=options.positive_number)


def run(arguments: Namespace) -> None:
    from ..training.distill import ADAPT, adapt, distill
    from ..training.drug_use import tuning
    from ..training.run import Run
    from ..training.start import FromCheckpoint
    from ..training.student import STUDENT
    from ..training.teacher import TEACHER

    start, workspace = start_and_workspace(arguments, arguments.data + arguments.unlabelled)
    reading = ReadOptions(text_column=arguments.unlabelled_column)
    if not arguments.data:  # The reading options then have no other file to be for.
        reading = options.read_options(arguments)
        reading = replace(reading, text_column=arguments.unlabelled_column or reading.text_column)
    unlabelled = read_texts(arguments.unlabelled, reading)
    negatives = read_texts(arguments.negatives, reading) if arguments.negatives else []

    if per_drug := per_drug_start(start, arguments):
        if arguments.data:
            raise MedIntakeError("a per-drug model is distilled with no DATA; `train` takes labels")
        tuner = tuning.Tuning(per_drug, chosen_recipe(arguments, tuning.ADAPT), workspace)
        results = tuner.on_teacher(unlabelled, Path(arguments.teacher or teacher_path("drug_use")))
    elif arguments.data:
        data, recipe = (
            options.labelled_data(arguments, start.labels),
            chosen_recipe(arguments, STUDENT),
        )
        results = distill(
            Run(data, start, recipe, workspace, arguments.positive),
            teacher=arguments.teacher or _DEFAULT_TEACHER,
            teacher_recipe=replace(
                TEACHER,
                epochs=arguments.teacher_epochs or TEACHER.epochs,
                learning_rate=arguments.teacher_learning_rate or TEACHER.learning_rate,
                seed=recipe.seed,
            ),
            unlabelled=unlabelled,
            negatives=negatives,
        )
    elif isinstance(start, FromCheckpoint):
        results = adapt(
            start,
            chosen_recipe(arguments, ADAPT),
            workspace,
            teacher=arguments.teacher or teacher_path(),
            unlabelled=unlabelled,
            negatives=negatives,
        )
    else:
        raise MedIntakeError("--preset needs DATA: with no labels, a trained model is adapted")
    finish(results, arguments.output)
