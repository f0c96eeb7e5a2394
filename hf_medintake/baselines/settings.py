"""What a user can choose. Each field is an option of `medintake compare`."""

from dataclasses import dataclass, field
from typing import Any

RECIPE_SETTINGS = ("epochs", "patience", "learning_rate")


def _option(meaning: str, default: int | None = None) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, kw_only=True)
class Settings:
    vectors: str | None = _option("a word2vec, GloVe or fastText file, or a Hub encoder")
    clusters: str | None = _option("a file with a cluster, a tab and a word on each line")
    spacy_model: str | None = _option("the spaCy model that gives lemmas, by name or folder")
    drug_list: str | None = _option("a list of drug names, or an RxNorm file")

    epochs: float | None = _option("at most this many, for every network")
    patience: int | None = _option("evaluations to wait for a better F1, for every network")
    learning_rate: float | None = _option("for every network")

    infynlp_tried: int = _option("configurations that infynlp tries, on five folds each", 3)
    infynlp_kept: int = _option("how many of the best infynlp averages", 2)
    uknlp_members: int = _option("networks that uknlp averages", 3)
    tiered_ensembles: int = _option("ensembles of five that vote in tiered-cnn", 1)
    rcnn_size: int = _option("width of each direction of rcnn", 256)
    rcnn_char_size: int = _option("width of each direction of rcnn-char", 64)
    rcnn_char_ngram: int = _option("characters in a step of rcnn-char", 3)
