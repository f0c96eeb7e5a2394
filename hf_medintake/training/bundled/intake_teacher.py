"""The intake teacher: an adapter on RoBERTa-large."""

from functools import partial
from pathlib import Path
from random import Random

import pyarrow as pa
from transformers import AutoModelForSequenceClassification, AutoTokenizer, set_seed

from ...data import LABELS, read_labelled
from ...teachers.text import tidy
from ..adapters import Base, save_adapter, with_adapter
from ..recipe import Recipe, as_dataset, fit
from ..teacher import encoder_ids
from ..workspace import write_folder
from .corpora import is_held_out
from .drug_words import MEDICATION, DrugWords
from .intake_examples import Examples, ordinary_posts

BASE = Base(
    "FacebookAI/roberta-large",
    "722cf37b1afa9454edce342e7895e588b6ff1d59",
    megabytes=1_422,
    adapted_layers=16,
)
RECIPE = Recipe(
    epochs=2.25, batch_size=24, learning_rate=3e-4, evaluations_per_epoch=2, half_precision=True
)
_ORDINARY_POSTS, _LOOK_ALIKES = 300, 350
_NON_INTAKE = LABELS.index("non_intake")


def train_intake_teacher(corpora: Path, folder: Path) -> None:
    """On the training split and four fifths of the validation split. The rest shows progress."""
    splits = read_labelled(corpora / "intake").splits
    train, validation = (splits[name].select(["text", "label"]) for name in ("train", "validation"))
    is_kept = [is_held_out(text) for text in validation["text"].to_pylist()]
    rows = [train, validation.filter([not kept for kept in is_kept]), _drug_free(corpora, train)]

    set_seed(RECIPE.seed)
    tokenizer = AutoTokenizer.from_pretrained(BASE.name, revision=BASE.revision)
    model = BASE.load(AutoModelForSequenceClassification, id2label=dict(enumerate(LABELS)))
    model = with_adapter(model, BASE, head="classifier", task="SEQ_CLS")
    encode = partial(encoder_ids, tokenizer)
    fit(
        model,
        tokenizer,
        train=as_dataset(pa.concat_tables(rows), encode),
        validation=as_dataset(validation.filter(is_kept), encode),
        recipe=RECIPE,
        checkpoints=folder.with_name(f"{folder.name}-checkpoints"),
    )
    write_folder(folder, partial(save_adapter, model, BASE, LABELS))


def _drug_free(corpora: Path, train: pa.Table) -> pa.Table:
    """Every gold post names a drug, so from those alone "just took a nap" would be intake."""
    random, drugs = Random(0), DrugWords(corpora)
    ordinary = ordinary_posts(corpora, drugs)
    examples = Examples([], [], ordinary, drugs)
    intakes = [
        tidy(row["text"])
        for row in train.to_pylist()
        if row["label"] != _NON_INTAKE
        and drugs.named_in(row["text"])
        and not MEDICATION.search(row["text"])
    ]
    texts = random.sample(ordinary[0], _ORDINARY_POSTS) + [
        drugs.replace(text, lambda _: random.choice(examples.objects))
        for text in random.sample(intakes, _LOOK_ALIKES)
    ]
    return pa.table({"text": texts, "label": [_NON_INTAKE] * len(texts)}, schema=train.schema)
