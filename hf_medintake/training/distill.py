"""Distillation in three cached stages: tune a teacher, label posts with it, train the student."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from transformers import set_seed

from ..data.corpus.seen import fingerprints
from ..data.digests import identity
from ..errors import MedIntakeError
from ..metric.scores import positive_ids, score
from .labelling import Labeller
from .recipe import Recipe
from .run import Run
from .splits import fingerprints_of
from .student import certain, lessons_from, teach
from .teacher import TEACHER, is_tuned, tune_teacher

# A longer post is taught in pieces, so that the teacher reads all that the student does.
_LONGEST_PIECE = 600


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
    lessons = [certain(text, _negative_label(run), len(labels)) for text in negatives]

    if not is_tuned(teacher, labels):
        tuned = run.stage("teacher", split, identity(teacher), teacher_recipe)
        tune_teacher(
            teacher, tuned, split, labels=labels, positives=run.positives, recipe=teacher_recipe
        )
        teacher = str(tuned)

    gold = split.train["text"].to_pylist()
    cache = run.workspace.stage("labels", identity(teacher), labels)
    labeller = Labeller(teacher, cache, labels=labels, sample=gold)
    lessons += lessons_from(labeller.label(gold), split.train["label"].to_pylist())
    lessons += lessons_from(labeller.label(pieces))
    exam = labeller.label(split.validation["text"].to_pylist())
    answers = np.argmax(exam["logits"].to_pylist(), axis=1)

    stage = run.stage("student", split, cache, pieces, negatives, run.start.identity, run.recipe)
    set_seed(run.recipe.seed)
    model, tokenizer = run.start.build([*gold, *unlabelled, *negatives], labels)
    trainer = teach(
        model,
        tokenizer,
        lessons=lessons,
        validation=split.validation,
        recipe=run.recipe,
        checkpoints=stage,
        positives=run.positives,
    )
    return run.finish(
        model,
        trainer,
        split,
        discard=[stage],
        distilled_posts=len(pieces),
        teacher_validation=score(answers, split.validation["label"], labels, run.positives),
    )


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
