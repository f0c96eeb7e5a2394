"""Mastodon's statuses. Their text is HTML, and a boost has its text in `reblog`."""

from html.parser import HTMLParser

import pyarrow as pa
import pyarrow.compute as pc

from ...formats.arrays import string_array
from .. import quotations
from ..fields import Fields, join, only
from ..source import TRUE, Source


class _Text(HTMLParser):
    """A link gives its whole address, a mention its @name, and a block quote lines after ">"."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.gap, self.depth = "", 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.depth += tag == "blockquote"
        if tag in ("p", "blockquote", "pre", "ul", "ol"):
            self.gap = "\n\n"
        elif tag in ("br", "li"):
            self.gap = self.gap or "\n"

    def handle_endtag(self, tag: str) -> None:
        if tag in ("p", "blockquote"):
            self.depth, self.gap = max(self.depth - (tag == "blockquote"), 0), "\n\n"

    def handle_data(self, data: str) -> None:
        if self.gap and data.isspace():
            return
        mark = "> " if self.depth else ""
        opening = (self.gap if self.pieces else "") + (mark if self.gap else "")
        self.pieces.append(opening + data.replace("\n", "\n" + mark))
        self.gap = ""


def _text_of(html: str) -> str:
    parser = _Text()
    # The last tag ends the text; `close` takes quadratic time on broken tags. "<![" would raise.
    parser.feed(html.replace("<![", "&lt;![") + "<p>")
    return "".join(parser.pieces)


def _without_html(texts: pa.Array) -> pa.Array:
    return string_array([(html and _text_of(html)) or None for html in texts.to_pylist()])


def _identify(fields: Fields) -> pa.Array:
    """An id is one server's, and the address is every server's."""
    local = join("mastodon", fields.first("account.id"), fields.first("id"), between=":")
    return pc.coalesce(only(fields.first("uri"), "^https?://|^tag:"), local)


MASTODON = Source(
    name="mastodon",
    recognises=lambda fields: fields.has("account") and fields.has("spoiler_text", "reblog"),
    envelopes=("statuses",),
    text=("reblog.content", "content", "text"),
    title=("spoiler_text",),
    id=("id",),
    user=("account.id", "account.acct"),
    time=("created_at",),
    clean_text=_without_html,
    identify=_identify,
    not_own={"reblog.id": r"\d", "account.bot": TRUE},
    quotations=quotations.in_lines,
)
