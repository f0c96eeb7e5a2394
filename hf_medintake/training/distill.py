"""Distillation in cached stages: tune a teacher if need be, label posts, train the student."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from transformers import set_seed

from ..data import Labelled
from ..data.corpus.seen import fingerprints
from ..data.digests import identity
from ..errors import MedIntakeError, listing
from ..metric.scores import positive_ids, score
from .post_labelling import PostLabeller
from .recipe import Recipe
from .run import Run
from .selection import copy_of_weights, select
from .splits import Split, fingerprints_of
from .start import FromCheckpoint
from .student import DistillationExample, calibration_scale, certain, scale_logits, teach
from .teacher import TEACHER, is_tuned, tune_teacher
from .workspace import Workspace

# A longer post is taught in pieces, so that the teacher reads all that the student does.
_LONGEST_PIECE = 600
ADAPT = Recipe(epochs=6, batch_size=32, learning_rate=1e-3, weight_decay=0.05)
_FEWEST_TO_ADAPT_TO = 50


def distill(
    run: Run,
    *,
    teacher: str,
    unlabelled: Sequence[str],
    negatives: Sequence[str] = (),
    teacher_recipe: Recipe = TEACHER,
) -> dict[str, Any]:
    """`teacher` is an encoder to fine-tune, or a classifier that has the data's labels."""
    split, labels = run.split, run.data.labels
    held_out = [split.validation, run.data.splits.get("test", split.validation)]
    forbidden = np.concatenate([fingerprints_of(rows) for rows in held_out])
    unlabelled, negatives = _without(unlabelled, forbidden), _without(negatives, forbidden)
    pieces = _pieces(unlabelled)
    if not pieces:
        raise MedIntakeError(
            "no unlabelled post is left once validation and test posts are removed"
        )
    examples = [certain(text, _negative_label(run), len(labels)) for text in negatives]

    if not is_tuned(teacher, labels):
        tuned = run.stage("teacher", split, identity(teacher), teacher_recipe)
        tune_teacher(
            teacher, tuned, split, labels=labels, positives=run.positives, recipe=teacher_recipe
        )
        teacher = str(tuned)

    gold = split.train["text"].to_pylist()
    labeller = _labeller(run.workspace, teacher, labels, sample=gold)
    examples += labeller.examples(gold, split.train["label"].to_pylist())
    examples += labeller.examples(pieces)
    answers = _answers(labeller.examples(split.validation["text"].to_pylist()))
    return _teach_student(
        run,
        split,
        examples,
        distilled_posts=len(pieces),
        teacher_validation=score(answers, split.validation["label"], labels, run.positives),
    )


def adapt(
    start: FromCheckpoint,
    recipe: Recipe,
    workspace: Workspace,
    *,
    teacher: str,
    unlabelled: Sequence[str],
    negatives: Sequence[str] = (),
) -> dict[str, Any]:
    """Distil with no labels. The scores are of agreement with `teacher`, on posts held out."""
    labels = tuple(start.labels or ())
    if not is_tuned(teacher, labels):
        raise MedIntakeError(
            f"with no labelled posts, the teacher must know the model's labels: {listing(labels)}"
        )
    pieces = list(dict.fromkeys(_pieces(unlabelled)))
    if len(pieces) < _FEWEST_TO_ADAPT_TO:
        raise MedIntakeError(
            f"adapting needs at least {_FEWEST_TO_ADAPT_TO} different posts, not {len(pieces)}"
        )
    taught = _labeller(workspace, teacher, labels, sample=pieces).examples(pieces)
    rows = pa.table({"text": pieces, "label": _answers(taught)})
    run = Run(Labelled(labels, {"all": rows}, {}, frozenset()), start, recipe, workspace)
    split = run.split
    held_out = set(split.validation["text"].to_pylist())
    examples = [x for text, x in zip(pieces, taught, strict=True) if text not in held_out]
    examples += [certain(text, _negative_label(run), len(labels)) for text in negatives]
    return _teach_student(run, split, examples, labelled_by_teacher=True)


def _labeller(
    workspace: Workspace, teacher: str, labels: Sequence[str], *, sample: Sequence[str]
) -> PostLabeller:
    cache = workspace.stage("labels", identity(teacher), labels)
    return PostLabeller(teacher, cache, labels=labels, sample=sample)


def _answers(examples: Sequence[DistillationExample]) -> np.ndarray:
    return np.array([example.probabilities.argmax() for example in examples])


def _teach_student(
    run: Run, split: Split, examples: Sequence[DistillationExample], **results: Any
) -> dict[str, Any]:
    """If that does harm, the starting model is what is saved."""
    contents = [(example.text, example.probabilities.tobytes()) for example in examples]
    stage = run.stage("student", split, contents, run.start.identity, run.recipe)
    set_seed(run.recipe.seed)
    model, tokenizer = run.start.build([example.text for example in examples], run.data.labels)
    start = copy_of_weights(model) if run.start.labels == run.data.labels else None
    trainer = teach(
        model,
        tokenizer,
        examples=examples,
        validation=split.validation,
        recipe=run.recipe,
        checkpoints=stage,
        positives=run.positives,
    )
    scale_logits(model, calibration_scale(trainer))
    selection = select(trainer, model, start, run.positives)
    results |= selection.as_json()
    return run.finish(model, trainer, split, discard=[stage], **results)


def _without(texts: Sequence[str], forbidden: np.ndarray) -> list[str]:
    """The distinct texts, less copies of the posts that will be scored."""
    distinct = list(dict.fromkeys(texts))
    return list(compress(distinct, ~np.isin(fingerprints(distinct), forbidden)))


def _pieces(texts: Iterable[str]) -> list[str]:
    return [piece for text in texts for piece in textwrap.wrap(text, _LONGEST_PIECE)]


def _negative_label(run: Run) -> int:
    labels = run.data.labels
    negative = set(range(len(labels))) - set(positive_ids(labels, run.positives))
    if len(negative) != 1:
        raise MedIntakeError(
            "`negatives=` needs one negative class; name the others with `positive=`"
        )
    return negative.pop()
