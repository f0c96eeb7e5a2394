"""The per-drug teacher: an adapter on RoBERTa-base."""

from pathlib import Path
from random import Random

from ...model.text_medintake import build_backend
from ..adapters import Base
from ..drug_use.examples import example_of
from ..drug_use.labels import LabelledPost
from ..drug_use.teacher import train_teacher
from ..recipe import Recipe
from .drug_use_labels import forum_rows, labelled_posts, labelled_tweets, written

BASE = Base(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    megabytes=499,
    adapted_layers=9,
    adapted_modules=r"query|value|output\.dense",
)
RECIPE = Recipe(
    epochs=1,
    batch_size=None,
    learning_rate=5e-4,
    warmup=0.04,
    evaluations_per_epoch=6,
    half_precision=True,
)
_TWEETS_WITH_NO_STATUS = 5_000
_VALIDATION_POSTS = 120
_MOST_CHARACTERS_REPEATED = 900


def train_drug_use_teacher(corpora: Path, folder: Path) -> None:
    """One pass over the labelled posts, with short ones that tell of something rare read twice."""
    tweets = labelled_tweets(corpora)
    posts = labelled_posts(forum_rows(corpora, "train")) + written("posts")
    posts += [tweet for tweet in tweets if tweet.drugs[0].status]
    posts += [p for p in posts if _is_rare(p) and len(p.text) <= _MOST_CHARACTERS_REPEATED]
    partly = [tweet for tweet in tweets if not tweet.drugs[0].status]
    posts += Random(0).sample(partly, min(_TWEETS_WITH_NO_STATUS, len(partly)))
    validation = labelled_posts(forum_rows(corpora, "validation"))[:_VALIDATION_POSTS]

    words = build_backend()
    train, held_out = ([example_of(words, post) for post in part] for part in (posts, validation))
    train_teacher(
        BASE, folder, train=[x for x in train if x.drugs], validation=held_out, recipe=RECIPE
    )


def _is_rare(post: LabelledPost) -> bool:
    return any(d.reactions or d.status in ("stopped", "not_taken") for d in post.drugs)
