"""A post as a page may show it: masked, cut to length, and in pieces to highlight."""

import html
import re
from collections.abc import Callable, Sequence
from itertools import groupby

Piece = tuple[str, str]  # Some text, and what it is: "drug", "reaction" or ""
_Characters = list[Piece]

_MOST_CHARACTERS = 500
_ENTITY = re.compile(r"&#?\w+;")  # As APIs write "&"
# Wider than the tokenizer's rules for links and names: here a miss names somebody.
_PERSONAL = {
    re.compile(r"(?i)(?:https?://|www\.|(?<![\w.-])[\w.-]+\.[a-z]{2,}/)\S*"): "https://…",
    re.compile(r"(?<![\w.+-])[\w.+-]*[@＠]\w+(?:[.@-]\w+)*"): "@user",
    re.compile(r"[@＠]\w+"): "@user",
    re.compile(r"(?i)\bu(?:ser)?/[\w\\-]+"): "u/user",
    re.compile(
        r"(?<!\d)(?:(?:\+|\(?0)\d(?:[ ().-]{0,2}\d){7,13}"
        r"|(?:1[ .-]?)?(?:\(?\d{3}\)?[ .-]?)\d{3}[ .-]?\d{4}|\d{3}-\d{4}(?! ?(?:mc?g|iu)))(?!\d)"
    ): "[phone]",
}


def quoted(text: str, spans: Sequence[tuple[int, int, str]], *, masked: bool) -> list[Piece]:
    """Links are masked too: one to a post holds its author's name and its id."""
    characters = [(character, "") for character in text]
    for start, end, kind in reversed(spans):
        characters[start:end] = [(character, kind) for character in text[start:end]]
    characters = _replaced(characters, _ENTITY, html.unescape)
    for pattern, stand_in in _PERSONAL.items() if masked else ():
        characters = _replaced(characters, pattern, stand_in)
    runs = groupby(_excerpt(characters), key=lambda character: character[1])
    return [("".join(character for character, _ in run), kind) for kind, run in runs]


def without_names(text: str) -> str:
    for pattern, stand_in in _PERSONAL.items():
        text = pattern.sub(stand_in, text)
    return text


def _replaced(
    characters: _Characters, pattern: re.Pattern[str], new: str | Callable[[str], str]
) -> _Characters:
    result, done = [], 0
    for match in pattern.finditer("".join(character for character, _ in characters)):
        text = new if isinstance(new, str) else new(match[0])
        result += [*characters[done : match.start()], *((character, "") for character in text)]
        done = match.end()
    return result + characters[done:]


def _excerpt(characters: _Characters) -> _Characters:
    """The text round the marks. Where they lie far apart, what is between them goes."""
    if len(characters) <= _MOST_CHARACTERS:
        return characters
    kinds = [kind for _, kind in characters]
    starts = [i for i, kind in enumerate(kinds) if kind and (not i or kinds[i - 1] != kind)]
    marks = sorted(starts, key=lambda start: kinds[start] != "drug")[:5] or [0]
    reach = _MOST_CHARACTERS // (2 * len(marks))
    shown = {i for mark in marks for i in range(max(mark - reach, 0), max(mark, reach) + reach)}
    result: _Characters = []
    for is_shown, run in groupby(range(len(characters)), key=shown.__contains__):
        result += [characters[index] for index in run] if is_shown else [("…", "")]
    return result
