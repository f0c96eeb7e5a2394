"""Names inside hashtags, where words run together."""

from collections.abc import Iterator, Mapping

from .names import Entry, Kind

SHORTEST_NAME = 5
_LONGEST_NAME = 30


class TagNames:
    """Finds "#ThankGodForAmbien" and "#advilplease", but not "#ambientmusic" or "#badvillain"."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        joined = ((name.replace(" ", ""), entry) for name, entry in entries.items())
        self.entries = {
            name: entry
            for name, entry in joined
            if entry.kind != Kind.DOUBTFUL and len(name) >= SHORTEST_NAME and name.isascii()
        }
        self._beginnings = {name[:SHORTEST_NAME] for name in self.entries}

    def find(self, tag: str) -> Iterator[tuple[int, int, Entry]]:
        if not tag.isascii():
            return
        lower, done = tag.lower(), 0
        for start in range(len(tag) - SHORTEST_NAME + 1):
            if start < done or lower[start : start + SHORTEST_NAME] not in self._beginnings:
                continue
            for end in range(min(len(tag), start + _LONGEST_NAME), start + SHORTEST_NAME - 1, -1):
                if entry := self.entries.get(lower[start:end]):
                    edges = _is_edge(tag, start) + _is_edge(tag, end)
                    if edges >= (1 if entry.kind == Kind.DISTINCTIVE else 2):
                        yield start, end, entry
                        done = end
                        break


def _is_edge(tag: str, at: int) -> bool:
    """Either end of the tag, or where a capital starts a word."""
    if at in (0, len(tag)):
        return True
    return tag[at].isupper() and (tag[at - 1].islower() or tag[at + 1 : at + 2].islower())
