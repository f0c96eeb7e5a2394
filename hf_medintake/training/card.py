"""A model card, filled from a run's own results. It holds no post and no local path."""

from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..data import LABELS
from ..model.decoding_drug_use import STATUSES

_SCORES = ("precision", "recall", "f1")
_TEMPLATE = Path(__file__).with_name("card_template.md")


def write_card(folder: Path, results: dict[str, Any]) -> None:
    """`results` needs `labels`; the card says as much as the other keys allow."""
    validation = results.get("validation", {})
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["medintake", "pharmacovigilance"],
        model_name="medintake",
        eval_results=[
            EvalResult("text-classification", "custom", "Validation posts", name, validation[name])
            for name in _SCORES
            if name in validation
        ]
        or None,
    )
    is_intake = sorted(results["labels"]) == sorted(LABELS)
    is_drug_use = tuple(results["labels"]) == STATUSES
    card = ModelCard.from_template(
        metadata,
        str(_TEMPLATE),
        is_drug_use=is_drug_use,
        scores=_SCORES,
        is_intake=is_intake,
        names=_names,
        **results,
    )
    card.save(folder / "README.md")


def _names(labels: list[str]) -> str:
    """As code spans, in which Markdown and HTML stay text."""
    return ", ".join(f"`{' '.join(label.replace('`', ' ').split())}`" for label in labels)
