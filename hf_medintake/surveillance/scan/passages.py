"""Which part of a post speaks for a mention of a drug."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...drugs import Mention

# The models learnt from tweets, and their false alarms add up over much more text than this.
PASSAGE_CHARACTERS = 600
_SENTENCES_BEFORE, _SENTENCES_AFTER = 1, 4  # A reaction is mostly told after the drug is named.
_MARGIN = 120

_SENTENCE_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)]*+\s++|\n\s*+")
_FIRST_PIECE, _LAST_SPACE = re.compile(r"\S*\s*"), re.compile(r".*\s", re.DOTALL)


class Passage(NamedTuple):
    mention: Mention
    text: str
    is_retweet: bool


def passages(
    post: str, mentions: Sequence[Mention], quoted: Sequence[tuple[int, int]]
) -> Iterator[Passage]:
    """One for each mention. Words that the author only passes on are kept apart from their own."""
    cuts = [0, *(edge for span in quoted for edge in span), len(post)]
    by_part: dict[int, list[Mention]] = {}
    for mention in mentions:
        by_part.setdefault(bisect_right(cuts, mention.start) - 1, []).append(mention)
    for part, inside in by_part.items():
        spans = _spans(post, cuts[part], cuts[part + 1], inside)
        for mention, (start, end) in zip(inside, spans, strict=True):
            yield Passage(mention, post[start:end].strip(), is_retweet=part % 2 == 1)


def _spans(post: str, start: int, end: int, mentions: list[Mention]) -> Iterator[tuple[int, int]]:
    """Each mention's sentence, and its neighbours while they fit and name no other drug."""
    if end - start <= PASSAGE_CHARACTERS and len({mention.drug for mention in mentions}) == 1:
        yield from [(start, end)] * len(mentions)
        return
    edges = [start, *(match.end() for match in _SENTENCE_END.finditer(post, start, end)), end]
    sentences = [bisect_right(edges, mention.start) - 1 for mention in mentions]
    drugs: list[set[str]] = [set() for _ in edges[1:]]
    for mention, sentence in zip(mentions, sentences, strict=True):
        drugs[sentence].add(mention.drug)

    def can_add(sentence: int, drug: str, size: int) -> bool:
        if not 0 <= sentence < len(drugs) or (drugs[sentence] and drug not in drugs[sentence]):
            return False
        return size + edges[sentence + 1] - edges[sentence] <= PASSAGE_CHARACTERS

    for mention, sentence in zip(mentions, sentences, strict=True):
        first, last = sentence, sentence + 1
        for _ in range(_SENTENCES_BEFORE):
            first -= can_add(first - 1, mention.drug, edges[last] - edges[first])
        for _ in range(_SENTENCES_AFTER):
            last += can_add(last, mention.drug, edges[last] - edges[first])
        yield _narrowed(post, edges[first], edges[last], mention)


def _narrowed(post: str, start: int, end: int, mention: Mention) -> tuple[int, int]:
    """A sentence that runs on is cut, between words, to the stretch around the mention."""
    if end - start <= PASSAGE_CHARACTERS:
        return start, end
    if (cut := mention.start - _MARGIN) > start:
        start = piece.end() if (piece := _FIRST_PIECE.match(post, cut, mention.start)) else cut
    if (cut := mention.end + _MARGIN) < end:
        end = space.end() if (space := _LAST_SPACE.match(post, mention.end, cut)) else mention.end
    return start, end
