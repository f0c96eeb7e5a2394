"""What the bundled per-drug model learns from, and how many times it reads each kind of post."""

from collections.abc import Callable, Collection, Sequence
from itertools import compress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from ...data import read_labelled
from ...data.corpus.seen import fingerprints
from ...drugs import DrugFinder
from ...runtime import Classifier
from ..drug_use.examples import Example
from ..drug_use.labels import LabelledDrug, LabelledPost, unlabelled_posts
from ..drug_use.variation import joined, surrounded
from .corpora import is_held_out, rows, texts
from .drug_use_labels import (
    all_written,
    forum_rows,
    labelled_posts,
    labelled_tweets,
    unnamed_posts,
    unscored,
    written,
)

_PERSONAL_PASSES = 3
_IMPERSONAL = 0.8
# The annotators' label, or a model's, has this share beside the intake model's answer.
_HUMAN_SHARE, _MODEL_SHARE = 0.6, 0.2
# A tweet is there mostly for its SMM4H label. The teacher's other answers would outweigh forums'.
_TWEET_LABEL_WEIGHT, _TWEET_TEACHER_WEIGHT = 2, 0.3
_SPLICED_TWEETS = 150_000
_TERSE_PASSES, _JOINED_POSTS, _LONGEST_JOINED = 6, 20_000, 100
_BENEFIT_PASSES = 40  # In the tweets that people labelled, weight lost is a reaction.
_JOINS = (", ", " and ", ", and ", " but ", ". ", "; ")
_SMALL_TALK_POSTS, _LONGEST_WITH_SMALL_TALK, _MOST_SMALL_TALK = 20_000, 400, 3

ExamplesOf = Callable[[Sequence[LabelledPost]], list[Example]]


class TrainingPosts(NamedTuple):
    labelled: list[LabelledPost]  # From forums, and written
    labelled_tweets: list[LabelledPost]
    unlabelled: list[LabelledPost]
    unlabelled_tweets: list[LabelledPost]


class TrainingExamples(NamedTuple):
    labelled: list[Example]
    personal: list[Example]  # Unlabelled posts that may tell of use
    rest: list[Example]  # The other tweets, and posts that were put together

    def read(self, passes: int) -> list[Example]:
        return [*passes * self.labelled, *_PERSONAL_PASSES * self.personal, *self.rest]


def training_posts(corpora: Path, *, without_forums: Collection[str] = ()) -> TrainingPosts:
    """Every post outside the validation and test splits that names a drug."""
    forums = [row for row in forum_rows(corpora, "train") if row["forum"] not in without_forums]
    tweets, finder = labelled_tweets(corpora), DrugFinder()
    known = set(fingerprints(tweet.text for tweet in tweets).tolist())
    others = [row["text"] for name in ("adr/train", "unlabelled") for row in rows(corpora, name)]
    others = unscored(corpora, others)
    distinct = dict(zip(fingerprints(others).tolist(), others, strict=True))
    return TrainingPosts(
        labelled_posts(forums) + unnamed_posts(forums) + all_written(),
        tweets,
        unlabelled_posts(finder, [row["text"] for row in forums if "drugs" not in row]),
        unlabelled_posts(finder, [text for key, text in distinct.items() if key not in known]),
    )


def training_examples(
    corpora: Path,
    posts: TrainingPosts,
    intake: Classifier,
    *,
    plain: ExamplesOf,
    taught: ExamplesOf,
) -> TrainingExamples:
    """`taught` adds the teacher's view, and `intake` gives tweets their SMM4H labels."""
    labelled, tweets, unlabelled, other_tweets = map(taught, posts)
    train = read_labelled(corpora / "intake").splits["train"]
    annotated = {text.strip() for text in train["text"].to_pylist()}
    spliced = plain(_spliced([post for post in posts.labelled_tweets if post.text in annotated]))
    every_tweet = tweets + other_tweets + spliced
    answers = intake.predict_proba([tweet.post.text for tweet in every_tweet])
    for tweet, answer in zip(every_tweet, answers, strict=True):
        _mix_label(tweet, answer, _HUMAN_SHARE if tweet.post.text in annotated else _MODEL_SHARE)

    has_no_status = (post.drugs[0].status is None for post in posts.labelled_tweets)
    for tweet in (*compress(tweets, has_no_status), *other_tweets):
        for part in (tweet.targets.status, tweet.targets.reaction, tweet.targets.tags):
            part *= _TWEET_TEACHER_WEIGHT
    small_talk = plain(_among_small_talk(corpora, posts.labelled + posts.labelled_tweets))
    return TrainingExamples(
        labelled + tweets,
        unlabelled + list(filter(_is_personal, other_tweets)),
        other_tweets + spliced + small_talk,
    )


def _is_personal(tweet: Example) -> bool:
    """News and adverts are surely not intake."""
    label = tweet.targets.label[0]
    return label[-1] < _IMPERSONAL * label.sum()


def _mix_label(tweet: Example, answer: np.ndarray, own_share: float) -> None:
    """A tweet's label is that of its drug, if it has only one."""
    if len(label := tweet.targets.label) == 1:
        mixed = own_share * label + (1 - own_share * label.sum()) * answer
        label[:] = _TWEET_LABEL_WEIGHT * mixed


def _spliced(tweets: Sequence[LabelledPost]) -> list[LabelledPost]:
    """One tweet up to its drug and another from there on: new posts like the shared task's."""
    named = [(t.text, t.drugs[0].at[0]) for t in tweets if sum(len(d.at) for d in t.drugs) == 1]
    chance, posts = Random(0), []
    for _ in range(_SPLICED_TWEETS):
        (opening, name), (ending, other) = chance.choices(named, k=2)
        posts.append(LabelledPost(opening[: name[1]] + ending[other[1] :], [LabelledDrug([name])]))
    return posts


def _among_small_talk(corpora: Path, posts: Sequence[LabelledPost]) -> list[LabelledPost]:
    """Short posts between unrelated sentences, which should change nothing."""
    chance = Random(0)
    everyday = [t for t in texts(corpora, "everyday") if not is_held_out(t)]
    found = zip(everyday, DrugFinder().find(everyday), strict=True)
    plain = [t.rstrip(".") + ". " for t, drugs in found if not drugs and not {*t} & {*"@#<"}]

    def small_talk() -> str:
        return "".join(chance.sample(plain, chance.randint(0, _MOST_SMALL_TALK)))

    short = [p for p in posts if p.drugs[0].status and len(p.text) <= _LONGEST_WITH_SMALL_TALK]
    return [
        surrounded(post, small_talk(), f"{'. ' if post.text[-1].isalnum() else ' '}{small_talk()}")
        for post in chance.choices(short, k=_SMALL_TALK_POSTS)
    ]


def terse_posts(labelled: Sequence[LabelledPost]) -> list[LabelledPost]:
    """Real posts seldom set two drugs' reactions side by side, so short ones are joined."""
    chance, terse = Random(0), written("terse")
    short = [
        post
        for post in (*terse, *labelled)
        if len(post.text) <= _LONGEST_JOINED and all(drug.at and drug.status for drug in post.drugs)
    ]
    weights = [1 + 3 * any(drug.reactions for drug in post.drugs) for post in short]
    drawn = chance.choices(short, weights, k=2 * _JOINED_POSTS)
    pairs = [
        joined(first._replace(text=first.text.rstrip(".")), chance.choice(_JOINS), second)
        for first, second in zip(drawn[::2], drawn[1::2], strict=True)
    ]
    return _TERSE_PASSES * terse + _BENEFIT_PASSES * written("benefits") + pairs
