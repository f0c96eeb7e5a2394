"""The words in a chunk, which is what lies between whitespace.

No tokenizer rule looks across whitespace, so a post's words are its chunks' words, in order. The
tokenizer is slow, and most chunks are *plain*: they can be cut into pieces that it would treat the
same on their own. Pieces recur far more than chunks do, and most are simply words.
"""

import re
from collections.abc import Iterator
from itertools import chain

from tokenizers import AddedToken, Tokenizer

from ..model.text_medintake import FIRST_BYTE_ID, PAD_TOKEN, UNKNOWN_WORD_ID, URL, USER

Word = int | bytes  # A known word's id, or an unknown word's spelling

END = b"\n"
# The tokenizer needs a kilobyte a word. A longer chunk is no language, and is read in parts.
_MOST_CHARACTERS = 10_000

# Twitter's own link, or ASCII with nothing that could be an entity, a backtick or another link.
is_plain = re.compile(
    rb"https?://t\.co/\w*+|(?:[!-%'-\-0-;=-_a-~]++|(?<![Ww]{3})\.)*+",
).fullmatch
# The tokenizer shortens a run of three letters.
is_word = re.compile(rb"(?!.*(.)\1\1)[a-z]{1,100}").fullmatch
_LINKS, _USER_NAMES = re.compile(rb"\nhttps?://.*"), re.compile(rb"@\w+")
_PIECES = re.compile(rb"\n|[a-z]+(?:'+[a-z]+)*|<url>|@+\w*|\d[\d.,:]*|[^\n@a-z\d]+")
_EXAMPLES = b"@Bob_1: #Took 2.5mg,DON'T!!! (sooo) a@b http://t.co/X 1,000... x-ray's".split()


def cut_plain(chunks: list[bytes]) -> list[bytes]:
    """The pieces of plain chunks, with `END` before each chunk's."""
    text = END.join([b"", *chunks]).lower()
    text = _LINKS.sub(END + URL.encode(), text)
    return _PIECES.findall(_USER_NAMES.sub(USER.encode(), text))


class ChunkTokenizer:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        tokenizer.encode_special_tokens = True  # A literal "[PAD]" is text.
        # Each call to the tokenizer has a fixed cost of several chunks, so chunks go in joined.
        tokenizer.add_tokens([AddedToken(END.decode(), normalized=True)])
        self._end_id = tokenizer.token_to_id(END.decode())
        pieces = [piece for piece in cut_plain(_EXAMPLES) if piece != END]
        by_piece, whole = (list(chain(*self.words(texts))) for texts in (pieces, _EXAMPLES))
        added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
        # False if a checkpoint's tokenizer has rules of its own: added tokens, or capitals kept.
        self.can_cut = by_piece == whole and added <= {PAD_TOKEN, END.decode()}

    def words(self, chunks: list[bytes]) -> Iterator[list[Word]]:
        """For each chunk."""
        words: list[Word] = []
        spelling = bytearray()
        for token in chain.from_iterable(map(self._ids, _joined(chunks))):
            if token < UNKNOWN_WORD_ID:
                spelling.append(token - FIRST_BYTE_ID)
                continue
            if spelling:
                words[-1] = bytes(spelling)
                spelling.clear()
            if token == self._end_id:
                yield words
                words = []
            else:
                words.append(token)

    def _ids(self, text: str) -> list[int]:
        # Unlike `encode`, this releases the GIL.
        return self._tokenizer.encode_batch_fast([text])[0].ids

    def spans(self, chunk: bytes) -> list[tuple[int, int]]:
        """Where each word starts and ends, in characters."""
        size = len(chunk) - (chunk[-1] in b".,;:!?)")
        if self.can_cut and is_word(chunk[:size].lower()):
            return [(0, size), (size, size + 1)][: 1 + len(chunk) - size]
        spans = []
        for index, part in enumerate(_parts(chunk)):
            tokens, shift = self._tokenizer.encode(part), index * _MOST_CHARACTERS
            for token, (start, end) in zip(tokens.ids, tokens.offsets, strict=True):
                if token >= UNKNOWN_WORD_ID:
                    spans.append((shift + start, shift + end))
                else:
                    spans[-1] = (spans[-1][0], shift + end)
        return spans


def _joined(chunks: list[bytes]) -> Iterator[str]:
    """Strings of bounded length, in which each chunk is followed by `END`."""
    waiting: list[bytes] = []
    size = 0
    for chunk in chunks:
        if size + len(chunk) > _MOST_CHARACTERS:
            yield END.join([*waiting, b""]).decode()
            waiting, size = [], 0
        if len(chunk) > _MOST_CHARACTERS:
            yield from _parts(chunk)
            chunk = b""
        waiting.append(chunk)
        size += len(chunk) + 1
    if waiting:
        yield END.join([*waiting, b""]).decode()


def _parts(chunk: bytes) -> Iterator[str]:
    text = chunk.decode()
    return (text[at : at + _MOST_CHARACTERS] for at in range(0, len(text), _MOST_CHARACTERS))
