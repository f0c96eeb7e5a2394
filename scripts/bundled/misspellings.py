"""Spellings that are near a drug's name."""

from collections.abc import Collection, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

_ALIKE = ("aeiouy", "scz", "ck", "xz", "dt", "mn")


def nearest(word: str, names: Collection[str]) -> str | None:
    """The name that `word` is a misspelling of: one edit away, or two for a long word."""
    limit = 2 if len(word) > 7 else 1
    found = process.extractOne(word, list(names), scorer=OSA.distance, score_cutoff=limit)
    if found and len(word) > 4 and (found[1] == 1 or found[0][0] == word[0]):
        return found[0]
    return None


def slips(name: str) -> Iterator[str]:
    """A letter lost, doubled, swapped with the next, or replaced by one that sounds alike."""
    for at in range(1, len(name)):
        head, letter, tail = name[:at], name[at], name[at + 1 :]
        yield from (head + tail, head + 2 * letter + tail, head + tail[:1] + letter + tail[1:])
        yield from (head + other + tail for group in _ALIKE if letter in group for other in group)
    yield f"{name}e"
