"""What systems read besides the posts, and what stands in when the user has not got it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from huggingface_hub import try_to_load_from_cache

from .. import drugs
from ..data.digests import digest, identity
from ..data.formats.files import lines_of
from ..errors import MedIntakeError
from ..model import MedIntakeConfig
from ..training.dependencies import content_identity
from ..training.vectors import encoder_config, is_vector_file, read_vector_file
from .settings import Settings

if TYPE_CHECKING:
    from spacy import Language

_ENCODER = "FacebookAI/roberta-base"
_SPACY_MODEL = "en_core_web_sm"


@dataclass(frozen=True)
class Resources:
    """Each is loaded once, when it is first asked for."""

    settings: Settings

    @cached_property
    def vector_source(self) -> str | None:
        """A file or an encoder, or `None` for random vectors."""
        if (source := self.settings.vectors) is not None:
            if is_vector_file(source):
                read_vector_file(Path(source), limit=100)
            else:
                check_encoder(source)
            return source
        try:
            check_encoder(_ENCODER)
        except MedIntakeError:
            return None
        return _ENCODER

    @cached_property
    def clusters(self) -> dict[str, str] | None:
        return None if self.settings.clusters is None else _read_clusters(self.settings.clusters)

    @cached_property
    def drug_names(self) -> frozenset[str]:
        path = self.settings.drug_list
        return drugs.listed_names() if path is None else frozenset(drugs.read_names(path))

    @cached_property
    def spacy(self) -> "Language":
        from .lemmas import load_spacy

        return load_spacy(self.settings.spacy_model, default=_SPACY_MODEL)

    def identify(self, setting: str) -> object:
        """What a setting comes to, for a `digest`. A resource that cannot be loaded fails here."""
        match setting:
            case "vectors":
                return self.vector_source and source_identity(self.vector_source)
            case "clusters":
                return digest(self.clusters)
            case "drug_list":
                return digest(sorted(self.drug_names))
            case "spacy_model":
                meta = self.spacy.meta
                folder = self.spacy.path
                return meta["name"], meta["version"], folder and content_identity(folder)
        return getattr(self.settings, setting)

    def stand_ins(self, used: Iterable[str]) -> list[str]:
        """A sentence for each resource in `used` that the user has not given."""
        missing = {name for name in used if getattr(self.settings, name) is None}
        sentences = []
        if "vectors" in missing:
            sentences.append(
                f"The input embeddings of {_ENCODER} stand in for word vectors (`vectors=`)."
                if self.vector_source
                else f"Word vectors are random, as {_ENCODER} cannot be loaded (`vectors=`)."
            )
        if "clusters" in missing:
            sentences.append("K-means on the word vectors stands in for clusters (`clusters=`).")
        if "spacy_model" in missing and not self.spacy.has_pipe("tagger"):
            sentences.append("spaCy's table of lemmas stands in for a model (`spacy_model=`).")
        if "drug_list" in missing:
            sentences.append("The package's drug catalogue stands in for RxNorm (`drug_list=`).")
        return sentences


def source_identity(name_or_path: str) -> object:
    """A file or folder as it is now, or the revision of a Hub encoder whose config was loaded."""
    if Path(name_or_path).exists():
        return identity(name_or_path)
    return name_or_path, try_to_load_from_cache(name_or_path, "config.json")


def check_encoder(name: str) -> None:
    if isinstance(encoder_config(name), MedIntakeConfig):
        raise MedIntakeError(
            f"{name} is one of this package's models, which may have seen these posts; "
            "score it with medintake evaluate"
        )


def _read_clusters(path: str) -> dict[str, str]:
    """The layout of Brown clusters: a cluster, a word, and perhaps a count."""
    rows = [line.split("\t") for line in lines_of(path) if line.strip()]
    if not rows or min(map(len, rows)) < 2:
        raise MedIntakeError(f"{path}: each line needs a cluster, a tab and a word")
    return {word.strip().lower(): cluster.strip() for cluster, word, *_ in rows}
