"""The words that drug names are made of."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

# Scraped pages glue a link to the word before it.
LINK_STARTS = ("https://", "http://", "pic.twitter.com/", "pic.x.com/")
_LINK = f"(?i:{'|'.join(map(re.escape, LINK_STARTS))})"
# Letters and digits are apart, so that "B12", "b-12" and "advil200mg" need no entries of their own.
# Only h and p can start a link, so other small letters skip that test.
_WORD = rf"(?:(?:[a-gi-oq-z]++|(?!{_LINK})[^\W\d_])[\u0300-\u036f]*+)++|\d++"
# A name in a link or a user name is no mention.
_TOKEN = re.compile(rf"(?:{_LINK}|www\.)\S*|@\w+|\bu/[\w-]+|({_WORD})")


def word_matches(text: str) -> list[re.Match[str]]:
    return [match for match in _TOKEN.finditer(text) if match.lastindex]


def fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower()


def words(text: str) -> list[str]:
    return [fold(word) for word in _TOKEN.findall(text) if word]


def ngrams(words: Sequence[str], longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        for start in range(len(words) - size + 1):
            yield " ".join(words[start : start + size])


def spelling(name: str) -> str:
    """The form in which a name is looked up: "Co-Codamol" is "co codamol"."""
    return " ".join(words(name))
