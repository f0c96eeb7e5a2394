"""The bundled per-drug model."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from transformers import set_seed

from ...data.corpus.seen import fingerprints
from ...model import MedIntakeForDrugUse
from ...runtime import Classifier
from ..averaging import move_towards
from ..drug_use.examples import Example, example_of
from ..drug_use.labelling import with_teacher
from ..drug_use.labels import LabelledPost
from ..drug_use.student import calibrate, teach
from ..recipe import Recipe
from ..workspace import write_folder
from .drug_use_examples import terse_posts, training_examples, training_posts
from .drug_use_labels import GLP1_FORUMS, forum_rows, labelled_posts
from .drug_use_start import grown_from, learning_from_similar_words, tokenizer_for
from .saving import save_in_half

# The examples are repeated, so one epoch is many passes.
_recipe = partial(
    Recipe, epochs=1, batch_size=40, weight_decay=0.1, warmup=0.02, evaluations_per_epoch=10
)
_DROPOUT = {"dropout": 0.2, "word_dropout": 0.05}
_MORE_DROPOUT = {"dropout": 0.25, "word_dropout": 0.08}
_FIRST_STAGE_SHARE = 0.35  # The terse posts would otherwise cost accuracy on real ones.
_REST_APART = 8  # The last stage reads one in so many of the rest, so as not to forget them.


class _Stage(NamedTuple):
    examples: list[Example]
    learning_rate: float
    dropout: dict[str, float]


def build_drug_use_model(corpora: Path, teacher: Path | None, folder: Path, start: Path) -> None:
    """`start` is an intake model: this one grows from it, and learns its labels of tweets.

    With no teacher, the GLP-1 forums are left out, so that the model can be measured on drugs and
    sites that it has not seen. The teacher has seen them.
    """
    posts = training_posts(corpora, without_forums=() if teacher else GLP1_FORUMS)
    if teacher is None:
        posts = posts._replace(unlabelled=[], unlabelled_tweets=[])
    texts = [post.text for post in chain(*posts)]
    tokenizer, seen = tokenizer_for(start, texts), fingerprints(texts)

    def plain(group: Sequence[LabelledPost]) -> list[Example]:
        return [example_of(tokenizer.backend_tokenizer, post) for post in group]

    def taught(group: Sequence[LabelledPost]) -> list[Example]:
        cache = folder.with_name(f"{folder.name}-labels")
        return with_teacher(plain(group), teacher, cache, sample) if teacher else plain(group)

    sample, intake = plain(posts.labelled[::100]), Classifier.from_pretrained(start)
    examples = training_examples(corpora, posts, intake, plain=plain, taught=taught)
    validation = plain(labelled_posts(forum_rows(corpora, "validation")))
    if teacher is None:  # Labels alone are soon learnt by heart.
        stages = [_Stage(examples.read(4), 6e-3, _DROPOUT)]
    else:
        terse = plain(terse_posts(posts.labelled + posts.labelled_tweets))
        stages = [
            _Stage(examples.read(10), 6e-3, _DROPOUT),
            _Stage(examples.read(7), 3e-3, _MORE_DROPOUT),
            _Stage(examples.labelled + examples.rest[::_REST_APART] + terse, 1e-3, _MORE_DROPOUT),
        ]

    done = [folder.with_name(f"{folder.name}-{number}") for number in range(len(stages) - 1)]
    for number, (stage, output) in enumerate(zip(stages, [*done, folder], strict=True)):
        if output.exists():
            continue
        set_seed(number)
        if number:
            model = MedIntakeForDrugUse.from_pretrained(done[number - 1], **stage.dropout)
        else:
            origin = "drug_use" if teacher else None
            model = grown_from(start, tokenizer, from_bundled_model=origin, **stage.dropout)
        with learning_from_similar_words(model, tokenizer):
            teach(
                model,
                tokenizer,
                examples=stage.examples,
                validation=validation,
                recipe=_recipe(learning_rate=stage.learning_rate, seed=number),
                checkpoints=output.with_name(f"{output.name}-checkpoints"),
            )
        calibrate(model, tokenizer, validation)
        if done and output == folder:
            move_towards(model, MedIntakeForDrugUse.from_pretrained(done[0]), _FIRST_STAGE_SHARE)
            calibrate(model, tokenizer, validation)
        write_folder(output, partial(save_in_half, model=model, tokenizer=tokenizer, seen=seen))
