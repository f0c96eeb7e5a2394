"""Fine-tuning a per-drug model: on a user's labelled rows, or on the teacher's view of posts."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from transformers import set_seed

from ...data.corpus.drug_labels import DrugLabel
from ...data.corpus.seen import fingerprints, save_seen
from ...data.digests import identity
from ...drugs import DrugFinder
from ...errors import MedIntakeError
from ...model import DrugUseTokenizer, MedIntakeForDrugUse
from ...model.decoding_drug_use import STATUSES
from ...runtime.checkpoint import Checkpoint
from ...runtime.drug_use import DrugUseReader
from ..card import write_card
from ..recipe import Recipe
from ..start import FromCheckpoint
from ..workspace import Workspace, write_folder
from .examples import Example, example_of
from .labelling import with_teacher
from .labels import LabelledPost, located, unlabelled_posts
from .scoring import answers, drug_use_scores
from .student import teach

# Its `batch_size` is in posts of usual length.
FINE_TUNE = Recipe(epochs=4, batch_size=16, learning_rate=4e-4)
ADAPT = Recipe(epochs=6, batch_size=24, learning_rate=1.5e-3)
MEASURES = ("status", "label", "has_reaction", "reactions", "reasons")
_HELD_OUT_SHARE, _MOST_HELD_OUT, _FEWEST_POSTS = 0.2, 1_000, 10


@dataclass(frozen=True)
class Tuning:
    start: FromCheckpoint
    recipe: Recipe
    workspace: Workspace

    def on_labels(self, labels: Sequence[DrugLabel]) -> dict[str, Any]:
        train, validation = self._split(located(DrugFinder(), labels))
        return self._tune(self._examples(train), validation, labelled_by_teacher=False)

    def on_teacher(self, texts: Sequence[str], teacher: Path) -> dict[str, Any]:
        """The scores are then of agreement with the teacher."""
        train, validation = self._split(unlabelled_posts(DrugFinder(), list(dict.fromkeys(texts))))
        cache = self.workspace.stage("labels", identity(str(teacher)))
        taught = with_teacher(self._examples(train + validation), teacher, cache)
        validation = list(map(_with_teachers_answers, validation, taught[len(train) :]))
        return self._tune(taught[: len(train)], validation, labelled_by_teacher=True)

    def _split(self, posts: list[LabelledPost]) -> tuple[list[LabelledPost], list[LabelledPost]]:
        """All the rows of a post go one way, and none that the model has trained on is scored."""
        keys = fingerprints(post.text for post in posts)
        new = np.random.default_rng(self.recipe.seed).permutation(
            np.setdiff1d(keys, self.start.seen)
        )
        if len(new) < _FEWEST_POSTS:
            raise MedIntakeError(
                f"tuning needs at least {_FEWEST_POSTS} posts about drugs that the model has not "
                f"trained on, and there are {len(new)}"
            )
        is_held_out = np.isin(keys, new[: min(int(len(new) * _HELD_OUT_SHARE), _MOST_HELD_OUT)])
        return (
            [posts[index] for index in np.flatnonzero(~is_held_out)],
            [posts[index] for index in np.flatnonzero(is_held_out)],
        )

    def _examples(self, posts: Sequence[LabelledPost]) -> list[Example]:
        tokenizer = self.start.checkpoint.tokenizer
        return [example_of(tokenizer, post) for post in posts]

    def _tune(
        self, examples: list[Example], validation: list[LabelledPost], **results: Any
    ) -> dict[str, Any]:
        """If tuning does harm, the starting model is what is saved."""
        contents = [(x.post.text, [part.tobytes() for part in x.targets]) for x in examples]
        stage = self.workspace.stage("training", contents, self.start.identity, self.recipe)
        tokenizer = DrugUseTokenizer.from_pretrained(self.start.folder)
        load = partial(MedIntakeForDrugUse.from_pretrained, dtype="float32")
        if not (tuned := stage / "tuned").exists():
            set_seed(self.recipe.seed)
            model = load(self.start.folder)
            teach(
                model,
                tokenizer,
                examples=examples,
                validation=self._examples(validation),
                recipe=self.recipe,
                checkpoints=stage,
            )
            write_folder(tuned, model.save_pretrained)
        before, after = (_scores(folder, validation) for folder in (self.start.folder, tuned))
        keeps_start = _overall(after) < _overall(before)
        results |= {
            "labels": list(STATUSES),
            "started_from": self.start.description,
            "start_is_on_record": self.start.is_on_record,
            "training_posts": len({example.post.text for example in examples}),
            "validation_posts": len({post.text for post in validation}),
            "drug_use": {"start": before, "tuned": after},
            "kept": "start" if keeps_start else "trained",
            "recipe": asdict(self.recipe),
        }

        def save(folder: Path) -> None:
            load(self.start.folder if keeps_start else tuned).save_pretrained(folder)
            trained_on = fingerprints(example.post.text for example in examples if not keeps_start)
            save_seen(folder, np.union1d(self.start.seen, trained_on))
            (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n")
            write_card(folder, results)

        self.workspace.finish(save, discard=[stage])
        return results


def _with_teachers_answers(post: LabelledPost, example: Example) -> LabelledPost:
    answered = zip(post.drugs, example.targets.status, example.targets.reaction, strict=True)
    return post._replace(
        drugs=[
            drug._replace(status=STATUSES[status.argmax()], reacted=bool(reaction.argmax()))
            for drug, status, reaction in answered
        ]
    )


def _scores(folder: Path, posts: Sequence[LabelledPost]) -> dict[str, dict[str, Any]]:
    scores = drug_use_scores(answers(DrugUseReader(Checkpoint.read(folder)), posts))
    return {name: scores[name] for name in MEASURES if name in scores}


def _overall(scores: dict[str, dict[str, Any]]) -> float:
    return statistics.fmean([measure["f1"] for measure in scores.values()] or [0])
