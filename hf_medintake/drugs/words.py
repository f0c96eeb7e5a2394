"""The words that drug names are made of, by the tokenizer's rules for letters, links and users.

Letters and digits are apart, so that "B12", "b-12" and "advil200mg" need no entries of their own.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.formats.arrays import slices, string_array
from ..model.text_medintake import LINK, USER_NAME, build_normalizer
from .keys import keys_at

_SUBREDDIT = r"(?<=\br/)\w++"  # Reddit makes a link of r/adderall.
_NO_WORDS = re.compile(f"{LINK}|{USER_NAME}|{_SUBREDDIT}".encode(), re.IGNORECASE)
_WORD = re.compile(rb"[a-z\x80-\xff]+|[0-9]+")
_WORDS_ONLY = bytes(b if b > 127 or bytes([b]).isalnum() else 0 for b in range(256)).lower()
_GONE = b"\xff"  # In no UTF-8 text
# No name, link or user name runs on over this.
_AFTER_POST, _NOTHING = string_array([" \n", ""], large=True)
_PADDING = b" " * 8  # Eight bytes can be read from anywhere in the text.


class _PlainForms(dict[int, str]):
    """For `str.translate`: each character as the tokenizer reads it, less its accents.

    A form is UTF-8 bytes, written as Latin-1, and `_GONE` fills it out to the character's size.
    """

    _normalizer = build_normalizer(lowercase=False)

    def __missing__(self, code: int) -> str:
        character = chr(code)
        parts = unicodedata.normalize("NFD", self._normalizer.normalize_str(character))
        bare = unicodedata.normalize("NFC", "".join(map(self._plain, parts))).encode()
        size = len(character.encode())
        if len(bare) > size:
            bare = character.encode() if character.isalpha() else b" "
        self[code] = form = bare.ljust(size, _GONE).decode("latin-1")
        return form

    @staticmethod
    def _plain(character: str) -> str:
        category = unicodedata.category(character)
        if character.isascii():
            return character
        if category[0] == "L" or category == "Mc":
            return character.lower()
        return {"Mn": "", "Pd": "-"}.get(category, " ")


_PLAIN_FORMS = _PlainForms()


def _plain(beyond_ascii: bytes) -> bytes:
    return beyond_ascii.decode().translate(_PLAIN_FORMS).encode("latin-1")


def words(text: str) -> list[str]:
    """The words of one text, outside its links and user names."""
    plain = text.encode(errors="replace")
    if not plain.isascii():
        plain = _plain(plain).replace(_GONE, b"")
    return [word.decode() for word in _WORD.findall(_NO_WORDS.sub(b" ", plain).lower())]


def spelling(name: str) -> str:
    """The form in which a name is looked up: "Co-Codamol" is "co codamol"."""
    return " ".join(words(name))


def ngrams(words: Sequence[str], longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        for start in range(len(words) - size + 1):
            yield " ".join(words[start : start + size])


class Words:
    """The words of many posts, found with no step of Python for each.

    `text` is the posts' plain forms, end to end, and `starts` and `sizes` count its bytes. The
    words of links and user names are among them: `are_hidden` tells, for the few that matter.
    """

    def __init__(self, posts: pa.Array) -> None:
        posts = pc.binary_join_element_wise(posts, _NOTHING, _AFTER_POST, null_handling="replace")
        self._offsets = np.frombuffer(posts.buffers()[1], np.int64, len(posts) + 1) + 1
        self._written = b"".join([b" ", posts.buffers()[2][: self._offsets[-1] - 1], _PADDING])
        self.text, self._gone, self._continuations = _plain_text(self._written)
        self.bytes = np.frombuffer(self.text, np.uint8)
        self.letters = self.text.translate(_WORDS_ONLY)
        self.starts, self.sizes = _runs(np.frombuffer(self.letters, np.uint8))
        self.keys = keys_at(self.letters, self.starts, self.sizes)
        # Post i has the words from first_words[i] up to first_words[i + 1].
        self.first_words = self.starts.searchsorted(
            self._offsets - self._gone.searchsorted(self._offsets)
        )

    def rows(self, places: np.ndarray) -> np.ndarray:
        """The post of each of these words."""
        return self.first_words.searchsorted(places, "right") - 1

    def cut_off_links(self, places: np.ndarray) -> np.ndarray:
        """Scraped pages glue a link to the word before it. Returns the words that were cut."""
        ends = self.starts[places] + self.sizes[places]
        cut = []
        for place in places[self._may_open_link(ends)].tolist():
            start, size = int(self.starts[place]), int(self.sizes[place])
            link = _NO_WORDS.search(self.text, start, start + size + 16)
            if link and start < link.start() < start + size:
                self.sizes[place] = link.start() - start
                cut.append(place)
        if cut:
            self.keys[cut] = keys_at(self.letters, self.starts[cut], self.sizes[cut])
        return np.array(cut, np.int64)

    def _may_open_link(self, ends: np.ndarray) -> np.ndarray:
        after = self.bytes[ends]
        return ((after == ord(":")) | (after == ord("."))) & (self.bytes[ends + 1] > ord(" "))

    def are_hidden(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Whether each of these spans of `text`, in order, is in a link or a user name."""
        hidden = np.zeros(len(starts), bool)
        is_joined = self.bytes[starts - 1] > ord(" ")
        is_joined &= (self.bytes[starts - 2] > ord(" ")) | (self.bytes[starts - 1] == ord("@"))
        is_joined |= self._may_open_link(ends)
        joined = np.flatnonzero(is_joined)
        end, spans = 0, []
        for index, start in zip(joined.tolist(), starts[joined].tolist(), strict=True):
            if start >= end:
                begin = max(self.text.rfind(b" ", end, start), end)
                end = self.text.find(b" ", start)
                spans = [found.span() for found in _NO_WORDS.finditer(self.text, begin, end)][::-1]
            while spans and spans[-1][1] <= start:
                spans.pop()
            if spans and spans[-1][0] <= start:
                hidden[index] = True
        return hidden

    def as_written(
        self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """These spans of `text` as their posts have them, and their places there in characters."""
        kept_before = self._gone - np.arange(len(self._gone))
        spans = np.column_stack([starts, ends])
        spans += kept_before.searchsorted(spans, "right")
        places = np.column_stack([spans, self._offsets[rows]])
        places -= self._continuations.searchsorted(places)
        written = slices(self._written, spans).cast(pa.string())
        return written, places[:, 0] - places[:, 2], places[:, 1] - places[:, 2]


def _plain_text(written: bytes) -> tuple[bytes, np.ndarray, np.ndarray]:
    """The plain form, the bytes of `written` that it lacks, and those that start no character."""
    if written.isascii():
        return written, np.empty(0, np.int64), np.empty(0, np.int64)
    text = np.frombuffer(written, np.uint8).copy()
    places = np.flatnonzero(text > 127)
    before = text.take(places)
    text[places] = after = np.frombuffer(_plain(before.tobytes()), np.uint8)
    return text.tobytes().replace(_GONE, b""), places[after == _GONE[0]], places[before < 0xC0]


def _runs(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and size of each run of letters or of digits."""
    kinds = (letters > 0).view(np.uint8) + (letters > ord("9")).view(np.uint8)
    edges = np.flatnonzero(kinds[1:] != kinds[:-1])
    edges += 1
    runs = np.flatnonzero(kinds.take(edges) != 0)
    starts = edges.take(runs)
    return starts, edges[1:].take(runs) - starts
