"""Posts to count names in, and posts whose mentions are labelled."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....data import as_text_array, read_labelled
from ....data.corpus.seen import fingerprints
from ....drugs.lexicon import Lexicon, Matches
from ....drugs.words import Words
from ..corpora import LABEL_FOLDER, SOURCES, forum_split, key, rows
from .written import content_lines

Span = tuple[int, int]
_POSTS_AT_A_TIME = 2_000


class LabelledPost(NamedTuple):
    text: str
    drugs: list[list[Span]]  # The mentions of each drug
    is_complete: bool = True  # Whether every mention is marked


class Corpora(NamedTuple):
    """No test post is among these."""

    forums: list[str]
    tweets: list[str]
    labelled: list[LabelledPost]


def read_corpora(folder: Path, splits: Sequence[str]) -> Corpora:
    """`folder` is laid out as docs/bundled-model.md says; `splits` are the labelled ones to use."""
    forums = [row["text"] for row in rows(folder, "forums") if forum_split(row["text"]) != "test"]
    tweets = {row["text"]: 1 for name in SOURCES for row in rows(folder, name)}
    labelled = [post for split in splits for post in forum_posts(folder, split)]
    labelled += tweet_posts(folder)
    for row in rows(folder, "drug_mention/train"):
        names = [re.escape(name.strip()) for name in row["drug"].split(";") if name.strip()]
        drugs = [[m.span() for m in re.finditer(name, row["text"], re.I)] for name in names]
        labelled.append(LabelledPost(row["text"], drugs, is_complete=not row["label"]))
    # About one everyday tweet in 400 names a drug, which is near enough to none.
    labelled += [LabelledPost(row["text"], []) for row in rows(folder, "everyday")]
    return Corpora(forums, list(tweets), labelled + list(written_examples()))


def written_examples() -> Iterator[LabelledPost]:
    people, *lines = content_lines(Path(__file__).with_name("examples.txt"))
    for line in lines:
        # The lines for one name are repeated, so as to weigh about as much as those for all.
        names = people.removeprefix("NAME: ").split(", ") if "NAME" in line else [""] * 4
        for name in names:
            text = line.replace("NAME", name)
            drugs = [[(text.index("["), text.index("]") - 1)]] if "[" in text else []
            yield LabelledPost(text.replace("[", "").replace("]", ""), drugs)


def forum_posts(folder: Path, split: str) -> list[LabelledPost]:
    texts = [row["text"] for row in rows(folder, "forums")]
    return _with_labels("forums", [text for text in texts if forum_split(text) == split])


def tweet_posts(folder: Path) -> list[LabelledPost]:
    """The model-labelled training tweets, less copies of those that the finder is scored on."""
    texts = read_labelled(folder / "intake").splits["train"]["text"].to_pylist()
    texts = [text.strip() for text in texts]
    for name in ("reactions", "adr", "drug_mention"):
        texts += [row["text"] for row in rows(folder, f"{name}/train")]
    scored = fingerprints(row["text"] for row in rows(folder, "drug_mention/test"))
    posts = _with_labels("tweets", texts)
    return list(compress(posts, ~np.isin(fingerprints(post.text for post in posts), scored)))


def _with_labels(name: str, texts: Sequence[str]) -> list[LabelledPost]:
    """Those of `texts` that a file of labels has."""
    by_key = {key(text): text for text in texts}
    return [
        LabelledPost(by_key[row["key"]], [[*map(tuple, d["at"])] for d in row["drugs"] if d["at"]])
        for row in rows(LABEL_FOLDER, name)
        if row["key"] in by_key
    ]


def matched(lexicon: Lexicon, texts: Sequence[str]) -> Iterator[tuple[int, Words, Matches]]:
    """For each batch, the position of its first post, its words, and its names."""
    for first in range(0, len(texts), _POSTS_AT_A_TIME):
        words = Words(as_text_array(texts[first : first + _POSTS_AT_A_TIME]))
        yield first, words, lexicon.match(words)


def answers(posts: Sequence[LabelledPost], words: Words, matches: Matches) -> np.ndarray:
    """1 where a match is a labelled mention, 0 where it is none, and -1 where that is not known."""
    in_posts = words.rows(matches.first)
    _, starts, ends = words.as_written(in_posts, matches.start, matches.end)
    found = []
    for row, start, end in zip(in_posts.tolist(), starts.tolist(), ends.tolist(), strict=True):
        is_marked = any(i < end and start < j for drug in posts[row].drugs for i, j in drug)
        found.append(1 if is_marked else 0 if posts[row].is_complete else -1)
    return np.array(found, np.int64)
