"""Rebuild the drug-mention or adverse-reaction model. Needs the `rebuild` extra; stages resume."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np
from bundled.binary_lessons import Renamed, mention_lessons, reaction_posts, with_complaints
from bundled.drugs import Drugs
from transformers import set_seed

from hf_medintake.cli.terminal import quieten_transformers
from hf_medintake.data import atomic_folder, read_labelled
from hf_medintake.data.corpus.seen import save_seen
from hf_medintake.training.labelling import Labeller
from hf_medintake.training.recipe import Recipe
from hf_medintake.training.splits import (
    NOTHING_SEEN,
    Split,
    fingerprints_of,
    hold_out,
    training_rows,
)
from hf_medintake.training.start import FromCheckpoint
from hf_medintake.training.student import Lesson, lessons_from, teach
from hf_medintake.training.teacher import TEACHER, tune_teacher

LABELS = {"drug_mention": ("no_drug", "drug"), "adr": ("no_adr", "adr")}
RECIPES = {
    "drug_mention": Recipe(epochs=3, batch_size=64, learning_rate=1.5e-3),
    "adr": Recipe(epochs=4, batch_size=128, learning_rate=3e-3, weight_decay=0.05),
}
DROPOUT = {"dropout": 0.35, "word_dropout": 0.15}


def split_of(corpora: Path, task: str) -> Split:
    """These corpora have no validation split, so a tenth of the training posts is kept as one."""
    rows = training_rows(read_labelled(corpora / task / "train.jsonl"))
    return hold_out(rows, seen=NOTHING_SEEN, seed=0)


def from_teacher(
    task: str, split: Split, posts: list[str], work: Path
) -> tuple[list[Lesson], list[Lesson]]:
    """Tune RoBERTa-base, and take its view of the gold posts and of `posts`."""
    gold, teacher = split.train["text"].to_pylist(), work / f"{task}-teacher"
    recipe = replace(TEACHER, epochs=2, learning_rate=3e-5)
    tune_teacher("FacebookAI/roberta-base", teacher, split, labels=LABELS[task], recipe=recipe)
    labeller = Labeller(str(teacher), work / f"{task}-labels", labels=LABELS[task], sample=gold)
    return (
        lessons_from(labeller.label(gold), split.train["label"].to_pylist()),
        lessons_from(labeller.label(posts)),
    )


def drug_mention_lessons(corpora: Path, drugs: Drugs, split: Split, work: Path) -> list[Lesson]:
    posts, by_rule = mention_lessons(corpora, drugs)
    gold, taught = from_teacher("drug_mention", split, posts, work)
    return 3 * gold + taught + by_rule


def adr_lessons(corpora: Path, drugs: Drugs, split: Split, work: Path) -> list[Lesson]:
    # One post in eleven is positive. Leaving out half the negatives favours recall, as F1 does.
    is_kept = np.random.default_rng(0).random(len(split.train)) < 0.5
    fewer = split._replace(
        train=split.train.filter(is_kept | (split.train["label"].to_numpy() == 1))
    )
    gold, taught = from_teacher("adr", fewer, reaction_posts(corpora, drugs, split), work)
    return 2 * gold + with_complaints(corpora, taught)


def rebuild(task: str, corpora: Path, work: Path) -> None:
    split, drugs, start = split_of(corpora, task), Drugs(corpora), FromCheckpoint()
    lessons = {"drug_mention": drug_mention_lessons, "adr": adr_lessons}[task]
    taught = Renamed(lessons(corpora, drugs, split, work), drugs)
    set_seed(RECIPES[task].seed)
    model, tokenizer = start.build([], LABELS[task])
    model.config.update({"from_bundled_model": task, **DROPOUT})
    weights, model = model.state_dict(), type(model)(model.config)  # Layers read dropout once.
    model.load_state_dict(weights)
    teach(
        model,
        tokenizer,
        lessons=taught,
        validation=split.validation,
        recipe=RECIPES[task],
        checkpoints=work / f"{task}-checkpoints",
    )
    with atomic_folder(work / task) as partial:
        tokenizer.save_pretrained(partial)
        # Stored in half the space. The config still says float32, which is how it loads.
        halves = {
            k: v.half() if v.is_floating_point() else v for k, v in model.state_dict().items()
        }
        model.save_pretrained(partial, state_dict=halves)
        save_seen(partial, np.union1d(start.seen, fingerprints_of(split.train)))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=LABELS)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the stages; the model is WORK/TASK")
    arguments = parser.parse_args()
    if (output := arguments.work / arguments.task).exists():
        parser.error(f"{output} is finished already")
    quieten_transformers()
    rebuild(arguments.task, arguments.corpora, arguments.work)


if __name__ == "__main__":
    main()
