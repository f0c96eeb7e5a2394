"""Matching drug names in a post."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .hashtags import TagNames
from .names import Entry, Kind
from .screen import Screen
from .words import fold, word_matches

# What may stand between the words of one name. "No sleep - meds" has no "sleep meds".
_JOINS = re.compile(r"[®™]?(?:[^\S\r\n]{0,2}#?|['’/+_\-‐‑–])")
_SHORTEST_WITH_PLURAL = 5


class Mention(NamedTuple):
    """`text` is `post[start:end]`, and `drug` is its generic name or its class."""

    text: str
    start: int
    end: int
    drug: str
    is_doubtful: bool = False


class Lexicon:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        plurals = {
            f"{name}s": entry
            for name, entry in entries.items()
            if len(name) >= _SHORTEST_WITH_PLURAL and entry.kind != Kind.DOUBTFUL
            if name[-2:].isalpha() and name[-1] != "s"
        }
        self.entries = {**plurals, **entries}
        self._beginnings = {
            name[: gap.start()] for name in entries if " " in name for gap in re.finditer(" ", name)
        }
        self._tags = TagNames(self.entries)
        self.screen = Screen(self.entries, self._tags.entries)

    def match(self, post: str) -> list[Mention]:
        """The longest name at each place, doubtful ones included."""
        words, spans, done = word_matches(post), [], 0
        for index, word in enumerate(words):
            if (start := word.start()) < done:
                continue
            name = fold(word[0])
            is_known = name in self.entries or name in self._beginnings
            if is_known and (found := self._longest(post, words, index)):
                done, entry = found
                spans.append((start, done, entry))
            elif post[start - 1 : start] == "#":
                spans += [(start + i, start + j, e) for i, j, e in self._tags.find(word[0])]
        return [Mention(post[i:j], i, j, e.drug, e.kind == Kind.DOUBTFUL) for i, j, e in spans]

    def _longest(
        self, post: str, words: list[re.Match[str]], index: int
    ) -> tuple[int, Entry] | None:
        name, found = fold(words[index][0]), None
        while True:
            end, index = words[index].end(), index + 1
            if name in self.entries:
                found = end, self.entries[name]
            goes_on = name in self._beginnings and index < len(words)
            if not (goes_on and _JOINS.fullmatch(post, end, words[index].start())):
                return found
            name = f"{name} {fold(words[index][0])}"
