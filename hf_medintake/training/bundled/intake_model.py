"""The bundled intake model."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from transformers import set_seed

from ...data import LABELS, read_labelled
from ...model import MedIntakeForSequenceClassification as Model
from ...model import MedIntakeTokenizer
from ...runtime import Classifier
from ...teachers.text import tidy
from ..averaging import move_towards
from ..post_labelling import PostLabeller
from ..recipe import Recipe
from ..splits import fingerprints_of, training_rows
from ..student import DistillationExample, calibration_scale, scale_logits, teach
from ..vectors import encoder_vectors, set_word_vectors
from ..vocabulary import public_words
from ..workspace import write_folder
from .corpora import SOURCES, is_held_out, rows
from .drug_words import DrugWords
from .intake_examples import Examples, ordinary_posts
from .intake_refinement import (
    false_alarms,
    gold_examples,
    negation_examples,
    split_by_doubt,
    written_examples,
)
from .saving import save_in_half
from .transfer import forum_sentences, transfer_posts

VECTORS = "FacebookAI/roberta-base"
SIZES = {
    "word_embedding_size": 96,
    "char_embedding_size": 16,
    "char_filter_widths": (2, 3, 4),
    "char_filter_counts": (16, 32, 48),
    "projection_size": 64,
    "hidden_size": 192,
    "attention_size": 32,
    "dropout": 0.1,
}
FIRST = Recipe(epochs=13, batch_size=128, learning_rate=8e-3, weight_decay=0.05, warmup=0.03)
SECOND = replace(FIRST, epochs=4, learning_rate=4e-3, seed=1)
REFINED = replace(FIRST, epochs=3, learning_rate=2e-3, seed=2)
LAST = replace(REFINED, epochs=1, learning_rate=1.5e-3, seed=3)
_VALIDATION_REPEATS, _DOUBTED_REPEATS = 4, 2
_FORUM_SENTENCES_APART = 3  # All of them would crowd out the tweets.
# Weights between the start's and the new ones beat both on validation (Wortsman et al. 2022).
_START_SHARE = 0.4
# Flatter attention lets a long post's ordinary words outweigh a faint false alarm.
_ATTENTION_SCALE = 0.75
_SCALE_FILE = "calibration.json"


def build_intake_model(corpora: Path, teacher: Path, folder: Path, start: Path | None) -> None:
    """`start`, an earlier intake model, takes the place of the first two stages."""
    stages = _Stages(corpora, teacher, folder)
    if start is None:
        first = stages.run("first", FIRST, stages.untrained, stages.examples)
        start = stages.run(
            "second",
            SECOND,
            lambda: Model.from_pretrained(first, dropout=0.25, word_dropout=0.05),
            lambda: stages.examples().favour_new_drugs(Classifier.from_pretrained(first).words),
        )
    earlier = Classifier.from_pretrained(start)
    examples = cache(partial(stages.refining_examples, earlier))
    refined = stages.run("refined", REFINED, partial(Model.from_pretrained, start), examples)

    def with_validation() -> Examples:
        """Settings and calibration are now fixed, so the validation posts may be learnt too."""
        validation = gold_examples(earlier, stages.corpus.splits["validation"])
        examples().add(_VALIDATION_REPEATS * validation + negation_examples(stages.train))
        return examples()

    last = stages.run("last", LAST, partial(Model.from_pretrained, refined), with_validation)
    model, tokenizer = Model.from_pretrained(last), MedIntakeTokenizer.from_pretrained(last)
    scale_logits(model, json.loads((refined / _SCALE_FILE).read_bytes()))
    move_towards(model, Model.from_pretrained(start), _START_SHARE)
    model.get_parameter("medintake.posts.attention.domain.weight").data.mul_(_ATTENTION_SCALE)
    seen = fingerprints_of(training_rows(stages.corpus))
    write_folder(folder, lambda unfinished: save_in_half(unfinished, model, tokenizer, seen))


class _Stages:
    def __init__(self, corpora: Path, teacher: Path, output: Path) -> None:
        self.corpora, self.output, self.drugs = corpora, output, DrugWords(corpora)
        self.corpus = read_labelled(corpora / "intake")
        self.train = self.corpus.splits["train"]
        self.texts = self.train["text"].to_pylist()
        self.labeller = PostLabeller(
            teacher, self.stage("labels"), labels=LABELS, sample=self.texts
        )

    def stage(self, name: str) -> Path:
        return self.output.with_name(f"{self.output.name}-{name}")

    def run(
        self,
        name: str,
        recipe: Recipe,
        load: Callable[[], Model],
        examples: Callable[[], Sequence[DistillationExample]],
    ) -> Path:
        if not (folder := self.stage(name)).exists():
            set_seed(recipe.seed)
            model = load()
            trainer = teach(
                model,
                model._tokenizer or MedIntakeTokenizer.from_pretrained(model.name_or_path),
                examples=examples(),
                validation=self.corpus.splits["validation"],
                recipe=recipe,
                checkpoints=self.stage(f"{name}-checkpoints"),
            )
            scale = calibration_scale(trainer)

            def save(unfinished: Path) -> None:
                model.save_pretrained(unfinished)
                (unfinished / _SCALE_FILE).write_text(json.dumps(scale))

            write_folder(folder, save)
        return folder

    @cached_property
    def transfer(self) -> list[str]:
        gold = list(map(tidy, self.texts))
        return transfer_posts(self.corpora, self.drugs, gold, self.train["label"].to_pylist())

    def examples(self) -> Examples:
        gold = self.labeller.examples(self.texts, self.train["label"].to_pylist())
        return self._with_ordinary(gold, self.labeller.examples(self.transfer))

    def refining_examples(self, model: Classifier) -> Examples:
        """The teacher is slow, so it is asked only about what `model` doubts."""
        sentences = forum_sentences(self.corpora)
        named = [tidy(text) for text in sentences if self.drugs.named_in(text)]
        doubted, settled = split_by_doubt(model, self.transfer + named[::_FORUM_SENTENCES_APART])
        taught = _DOUBTED_REPEATS * self.labeller.examples(doubted) + settled + written_examples()
        examples = self._with_ordinary(gold_examples(model, self.train), taught)
        examples.add_negatives(false_alarms(model, self.corpora, sentences, self.drugs))
        return examples.favour_new_drugs(model.words)

    def _with_ordinary(
        self, gold: list[DistillationExample], taught: list[DistillationExample]
    ) -> Examples:
        return Examples(gold, taught, ordinary_posts(self.corpora, self.drugs), self.drugs)

    def untrained(self) -> Model:
        others = [row["text"] for name in SOURCES for row in rows(self.corpora, name)]
        held_out = {
            r["text"] for r in rows(self.corpora, "everyday") if is_held_out(tidy(r["text"]))
        }
        words = public_words(
            self.texts + [text for text in others if text not in held_out],
            fewest_posts=3,
            authors=self.train["user"].to_pylist(),
            drug_names=self.drugs.names,
        )
        tokenizer = MedIntakeTokenizer.from_words(words)
        model = Model.from_tokenizer(tokenizer, from_bundled_model="intake", **SIZES)
        size = model.config.word_embedding_size
        set_word_vectors(model.medintake, encoder_vectors(VECTORS, tokenizer.words, size=size))
        return model
