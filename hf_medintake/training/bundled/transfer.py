"""The unlabelled posts that the teacher labels for the student."""

import re
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from .corpora import texts
from .drug_use_labels import forum_rows
from .drug_words import MEDICATION, DrugWords

REAL_POSTS = 44_000
SPLICED_POSTS = 20_000
_MOST_WORDS = 36
_FAMILIAR_DRUGS = 12
_NON_INTAKE = 2
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def transfer_posts(
    corpora: Path, drugs: DrugWords, gold: list[str], labels: list[int]
) -> list[str]:
    random = Random(0)
    real = _likeliest_intake(corpora, drugs, gold, labels)

    # The teacher judges best with the drugs it was tuned on; the student gets other names anyway.
    counts = Counter(name for text in gold for name in drugs.named_in(text))
    familiar, weights = zip(*counts.most_common(_FAMILIAR_DRUGS), strict=True)

    def familiar_name(name: str) -> str:
        keep = name in familiar or random.random() < 0.4
        return name if keep else random.choices(familiar, weights)[0]

    halves = [drugs.split(text) for text in gold if drugs.named_in(text)]
    posts = [drugs.replace(text, familiar_name) for text in real]
    posts += [random.choice(halves)[0] + random.choice(halves)[1] for _ in range(SPLICED_POSTS)]
    random.shuffle(posts)
    return posts


def forum_sentences(corpora: Path) -> list[str]:
    """Tweet-sized sentences of the forums' training posts."""
    posts = (row["text"] for row in forum_rows(corpora, "train"))
    sentences = dict.fromkeys(part for post in posts for part in _SENTENCE_END.split(post))
    return [text for text in sentences if 3 < len(text.split()) <= _MOST_WORDS]


def _likeliest_intake(
    corpora: Path, drugs: DrugWords, gold: list[str], labels: list[int]
) -> list[str]:
    """Labelling is slow, so a linear model first weeds out the plainest news and adverts."""
    pool = list(
        dict.fromkeys(
            text
            for name in ("drug_mention/train", "adr/train", "unlabelled")
            for text in texts(corpora, name)
            if len(text.split()) <= _MOST_WORDS
            and (drugs.named_in(text) or MEDICATION.search(text))
        )
    )
    model = make_pipeline(
        TfidfVectorizer(
            preprocessor=lambda text: drugs.replace(text, lambda _: "drug").lower(),
            token_pattern=r"\w+",
            ngram_range=(1, 2),
            min_df=2,
        ),
        LogisticRegression(C=5, max_iter=300),
    )
    non_intake = model.fit(gold, labels).predict_proba(pool)[:, _NON_INTAKE]
    return [pool[index] for index in np.argsort(non_intake, kind="stable")[:REAL_POSTS]]
