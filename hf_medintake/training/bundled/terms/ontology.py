"""The names in an ontology's OBO file."""

import re
from pathlib import Path
from typing import NamedTuple

_FIELD = re.compile(r"^(id|name): (.*)$", re.MULTILINE)
_EXACT_SYNONYM = re.compile(r'^synonym: "(.*?)" EXACT (?!obsolete)', re.MULTILINE)


class Concept(NamedTuple):
    identifier: str
    name: str
    synonyms: list[str]


def read_ontology(path: Path) -> list[Concept]:
    """Its current concepts, each with its exact synonyms."""
    concepts = []
    for stanza in path.read_text("utf-8").split("\n\n"):
        if stanza.startswith("[Term]") and "\nis_obsolete: true" not in stanza:
            fields = dict(_FIELD.findall(stanza))
            concepts.append(Concept(fields["id"], fields["name"], _EXACT_SYNONYM.findall(stanza)))
    return concepts
