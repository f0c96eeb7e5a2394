"""The bundled per-drug model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from transformers import set_seed

from ...data.corpus.seen import fingerprints
from ...drugs import DrugFinder
from ...model import DrugUseTokenizer, MedIntakeForDrugUse, MedIntakeModel, MedIntakeTokenizer
from ...model.marking_drug_use import FIRST_MARK_ID, MARKS
from ...model.text_medintake import FIRST_WORD_ID, UNKNOWN_WORD_ID, WORD_START
from ...runtime import Classifier
from ..drug_use.examples import Example, example_of
from ..drug_use.labelling import with_teacher
from ..drug_use.labels import LabelledPost, unlabelled_posts
from ..drug_use.student import calibrate, teach
from ..labelling import STATE_SIZE
from ..recipe import Recipe
from ..vectors import encoder_vectors
from ..vocabulary import public_words
from ..workspace import write_folder
from .corpora import rows
from .drug_use_labels import (
    GLP1_FORUMS,
    forum_rows,
    labelled_posts,
    labelled_tweets,
    unscored,
    written,
)
from .drug_use_teacher import BASE
from .saving import save_in_half

RECIPE = Recipe(
    epochs=1,
    batch_size=32,
    learning_rate=5e-3,
    weight_decay=0.05,
    warmup=0.03,
    evaluations_per_epoch=6,
)
_FEWEST_POSTS = 4
# The teacher is slow, so it reads the openings of long posts, and the most personal tweets.
_MOST_CHARACTERS, _MOST_TWEETS, _MOST_TAUGHT = 1_500, 32_000, 36_000
_HEAD_SIZE = 64
_ANY_DRUG = "advil"
_ENCODER_SIZES = (
    "word_embedding_size",
    "char_embedding_size",
    "char_filter_widths",
    "char_filter_counts",
    "projection_size",
    "hidden_size",
)


def build_drug_use_model(corpora: Path, teacher: Path, folder: Path, start: Path) -> None:
    """From the labelled posts, and the teacher's view of other posts that name a drug.

    `start` is an intake model: this one grows from it, and learns its labels of tweets.
    """
    labelled, forums, tweets = training_posts(corpora, intake := Classifier.from_pretrained(start))
    tokenizer = _tokenizer(start, labelled + forums + tweets)
    unlabelled = _examples(tokenizer, forums) + _with_intake(intake, _examples(tokenizer, tweets))
    Random(0).shuffle(unlabelled)
    examples = with_teacher(
        unlabelled[:_MOST_TAUGHT], teacher, folder.with_name(f"{folder.name}-labels")
    )
    examples += [x for x in unlabelled[_MOST_TAUGHT:] if x.drugs] + _examples(tokenizer, labelled)
    model = _grown_from(start, tokenizer, examples, dropout=0.15, word_dropout=0.04)
    _train(corpora, model, tokenizer, examples, folder, RECIPE, excerpts=12)


def build_without_glp1_forums(corpora: Path, folder: Path, start: Path) -> None:
    """To measure a model on drugs and sites that it has not seen. The teacher has seen them."""
    forums = [row for row in forum_rows(corpora, "train") if row["forum"] not in GLP1_FORUMS]
    posts = labelled_posts(forums) + _short_posts(corpora)
    tokenizer = _tokenizer(start, posts)
    examples = _examples(tokenizer, posts)
    model = _grown_from(start, tokenizer, examples, dropout=0.2, word_dropout=0.05)
    _train(corpora, model, tokenizer, examples, folder, replace(RECIPE, epochs=4), excerpts=0)


def training_posts(corpora: Path, intake: Classifier) -> tuple[list[LabelledPost], ...]:
    """Those with statuses; and the forum posts and the tweets without."""
    forums, short, finder = forum_rows(corpora, "train"), _short_posts(corpora), DrugFinder()
    known = set(fingerprints(post.text for post in short).tolist())
    others = [row["text"] for name in ("adr/train", "unlabelled") for row in rows(corpora, name)]
    others = unscored(corpora, others)
    distinct = dict(zip(fingerprints(others).tolist(), others, strict=True))
    tweets = unlabelled_posts(finder, [text for key, text in distinct.items() if key not in known])
    impersonal = intake.predict_proba([tweet.text for tweet in tweets])[:, -1].round(3)
    tweets = [tweets[index] for index in impersonal.argsort(kind="stable")[:_MOST_TWEETS]]
    openings = [_opening(row["text"]) for row in forums if "drugs" not in row]
    return (
        labelled_posts(forums) + [post for post in short if post.drugs[0].status],
        unlabelled_posts(finder, openings),
        [post for post in short if not post.drugs[0].status] + tweets,
    )


def _opening(text: str) -> str:
    """To the end of a sentence."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    return text[: text.rfind(". ", 0, _MOST_CHARACTERS) + 1]


def _with_intake(intake: Classifier, tweets: list[Example]) -> list[Example]:
    """A tweet's label is that of its drug, if it has only one."""
    texts = [example.post.text for example in tweets]
    answers = intake.predict_proba(texts)
    for example, probabilities in zip(tweets, answers, strict=True):
        if len(label := example.targets.label) == 1 and not label.any():
            label[0] = probabilities
    return tweets


def _short_posts(corpora: Path) -> list[LabelledPost]:
    return written("posts") + written("negation") + labelled_tweets(corpora)


def _tokenizer(start: Path, posts: Sequence[LabelledPost]) -> DrugUseTokenizer:
    words = public_words([post.text for post in posts], drug_names=(), fewest_posts=_FEWEST_POSTS)
    return DrugUseTokenizer.from_words([*MedIntakeTokenizer.from_pretrained(start).words, *words])


def _examples(tokenizer: DrugUseTokenizer, posts: Sequence[LabelledPost]) -> list[Example]:
    return [example_of(tokenizer.backend_tokenizer, post) for post in posts]


def _grown_from(
    start: Path, tokenizer: DrugUseTokenizer, examples: Sequence[Example], **dropout: float
) -> MedIntakeForDrugUse:
    """The encoder of the intake model `start`, with the forums' words added, under new heads."""
    intake = MedIntakeModel.from_pretrained(start, dtype="float32")
    sizes = {name: getattr(intake.config, name) for name in _ENCODER_SIZES}
    set_seed(RECIPE.seed)
    model = MedIntakeForDrugUse.from_tokenizer(
        tokenizer, from_bundled_model="drug_use", attention_size=_HEAD_SIZE, **sizes, **dropout
    )
    weights = {n: w for n, w in intake.state_dict().items() if len(w) != intake.config.vocab_size}
    model.medintake.load_state_dict(weights, strict=False)

    old_ids = MedIntakeTokenizer.from_pretrained(start).get_vocab()
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    old = torch.tensor([old_ids.get(token, -1) for token in tokens])
    vectors, is_new = intake.get_input_embeddings().weight.data[old], old < 0
    # A new word starts where a linear map from what RoBERTa knows of it would put it.
    features = _word_features(tokenizer, examples)
    known = features[~is_new]
    ridge = known.T @ known + torch.eye(known.shape[1])
    vectors[is_new] = features[is_new] @ torch.linalg.solve(ridge, known.T @ vectors[~is_new])
    # Each mark starts as a drug, set apart from the others by noise.
    drug = vectors[tokenizer.convert_tokens_to_ids(f"{WORD_START}{_ANY_DRUG}")]
    marks = slice(FIRST_MARK_ID, FIRST_MARK_ID + len(MARKS))
    vectors[marks] = drug + vectors.std() * torch.randn_like(vectors[marks])
    model.medintake.get_input_embeddings().weight.data = vectors
    return model


def _word_features(tokenizer: DrugUseTokenizer, examples: Sequence[Example]) -> Tensor:
    """RoBERTa's embedding says little of a word in pieces, so its mean state is added."""
    sums, counts = torch.zeros(len(tokenizer), STATE_SIZE), torch.ones(len(tokenizer), 1)
    for post, _, states in examples:
        if states is not None:
            ids = torch.from_numpy(post.ids[post.ids >= UNKNOWN_WORD_ID]).long()
            sums.index_add_(0, ids, torch.from_numpy(states).float())
            counts.index_add_(0, ids, torch.ones(len(ids), 1))
    embeddings = encoder_vectors(BASE.name, tokenizer.words, size=2 * STATE_SIZE).nan_to_num()
    return torch.cat(
        [torch.nn.functional.pad(embeddings, (0, 0, FIRST_WORD_ID, 0)), sums / counts], 1
    )


def _train(
    corpora: Path,
    model: MedIntakeForDrugUse,
    tokenizer: DrugUseTokenizer,
    examples: list[Example],
    folder: Path,
    recipe: Recipe,
    *,
    excerpts: int,
) -> None:
    validation = _examples(tokenizer, labelled_posts(forum_rows(corpora, "validation")))
    teach(
        model,
        tokenizer,
        examples=examples,
        validation=validation,
        recipe=recipe,
        excerpts=excerpts,
        checkpoints=folder.with_name(f"{folder.name}-checkpoints"),
    )
    calibrate(model, tokenizer, validation)
    seen = fingerprints(example.post.text for example in examples)
    write_folder(folder, partial(save_in_half, model=model, tokenizer=tokenizer, seen=seen))
