"""The words of a phrase, and their stems."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = re.compile("['’‘`´]")
_WORD = re.compile(r"\d+(?=lbs?\b|kgs?\b|bpm\b|h(?:ou)?rs\b)|[^\W_]+|[💩🤮🤢]")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_ENDING = re.compile(
    r"(?<=\w{3})(?:(?<=([bgmnprt]))\1)?[eiy]?(?:ings?|ed|ed?s|(?<![su])s|(?:ed)?ness)?$"
)
# Their stems would be other words.
_UNSTEMMED = frozenset(
    {"bells", "colds", "addled", "fainted", "fainting", "hairy", "pacing", "pooped", "scared"}
    | {
        "shiny",
        "skinny",
        "sores",
        "spotting",
        "winded",
        "runny",
        "heady",
        "fatty",
        "nutty",
        "wired",
    }
    | {"napping", "stuffy", "falls", "tears"}
)


def words_of(phrase: str) -> list[str]:
    """Without case, accents, apostrophes or stretched letters."""
    phrase = _APOSTROPHES.sub("", phrase)
    if not phrase.isascii():
        # Letter by letter: normalising a long run of accents takes quadratic time.
        letters = "".join(unicodedata.normalize("NFKD", letter) for letter in phrase)
        phrase = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _WORD.findall(_STRETCHED.sub(r"\1\1", phrase.casefold()))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Inflections only: medical endings tell conditions apart, as in "neuritis" and "neurosis"."""
    return word if word in _UNSTEMMED else _ENDING.sub("", word, count=1)
