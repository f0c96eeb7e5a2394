"""The teacher: a Hub encoder, fine-tuned on the labelled posts."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from torch import nn
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    set_seed,
)

from ..teachers.loading import ADAPTER_CONFIG, teacher_config
from ..teachers.text import tidy, tokenize_tidied
from .recipe import Recipe, as_dataset, fit
from .splits import Split
from .vectors import encoder_config
from .workspace import write_folder

TEACHER = Recipe(
    epochs=3, batch_size=32, learning_rate=2e-5, weight_decay=0.01, patience=3, half_precision=True
)
_DEEP = 12


def is_tuned(name_or_path: str, labels: Sequence[str]) -> bool:
    """Whether this is already a classifier of these labels, in any order."""
    if (Path(name_or_path) / ADAPTER_CONFIG).exists():
        return sorted(teacher_config(Path(name_or_path))["labels"]) == sorted(labels)
    config = encoder_config(name_or_path)
    is_classifier = any("ForSequenceClassification" in name for name in config.architectures or ())
    return is_classifier and sorted(config.id2label.values()) == sorted(labels)


def load_encoder(
    encoder: str, labels: Sequence[str]
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`encoder` under a classifier of these labels, ready to be fine-tuned."""
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    config = AutoConfig.from_pretrained(
        encoder,
        id2label=dict(enumerate(labels)),
        label2id={name: index for index, name in enumerate(labels)},
        problem_type="single_label_classification",
    )
    # Dropout inside attention rules out the fused kernel.
    config.attention_probs_dropout_prob = 0.0
    model = AutoModelForSequenceClassification.from_pretrained(
        encoder, config=config, ignore_mismatched_sizes=True, dtype="float32"
    )
    _freeze_lower_layers(model)
    return model, tokenizer


def encoder_ids(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str]) -> list[list[int]]:
    return tokenize_tidied(tokenizer, list(map(tidy, texts)))["input_ids"]


def tune_teacher(
    encoder: str,
    folder: Path,
    split: Split,
    *,
    labels: Sequence[str],
    positives: Sequence[str] | None = None,
    recipe: Recipe = TEACHER,
) -> None:
    """Fine-tune `encoder` into `folder`, unless that has been done."""
    if folder.exists():
        return
    set_seed(recipe.seed)
    model, tokenizer = load_encoder(encoder, labels)
    encode = partial(encoder_ids, tokenizer)
    checkpoints = folder.with_name(f"{folder.name}-checkpoints")
    fit(
        model,
        tokenizer,
        train=as_dataset(split.train, encode),
        validation=as_dataset(split.validation, encode),
        recipe=recipe,
        checkpoints=checkpoints,
        positives=positives,
    )

    def save(unfinished: Path) -> None:
        model.save_pretrained(unfinished)
        tokenizer.save_pretrained(unfinished)

    write_folder(folder, save)
    shutil.rmtree(checkpoints, ignore_errors=True)


def _freeze_lower_layers(model: PreTrainedModel) -> None:
    """Freeze the embeddings, and a deep encoder's first third: they cost time and gain little."""
    getattr(model.base_model, "embeddings", model.get_input_embeddings()).requires_grad_(False)
    depth = getattr(model.config, "num_hidden_layers", 0)
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth > _DEEP:
            module[: depth // 3].requires_grad_(False)
