"""Fine-tune the bundled model, or train a new one, on labelled posts."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import MedIntakeError, listing
from . import options
from .terminal import (
    note,
    note_if_accuracy,
    print_drug_use_scores,
    print_table,
    printable,
    quieten_transformers,
)

if TYPE_CHECKING:
    from ..training.recipe import Recipe
    from ..training.start import FromCheckpoint, Start
    from ..training.workspace import Workspace

_FOR_POST_MODELS = ("folds", "refit", "patience", "positive", "archive", "negatives")
_RECIPE_OPTIONS = ("epochs", "batch_size", "learning_rate", "patience", "seed")


def add_arguments(parser: ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--folds", type=options.at_least(2), help="first cross-validate, with this many folds"
    )
    parser.add_argument(
        "--refit", action="store_true", help="then train afresh on the validation rows too"
    )


def add_run_arguments(parser: ArgumentParser, *, needs_data: bool = True) -> None:
    options.add_labelled(parser, required=needs_data)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the new model")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model in DIR")
    options.add_model(parser)
    parser.add_argument("--preset", choices=["paper"], help="from scratch, at the paper's sizes")
    parser.add_argument("--vectors", help="a word2vec, GloVe or fastText file, or a Hub encoder")
    parser.add_argument("--epochs", type=options.positive_number, help="at most this many")
    parser.add_argument("--batch-size", type=options.at_least(1), help="posts a step, a process")
    parser.add_argument("--learning-rate", type=options.positive_number)
    parser.add_argument(
        "--patience", type=options.at_least(1), help="evaluations to wait for a better F1"
    )
    parser.add_argument("--seed", type=options.at_least(0), help="default: 0")


def run(arguments: Namespace) -> None:
    from ..data.corpus.drug_labels import read_drug_labels
    from ..training.drug_use.tuning import FINE_TUNE, Tuning
    from ..training.run import Run, train

    start, workspace = start_and_workspace(arguments, arguments.data)
    if per_drug := per_drug_start(start, arguments):
        tuning = Tuning(per_drug, chosen_recipe(arguments, FINE_TUNE), workspace)
        results = tuning.on_labels(read_drug_labels(arguments.data))
    else:
        data = options.labelled_data(arguments, start.labels)
        run = Run(
            data, start, chosen_recipe(arguments, start.recipe), workspace, arguments.positive
        )
        results = train(run, fold_count=arguments.folds, refit=arguments.refit)
    finish(results, arguments.output)


def start_and_workspace(arguments: Namespace, inputs: list[str]) -> tuple["Start", "Workspace"]:
    from ..training.start import choose_start
    from ..training.workspace import Workspace

    quieten_transformers()
    if any(arguments.output.resolve().is_relative_to(Path(path).resolve()) for path in inputs):
        raise MedIntakeError(f"{arguments.output} is in the data; write the model somewhere else")
    workspace = Workspace(arguments.output, overwrite=arguments.overwrite)
    start = choose_start(model=arguments.model, preset=arguments.preset, vectors=arguments.vectors)
    return start, workspace


def per_drug_start(start: "Start", arguments: Namespace) -> "FromCheckpoint | None":
    from ..training.start import FromCheckpoint

    if not (isinstance(start, FromCheckpoint) and start.checkpoint.is_drug_use):
        return None
    if given := [name for name in _FOR_POST_MODELS if vars(arguments).get(name)]:
        raise MedIntakeError(f"`{given[0]}=` does not go with a per-drug model")
    return start


def chosen_recipe(arguments: Namespace, recipe: "Recipe") -> "Recipe":
    given = {name: vars(arguments)[name] for name in _RECIPE_OPTIONS}
    return replace(recipe, **{name: value for name, value in given.items() if value is not None})


def finish(results: dict[str, Any], output: Path) -> None:
    from ..training.processes import disconnect, processes

    if processes().is_main_process:
        if results.get("labelled_by_teacher"):
            print("With no labels, the scores are of agreement with the teacher.")
        (_print_per_drug if "drug_use" in results else _print_results)(results)
        print(f"Saved to {output}")
    disconnect()


def _print_per_drug(results: dict[str, Any]) -> None:
    scores = results["drug_use"]
    print_drug_use_scores({"Starting model": scores["start"], "After training": scores["tuned"]})
    print(f"F1, with its 95% interval, on {results['validation_posts']:,} posts not trained on")
    if results["kept"] == "start":
        note("Training lowered the scores, so the starting model's weights are kept.")


def _print_results(results: dict[str, Any]) -> None:
    if folds := results.get("cross_validation"):
        print(
            f"Cross-validation F1 {folds['f1_mean']:.3f}, standard deviation "
            f"{folds['f1_deviation']:.3f}, over {len(folds['folds'])} folds"
        )
    if teacher := results.get("teacher_validation"):
        print(f"Teacher's validation F1 {teacher['f1']:.3f}")
    if "candidates" in results:
        _print_candidates(results)
    scores = results["validation"]
    print(
        f"Validation F1 {scores['f1']:.3f} (precision {scores['precision']:.3f}, recall "
        f"{scores['recall']:.3f}) on {results['validation_posts']:,} posts not trained on"
    )
    print(f"F1 is averaged over {printable(', '.join(results['positive_labels']))}")
    note_if_accuracy(results["positive_labels"], results["labels"])
    if not results["start_is_on_record"]:
        note("The starting model has no record of its training posts, so these may be among them.")
    if absent := results.get("absent_labels"):
        is_kept = "start" in results["candidates"] and not results["new_head"]
        fate = "keeps what the starting model knew of it" if is_kept else "cannot have learnt it"
        note(f"No training post has the label {listing(absent)}; the model {fate}.")
    if results.get("refit") and results["kept"] == "trained":
        epochs = results["refit_epochs"]
        print(f"Then refitted on all {results['training_posts']:,} posts, for {epochs:.1f} epochs")
    elif results.get("refit") and results["new_head"]:
        print(f"Then refitted the last layer on all {results['training_posts']:,} posts")


def _print_candidates(results: dict[str, Any]) -> None:
    titles = {
        "guessing": "One label for every post",
        "start": "Starting model" + (", with a new last layer" if results.get("new_head") else ""),
        "trained": "After training",
    }
    rows = [
        (
            titles[name],
            score["f1"],
            "{:.3f} to {:.3f}".format(*score["f1_interval"]),
            "kept" if name == results["kept"] else "",
        )
        for name, score in results["candidates"].items()
    ]
    print_table([("", "F1", "95% interval", ""), *rows])
