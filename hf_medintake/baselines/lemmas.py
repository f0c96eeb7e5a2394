"""The preprocessing of the UZH system description, section 2."""

import html
import re
from collections.abc import Iterable

import spacy
from spacy import Language

from ..errors import MedIntakeError
from ..model.text_medintake import USER

NUMBER = "0"
_REWRITES = [
    (r"(?=https?://|pic\.twitter\.com/)", " "),
    (r"@\w+", f" {USER} "),
    (r"(?i)(?<![\w/])w/o\b", "without"),
    (r"(?i)(?<![\w/])w/", "with "),
    (r"#(?=\w)", " "),
    (r"(?<=[a-z])(?=[A-Z])", " "),
    (r"\d+(?:[.,:]\d+)*", f" {NUMBER} "),
    (r"[-/.\]]+", r" \g<0> "),  # This also takes a link apart.
]


def load_spacy(name: str | None, *, default: str) -> Language:
    """The named model, or else `default` if it is installed, or else a table of lemmas."""
    if name is None and not spacy.util.is_package(default):
        language = spacy.blank("en")
        language.add_pipe("lemmatizer", config={"mode": "lookup"})
        language.initialize()
        return language
    try:
        language = spacy.load(name or default, exclude=["parser", "senter", "ner"])
    except OSError as error:
        raise MedIntakeError(f"the spaCy model {name} cannot be loaded: {error}") from error
    if not language.has_pipe("lemmatizer"):
        raise MedIntakeError(f"the spaCy model {name} has no lemmatizer")
    return language


def preprocess(text: str) -> str:
    text = html.unescape(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def tokenise(texts: Iterable[str], language: Language) -> list[list[str]]:
    return [[token.lower_ for token in language.make_doc(preprocess(text))] for text in texts]


def lemmatise(texts: Iterable[str], language: Language) -> list[list[str]]:
    documents = language.pipe(map(preprocess, texts))
    return [[token.lemma_.lower() for token in document] for document in documents]
