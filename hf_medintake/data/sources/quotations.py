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
# No quote crosses an empty line, and the parser's time can grow as the square of a run's length.
_RUN_OF_LINES = re.compile(r"(?:[^\r\n]++(?:\r\n?|\n)?){1,50}")


def in_tweet(text: str) -> list[Span]:
    # A search tries every character, and without an "@" only the opening can match.
    matches = _RETWEETED.finditer(text) if "@" in text else [_RETWEETED.match(text)]
    return [match.span() for match in matches if match]


def in_lines(text: str) -> list[Span]:
    """Each line that starts with ">"."""
    return [match.span() for match in _QUOTED_LINE.finditer(text)] if _may_quote(text) else []


def in_markdown(text: str) -> list[Span]:
    """CommonMark's block quotes, which run on to the end of a paragraph."""
    spans = []
    for run in _RUN_OF_LINES.finditer(text) if _may_quote(text) else ():
        source = run[0].replace("&gt;", ">")  # As Reddit's API and dumps have it. No line moves.
        if ">" in source:
            tokens = _markdown().parse(re.sub(rf">(?={_FACE_OR_SPOILER})", "_", source))
            ends = _LINE_END.finditer(text, run.start(), run.end())
            starts = [run.start(), *(end.end() for end in ends), run.end()]
            lines = [token.map for token in tokens if token.type == "blockquote_open"]
            spans += [(starts[first], starts[last]) for first, last in lines]
    return spans


def _may_quote(text: str) -> bool:
    return ">" in text or "&gt;" in text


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
