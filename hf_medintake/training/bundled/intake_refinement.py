"""Examples chosen by what an earlier intake model doubts or gets wrong."""

import re
from collections.abc import Sequence
from itertools import compress, islice
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa

from ...data import LABELS
from ...drugs import DrugFinder
from ...runtime import Classifier
from ...teachers.text import tidy
from ..drug_use.labels import LabelledPost
from ..student import DistillationExample
from .corpora import is_held_out, rows
from .drug_use_labels import written
from .drug_words import DrugWords
from .intake_examples import is_drug_free

DOUBTED_POSTS, SETTLED_POSTS, FALSE_ALARMS = 8_000, 25_000, 5_000
_GOLD_SHARE = 0.6
_WRITTEN_REPEATS, _NEGATION_REPEATS = 3, 12
_TOOK = re.compile(r"(?<!have )(?<!'ve )\b(?:just |already )?(?:took|popped)\b", re.IGNORECASE)
_DENIALS = (
    *("didn't take", "did not take", "didnt take", "never took", "haven't taken", "have not taken"),
    *("forgot to take", "couldn't take", "refused to take", "won't take", "am not taking"),
    *("skipped", "missed", "almost took", "decided not to take", "went without", "haven't had"),
)
_WRITTEN_CERTAINTY = 0.94


def split_by_doubt(
    model: Classifier, texts: Sequence[str]
) -> tuple[list[str], list[DistillationExample]]:
    """The least certain posts; and some others with the model's answers, for it to keep."""
    probabilities = model.predict_proba(texts)
    # Rounded, so that the last bits of another machine's answers choose the same posts.
    order = np.argsort(probabilities.max(axis=1).round(2), kind="stable").tolist()
    others = Random(0).sample(order[DOUBTED_POSTS:], min(SETTLED_POSTS, len(order) - DOUBTED_POSTS))
    return (
        [texts[index] for index in sorted(order[:DOUBTED_POSTS])],
        [DistillationExample(texts[index], probabilities[index]) for index in others],
    )


def gold_examples(model: Classifier, posts: pa.Table) -> list[DistillationExample]:
    """People's labels, softened by the model's own answers."""
    texts = [tidy(text) for text in posts["text"].to_pylist()]
    gold = np.eye(len(LABELS), dtype=np.float32)[posts["label"].to_numpy()]
    probabilities = _GOLD_SHARE * gold + (1 - _GOLD_SHARE) * model.predict_proba(texts)
    return list(map(DistillationExample, texts, probabilities))


def written_examples() -> list[DistillationExample]:
    return _WRITTEN_REPEATS * _examples_of(written("negation") + written("posts"))


def _examples_of(posts: Sequence[LabelledPost]) -> list[DistillationExample]:
    """A post's label is that of its drug which is nearest to intake."""
    examples = []
    for post in posts:
        if all(drug.at for drug in post.drugs):
            probabilities = np.full(len(LABELS), (1 - _WRITTEN_CERTAINTY) / 2, np.float32)
            probabilities[min(LABELS.index(str(d.label)) for d in post.drugs)] = _WRITTEN_CERTAINTY
            examples.append(DistillationExample(tidy(post.text), probabilities))
    return examples


def negation_examples(posts: pa.Table) -> list[DistillationExample]:
    """Intake tweets with their verb denied, and the written negations again."""
    chance, denied = Random(0), []
    for post in posts.to_pylist():
        text = tidy(post["text"])
        if post["label"] == 0 and len(_TOOK.findall(text)) == 1:
            denied += [_TOOK.sub(denial, text) for denial in chance.sample(_DENIALS, 4)]
    # The annotators give a denial either of the other labels.
    not_intake = np.array([0.02, 0.38, 0.6], np.float32)
    written_again = _NEGATION_REPEATS * _examples_of(written("negation"))
    return [DistillationExample(text, not_intake) for text in denied] + written_again


def false_alarms(
    model: Classifier, corpora: Path, sentences: Sequence[str], drugs: DrugWords
) -> list[str]:
    """The posts with no sign of medication that the model is nearest to flagging."""
    everyday = (row["text"] for row in rows(corpora, "everyday"))
    texts = [text for text in everyday if not is_held_out(tidy(text))]
    texts = list(
        dict.fromkeys([*texts, *(r["text"] for r in rows(corpora, "unlabelled")), *sentences])
    )
    texts = list(compress(texts, (not found for found in DrugFinder().find(texts))))
    by_alarm = (tidy(texts[index]) for index in np.argsort(model.predict_proba(texts)[:, -1]))
    return list(islice((text for text in by_alarm if is_drug_free(text, drugs)), FALSE_ALARMS))
