"""The bundled drug-mention and adverse-reaction models."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from transformers import set_seed

from ...data import read_labelled
from ..post_labelling import PostLabeller
from ..recipe import Recipe
from ..splits import NOTHING_SEEN, Split, fingerprints_of, hold_out, training_rows
from ..start import FromCheckpoint
from ..student import DistillationExample, calibration_scale, scale_logits, teach
from ..teacher import TEACHER, tune_teacher
from ..workspace import write_folder
from .binary_examples import Renamed, mention_examples, reaction_posts, with_complaints
from .drug_words import DrugWords
from .saving import save_in_half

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
) -> tuple[list[DistillationExample], list[DistillationExample]]:
    """Tune RoBERTa-base, and take its view of the gold posts and of `posts`."""
    gold, teacher = split.train["text"].to_pylist(), work / f"{task}-teacher"
    recipe = replace(TEACHER, epochs=2, learning_rate=3e-5)
    tune_teacher("FacebookAI/roberta-base", teacher, split, labels=LABELS[task], recipe=recipe)
    labeller = PostLabeller(teacher, work / f"{task}-labels", labels=LABELS[task], sample=gold)
    return labeller.examples(gold, split.train["label"].to_pylist()), labeller.examples(posts)


def drug_mention_examples(
    corpora: Path, drugs: DrugWords, split: Split, work: Path
) -> list[DistillationExample]:
    posts, by_rule = mention_examples(corpora, drugs)
    gold, taught = from_teacher("drug_mention", split, posts, work)
    return 3 * gold + taught + by_rule


def adr_examples(
    corpora: Path, drugs: DrugWords, split: Split, work: Path
) -> list[DistillationExample]:
    # One post in eleven is positive. Leaving out half the negatives favours recall, as F1 does.
    is_kept = np.random.default_rng(0).random(len(split.train)) < 0.5
    fewer = split._replace(
        train=split.train.filter(is_kept | (split.train["label"].to_numpy() == 1))
    )
    gold, taught = from_teacher("adr", fewer, reaction_posts(corpora, drugs, split), work)
    return 2 * gold + with_complaints(corpora, taught)


def build_binary_model(task: str, corpora: Path, work: Path) -> None:
    split, drugs, start = split_of(corpora, task), DrugWords(corpora), FromCheckpoint()
    examples = {"drug_mention": drug_mention_examples, "adr": adr_examples}[task]
    taught = Renamed(examples(corpora, drugs, split, work), drugs)
    set_seed(RECIPES[task].seed)
    model, tokenizer = start.build([], LABELS[task])
    model.config.update({"from_bundled_model": task, **DROPOUT})
    weights, model = model.state_dict(), type(model)(model.config)  # Layers read dropout once.
    model.load_state_dict(weights)
    trainer = teach(
        model,
        tokenizer,
        examples=taught,
        validation=split.validation,
        recipe=RECIPES[task],
        checkpoints=work / f"{task}-checkpoints",
    )
    scale_logits(model, calibration_scale(trainer))
    seen = np.union1d(start.seen, fingerprints_of(split.train))
    write_folder(work / task, partial(save_in_half, model=model, tokenizer=tokenizer, seen=seen))
