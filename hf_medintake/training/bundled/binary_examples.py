"""The examples of the drug-mention and adverse-reaction models."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ...data import read_labelled
from ...data.corpus.seen import fingerprints
from ...drugs import DrugFinder
from ...drugs.names import Kind, bundled_names
from ...teachers.text import tidy
from ..splits import Split, fingerprints_of
from ..student import DistillationExample, certain
from .corpora import texts
from .drug_words import WORD, DrugWords
from .intake_examples import ordinary_posts

STAND_IN = "zyq"  # May or may not be a drug, so that only its context counts
REACTION_POSTS = 16_000
_RENAMED_SHARE = 0.35
_REMEDIES = {"acetaminophen", "aspirin", "calcium carbonate", "ibuprofen", "naproxen", "painkiller"}
# Any sign that a post lays something at a drug's door.
_BLAME = re.compile(
    r"\b(?:(?:mak|giv|caus|leav)(?:e|es|ed|ing)|made|gave|left|(?:ha[sdv]e?|got|keeps?) me|effects?"
    r"|allergic|react\w*|blame\w*|because of|from|knock\w*|drows\w+|sleepy|high|loopy|liver|stomach"
    r"|withdraw\w*|addict\w*|overdos\w+|too (?:much|many))\b",
    re.IGNORECASE,
)


class Renamed(Sequence[DistillationExample]):
    """Examples whose drugs are now and then swapped for others, as they are drawn."""

    def __init__(self, examples: list[DistillationExample], drugs: DrugWords) -> None:
        self.examples, self.drugs = examples, drugs
        used = [name for example in examples for name in drugs.named_in(example.text)]
        self.names = [used, sorted(set(used)), drugs.catalogue]

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> DistillationExample:  # type: ignore[override]
        example = self.examples[index]
        if random.random() > _RENAMED_SHARE:
            return example
        names = random.choice(self.names)
        return example._replace(
            text=self.drugs.replace(example.text, lambda _: random.choice(names))
        )


def reaction_posts(corpora: Path, drugs: DrugWords, split: Split) -> list[str]:
    """Other corpora's drug posts that are likeliest to tell of a reaction, for the teacher."""
    pool = _intake_posts(corpora) + texts(corpora, "drug_mention/train")
    pool += texts(corpora, "unlabelled")
    # The teacher was tuned on lower-case posts.
    pool = [text.lower() for text in pool if drugs.named_in(text) and len(text.split()) <= 40]
    pool = new_to(labelled_posts(corpora, "adr"), pool)
    model = make_pipeline(
        TfidfVectorizer(
            preprocessor=lambda text: drugs.replace(text, lambda _: "drug"), ngram_range=(1, 2)
        ),
        LogisticRegression(C=10, max_iter=300),
    ).fit(split.train["text"].to_pylist(), split.train["label"].to_pylist())
    order = np.argsort(-model.decision_function(pool), kind="stable")
    return [pool[index] for index in order[:REACTION_POSTS]]


def with_complaints(corpora: Path, taught: list[DistillationExample]) -> list[DistillationExample]:
    """Teach that the headache which an everyday remedy was taken for is no reaction to it.

    The corpus has few such posts, so the teacher calls many of them reactions.
    """
    finder, no_reaction = DrugFinder(), certain("", 0, 2).probabilities

    def is_complaint(text: str) -> bool:
        named = {mention.drug for mention in finder.find([text])[0]}
        return bool(named) and named <= _REMEDIES and not _BLAME.search(text)

    posts = new_to(labelled_posts(corpora, "adr"), _intake_posts(corpora))
    return [
        *(x._replace(probabilities=no_reaction) if is_complaint(x.text) else x for x in taught),
        *(DistillationExample(text, no_reaction) for text in posts if is_complaint(text)),
    ]


def mention_examples(
    corpora: Path, drugs: DrugWords
) -> tuple[list[str], list[DistillationExample]]:
    """Posts for the teacher, and examples labelled by rule: the corpus has few ordinary posts."""
    chance, finder = random.Random(0), DrugFinder()
    labelled = labelled_posts(corpora, "drug_mention")
    timelines, searches = (
        [text for text in new_to(labelled, posts) if not finder.find([text])[0]]
        for posts in ordinary_posts(corpora, drugs)
    )
    pool = [*_intake_posts(corpora), *texts(corpora, "adr/train")]
    pool += chance.sample(texts(corpora, "unlabelled"), 30_000)
    matches = [(text, finder.find([text])[0]) for text in new_to(labelled, pool)]
    named = [(text, found) for text, found in matches if found]
    # A short brand name where no drug could stand is somebody's name, or a slip.
    short = [e["name"] for e in bundled_names().to_pylist() if e["kind"] == Kind.UNLIKELY]
    short = [name for name in short if len(name) < 7]
    short = [name for name in short if name not in drugs.possible_names or len(name) < 6]

    def misplace(text: str, name: str) -> str:
        spans = [word.span() for word in WORD.finditer(text) if len(word[0]) > 3]
        start, end = chance.choice(spans or [(0, 0)])
        return text[:start] + name + text[end:]

    negatives = chance.sample(timelines, 10_000) + searches
    negatives += [misplace(text, chance.choice(short)) for text in chance.sample(timelines, 2_000)]
    negatives += [misplace(text, STAND_IN) for text in chance.sample(timelines, 4_000)]
    alone = chance.sample([(text, found[0]) for text, found in named if len(found) == 1], 2_000)
    positives = [text[: m.start] + STAND_IN + text[m.end :] for text, m in alone]
    by_rule = [certain(text, 0, 2) for text in negatives] + [certain(t, 1, 2) for t in positives]
    others = [text for text, found in matches if not found]
    return [text for text, _ in chance.sample(named, 10_000)] + others[:6_000], by_rule


def labelled_posts(corpora: Path, task: str) -> np.ndarray:
    """Other corpora have copies of these, and no copy of a held-out post may be taught."""
    return np.concatenate([*map(fingerprints_of, read_labelled(corpora / task).splits.values())])


def new_to(labelled: np.ndarray, posts: list[str]) -> list[str]:
    """Each post once, less those with a fingerprint in `labelled`."""
    keys, firsts = np.unique(fingerprints(posts), return_index=True)
    return [posts[index] for index in np.sort(firsts[~np.isin(keys, labelled)])]


def _intake_posts(corpora: Path) -> list[str]:
    return list(map(tidy, read_labelled(corpora / "intake").splits["train"]["text"].to_pylist()))
