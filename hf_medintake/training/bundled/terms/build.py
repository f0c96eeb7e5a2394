"""From `terms.txt` and the ontologies to the files that `hf_medintake.reactions` reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ....data import atomic_file
from ....errors import MedIntakeError
from ....reactions.bundled import ONLY_ALONE, TABLE, BundledMatcher, read_bundled
from ....reactions.spelling import OTHER_WORDS, Speller
from ....reactions.words import words_of
from .ontology import Concept, read_ontology

SOURCE = Path(__file__).with_name("terms.txt")
COLUMNS = ("term", "body_system", "identifier", "phrases", "names_in_ontology")

_LINE = re.compile(r"(?P<name>[^:(]+?)(?: \((?P<formal_name>.+?)\))?:(?P<phrases>.*)")
_NO_CONCEPT = "-"
_COMMON_WORDS = 40_000


class Entry(NamedTuple):
    name: str
    body_system: str
    formal_name: str | None
    phrases: list[str]


def build(ontologies: Sequence[Path]) -> None:
    concepts = [concept for path in ontologies for concept in read_ontology(path)]
    _write(TABLE, map("\t".join, [COLUMNS, *term_rows(list(read_entries()), concepts)]))
    _write(OTHER_WORDS, _other_words(Speller(BundledMatcher(read_bundled()).words), concepts))


def _write(path: Path, lines: Iterable[str]) -> None:
    with atomic_file(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def read_entries(path: Path = SOURCE) -> Iterator[Entry]:
    body_system = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            body_system = line.strip("[]")
        elif line and not line.startswith("#"):
            if not (parts := _LINE.fullmatch(line)):
                raise MedIntakeError(f"{path}: {line!r} is not 'term: phrases'.")
            phrases = [p for pattern in parts["phrases"].split(",") for p in _expand(pattern)]
            yield Entry(parts["name"], body_system, parts["formal_name"], phrases)


def _expand(pattern: str) -> Iterator[str]:
    choices = [word.split("/") for word in pattern.split()]
    return (" ".join(words) for words in product(*choices) if words)


def term_rows(entries: Sequence[Entry], concepts: Sequence[Concept]) -> Iterator[tuple[str, ...]]:
    """The `COLUMNS` of each term. Of concepts with the same name, the first is taken."""
    named: dict[str, Concept] = {}
    for concept in concepts:
        for name in (concept.name, *concept.synonyms):
            named.setdefault(name.lower(), concept)

    owners: dict[str, str] = {}
    for entry in entries:
        for phrase in (entry.name, *entry.phrases):
            if owners.setdefault(phrase.removeprefix(ONLY_ALONE).lower(), entry.name) != entry.name:
                raise MedIntakeError(f"{phrase!r} is under two terms.")

    for entry in entries:
        found = named.get(entry.formal_name or entry.name)
        if not found and entry.formal_name not in (None, _NO_CONCEPT):
            raise MedIntakeError(f"No ontology has {entry.formal_name!r}.")
        synonyms = [
            name
            for name in ([found.name, *found.synonyms] if found else [])
            if "," not in name and name.lower() not in owners
        ]
        owners.update(dict.fromkeys(map(str.lower, synonyms), entry.name))
        phrases = (", ".join(dict.fromkeys(names)) for names in (entry.phrases, synonyms))
        yield entry.name, entry.body_system, found.identifier if found else "", *phrases


def _other_words(speller: Speller, concepts: Sequence[Concept]) -> list[str]:
    """The common and the medical words that `speller` would take for misspellings."""
    from wordfreq import top_n_list

    texts = [*top_n_list("en", _COMMON_WORDS), *(concept.name for concept in concepts)]
    words = {word for text in texts for word in words_of(text)}
    return sorted(word for word in words if speller.nearest(word) != word)
