"""Reading the two model-written lists, whose first lines give their layouts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....drugs.names import Entry, Kind, combination
from ....drugs.words import spelling

_STANDS_FOR = {
    "*": ("med", "medicine", "medication", "pill", "tablet", "drug"),
    "+": ("vaccine", "vaccination", "vax", "shot", "jab", "booster", "booster shot"),
}
_KINDS = (Kind.SURE, Kind.AMBIGUOUS, Kind.UNLIKELY)  # By the count of question marks


class DrugClass(NamedTuple):
    name: str
    parents: list[str]
    source_classes: list[str]
    members: list[str]


class Written(NamedTuple):
    entries: dict[str, Entry]
    left_out: set[str]
    classes: list[DrugClass]


def read_written(folder: Path = Path(__file__).parent) -> Written:
    """A name in the supplement wins over one in the classes."""
    entries: dict[str, Entry] = {}
    left_out: set[str] = set()
    classes = []
    for line in content_lines(folder / "classes.txt"):
        heading, names, sources, members = line.split("|")
        name, _, parents = (part.strip() for part in heading.partition("<"))
        classes.append(DrugClass(name, _items(parents), _items(sources, ";"), _items(members)))
        entries |= {entry.name: entry for entry in _entries(name.lower(), names)}
    for line in content_lines(folder / "supplement.txt"):
        drug, _, names = line.partition(":")
        if drug == "-":
            left_out.update(map(spelling, _items(names)))
        elif drug == "!":
            entries |= {n: Entry(n, None, kind=Kind.NO_DRUG) for n in map(spelling, _items(names))}
        else:
            entries |= {entry.name: entry for entry in _entries(combination(drug), names)}
    return Written(entries, left_out, classes)


def _entries(drug: str, names: str) -> Iterator[Entry]:
    if "/" not in drug:
        yield Entry(spelling(drug), drug)
    for group in _items(names):
        brand = group.partition("=")[0].rstrip("?") if group[0].isupper() else None
        for name in group.split("="):
            kind = _KINDS[name.count("?")]
            mark = name.rstrip("?")[-1]
            for ending in _STANDS_FOR.get(mark, [""]):
                yield Entry(spelling(f"{name} {ending}"), drug, brand, kind)


def content_lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _items(text: str, separator: str = ",") -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]
