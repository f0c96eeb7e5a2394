"""The ways in which people quote each other inside a post."""

import re
from functools import cache
from typing import Any

Span = tuple[int, int]

_RETWEETED = re.compile(
    r"""(?:\b[RMQ]T:? ?@\w|\A\W*+(?i:rt)(?::| @\w)).*"""  # A retweet, to the end
    r"""|(?<!\w)["“'‘]@\w+:(?:[^"”'’]|['’](?=\w))*+""",  # A tweet in quotation marks
    re.DOTALL,
)
_FACE_OR_SPOILER = r"[.!_<]|&lt;"  # >.< and >!hidden!<
_QUOTED_LINE = re.compile(rf"(?m)^ *+(?:>|&gt;)(?!{_FACE_OR_SPOILER})[^\n]*")
_LINE_END = re.compile(r"\r\n?|\n")


def in_tweet(text: str) -> list[Span]:
    return [match.span() for match in _RETWEETED.finditer(text)]


def in_lines(text: str) -> list[Span]:
    """Each line that starts with ">"."""
    return [match.span() for match in _QUOTED_LINE.finditer(text)]


def in_markdown(text: str) -> list[Span]:
    """CommonMark's block quotes, which run on to the end of a paragraph."""
    source = text.replace("&gt;", ">")  # As Reddit's API and dumps have it. No line moves.
    if not re.search(r"(?m)^[\s\d.*+-]{0,12}>|\r>", source):
        return []
    tokens = _markdown().parse(re.sub(rf">(?={_FACE_OR_SPOILER})", "_", source))
    starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    lines = [token.map for token in tokens if token.type == "blockquote_open"]
    return merged([(starts[first], starts[last]) for first, last in lines])


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])


def merged(spans: list[Span]) -> list[Span]:
    """In order, and with none inside or across another."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found
