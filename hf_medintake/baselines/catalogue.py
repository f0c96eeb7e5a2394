"""The systems by name. Each is imported only to be run, so listing them needs no extra."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import MedIntakeError
from .settings import RECIPE_SETTINGS

if TYPE_CHECKING:
    from .trial import System


@dataclass(frozen=True)
class Entry:
    """`definition` is `module.function` here, and `uses` names the `Settings` that it reads."""

    name: str
    definition: str
    uses: tuple[str, ...]
    summary: str

    def load(self) -> "System":
        try:
            system = getattr(import_module(self.module), self.definition.partition(".")[2])
        except ModuleNotFoundError as error:
            install = 'pip install ".[baselines]"'
            raise MedIntakeError(f"{self.name} needs {error.name}: {install}") from error
        return partial(system, name=self.name) if self.is_encoder else system

    @property
    def module(self) -> str:
        return f"{__package__}.{self.definition.partition('.')[0]}"

    @property
    def is_encoder(self) -> bool:
        return self.name not in SYSTEMS


# What each system reads of the settings: a change to any other leaves its finished runs valid.
_NETWORK = ("vectors", *RECIPE_SETTINGS)
_INFYNLP = (*_NETWORK, "infynlp_tried", "infynlp_kept")
_UKNLP = (*_NETWORK, "uknlp_members")
_UZH_FEATURES = ("vectors", "spacy_model", "drug_list")
_UZH_NETWORK = (*_NETWORK, "spacy_model")
_RCNN = (*_UZH_NETWORK, "drug_list", "rcnn_size")
_RCNN_CHAR = (*RECIPE_SETTINGS, "spacy_model", "rcnn_char_size", "rcnn_char_ngram")
_TIERED = (*_UZH_NETWORK, "tiered_ensembles")

SYSTEMS = {
    entry.name: entry
    for entry in (
        Entry("full", "xiong.full", _NETWORK, "Char-CNN, BiLSTM and domain attention"),
        Entry("no-char", "xiong.no_char", _NETWORK, "full without the char-CNN"),
        Entry("no-attention", "xiong.no_attention", _NETWORK, "full without attention"),
        Entry("bilstm", "xiong.bilstm", _NETWORK, "full without either"),
        Entry("nb", "ngrams.nb", (), "Naive Bayes on word n-grams"),
        Entry("svm", "ngrams.svm", (), "Linear SVM on word n-grams"),
        Entry("charcnn", "charcnn.charcnn", RECIPE_SETTINGS, "Shallow CNN over characters"),
        Entry("attrnn", "attrnn.attrnn", _NETWORK, "BiLSTM: first, last and attended states"),
        Entry("infynlp", "infynlp.infynlp", _INFYNLP, "Shallow CNNs, searched and averaged"),
        Entry("uknlp", "uknlp.uknlp", _UKNLP, "CNNs with attention, averaged"),
        Entry("nrc", "nrc.nrc", ("vectors", "clusters", "drug_list"), "SVM on many features"),
        Entry("uzh-logreg", "uzh_features.logreg", _UZH_FEATURES, "Lemmas, vectors and term lists"),
        Entry("uzh-svm", "uzh_features.svm", _UZH_FEATURES, "The same, with a linear SVM"),
        Entry("uzh-mlp", "uzh_features.mlp", _UZH_FEATURES, "The same, with a perceptron"),
        Entry("uzh-shallow", "uzh_shallow.shallow", _UZH_NETWORK, "Tuned word vectors, averaged"),
        Entry("rcnn", "rcnn.words", _RCNN, "BiGRU and max pooling over lemmas"),
        Entry("rcnn-char", "rcnn.characters", _RCNN_CHAR, "The same over character n-grams"),
        Entry("tiered-cnn", "tiered_cnn.tiered_cnn", _TIERED, "CNNs that vote in two tiers"),
    )
}


def choose(names: Sequence[str] | None) -> list[Entry]:
    """All of the papers' systems by default. A name with a slash, or a folder, is an encoder."""
    return [_entry(name) for name in dict.fromkeys(names or SYSTEMS)]


def _entry(name: str) -> Entry:
    if name in SYSTEMS:
        return SYSTEMS[name]
    if "/" in name or (name and Path(name).is_dir()):
        return Entry(name, "encoder.encoder", RECIPE_SETTINGS, "A fine-tuned encoder")
    near = get_close_matches(name.lower(), SYSTEMS, n=1)
    hint = (
        f"did you mean {near[0]}?" if near else "name a listed system, or an encoder as OWNER/NAME"
    )
    raise MedIntakeError(f"there is no system {name!r}; {hint}")
