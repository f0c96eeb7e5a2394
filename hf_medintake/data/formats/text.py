"""Bytes as text, and text as lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ...errors import MedIntakeError

BATCH_BYTES = 2_000_000
MAX_LINE_CHARACTERS = 8_000_000

# Bytes that start an accented letter, a curly quote, an emoji or another script's word in UTF-8,
# and are nonsense in Windows-1252. Detectors take UTF-8 with one damaged byte for Windows-1252.
_SIGN_OF_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|(?<![A-Z])[\xc2\xc3](?![A-Za-z])|\xe2[\x80-\xbf]|\xf0[\x9f\r\n]"
    rb"|[\xe3-\xef][\x80-\xbf]{2}|(?:[\xc4-\xdf][\x80-\xbf]){2}|[a-z][\xc4\xc5][\x80-\xbf]"
)


def decode(stream: BinaryIO, name: str, encoding: str | None, head: bytes = b"") -> Iterator[str]:
    """The text, in chunks that may end anywhere. `head` has been read from the stream already."""
    data = head + stream.read(BATCH_BYTES)
    encoding = encoding or _encoding_of(data)
    decoder = codecs.getincrementaldecoder(encoding)()
    line, mark = 1, "\ufeff"
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
            raise MedIntakeError(
                f"{name}, line {line}: this is not {encoding} text; "
                "repair the line, or name the encoding, as in `encoding='cp1252'`."
            ) from None
        if not data:
            return
        yield text.removeprefix(mark)
        line, mark = line + text.count("\n"), ""
        data = stream.read(BATCH_BYTES)


def _encoding_of(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head, final=len(head) < BATCH_BYTES)
    except UnicodeError:
        return "utf-8" if _SIGN_OF_UTF8.search(head) else "cp1252"
    return "utf-8"


def whole_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """The same text in blocks that end where a line does."""
    line, rest = 1, ""
    for chunk in chunks:
        text = rest + chunk
        # A final CR may be half of a CRLF.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        block, rest = text[:end], text[end:]
        if block:
            yield block
            line += count_lines(block)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise MedIntakeError(
                f"{name}, line {line}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
    if rest:
        yield rest + "\n"


def count_lines(text: str) -> int:
    """The line ends in `text`: LF, CRLF or CR."""
    lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + lone_returns
