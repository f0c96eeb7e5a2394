"""Hiding drugs' names: each mention becomes one word, a mark, that no text can spell.

A mark tells only whether it is the same drug as the last one. A drug that the post is about but
never names gets a topic mark before the first word.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from .text_medintake import FIRST_WORD_ID, UNKNOWN_WORD_ID

MARKS, SENTENCE_ENDS = ("<drug>", "<again>", "<topic>"), (".", "!", "?")
# They follow the words for a user and a link.
FIRST_MARK_ID = FIRST_WORD_ID + 2
_FIRST_END_ID = FIRST_MARK_ID + len(MARKS)
NO_DRUG = -1

Span = tuple[int, int]


class MarkedPost(NamedTuple):
    text: str
    ids: np.ndarray  # (tokens)
    spans: np.ndarray  # (words, 2) in `text`; a topic mark's is empty
    drugs: np.ndarray  # (words) the drug that a mark stands for, or `NO_DRUG`


def mark_ids(drugs: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For mentions in order, by their drugs and where they end."""
    return FIRST_MARK_ID + np.where(ends == 0, 2, np.diff(drugs, prepend=NO_DRUG) == 0)


def is_mark(ids: Any) -> Any:
    return (ids >= FIRST_MARK_ID) & (ids < _FIRST_END_ID)


def is_sentence_end(ids: Any) -> Any:
    return (ids >= _FIRST_END_ID) & (ids < _FIRST_END_ID + len(SENTENCE_ENDS))


def places_of(phrase: str, text: str) -> list[Span]:
    """Where `phrase` stands in `text` as whole words, in any letter case, perhaps as a plural."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    pattern = re.compile(rf"(?<![^\W\d_]){words}s?(?![^\W\d_])", re.IGNORECASE)
    return [match.span() for match in pattern.finditer(text)]


def mark_post(tokenizer: Tokenizer, text: str, mentions: Sequence[Sequence[Span]]) -> MarkedPost:
    """`mentions` has each drug's places, which do not overlap. One with none is the topic."""
    hidden = sorted((*span, drug) for drug, at in enumerate(mentions) for span in at or [(0, 0)])
    _, ends, marked = np.array(hidden, np.int32).reshape(-1, 3).T
    marks = iter(mark_ids(marked, ends).tolist())
    ids: list[int] = []
    spans: list[Span] = []
    drugs: list[int] = []
    done = 0
    for start, end, drug in [*hidden, (len(text), len(text), NO_DRUG)]:
        tokens = tokenizer.encode(text[done:start])
        for token, (first, last) in zip(tokens.ids, tokens.offsets, strict=True):
            if token >= UNKNOWN_WORD_ID:
                spans.append((done + first, done + last))
            else:  # A byte of an unknown word
                spans[-1] = (spans[-1][0], done + last)
        ids += tokens.ids
        drugs += [NO_DRUG] * (len(spans) - len(drugs))
        if drug != NO_DRUG:
            ids.append(next(marks))
            spans.append((start, end))
            drugs.append(drug)
        done = end
    return MarkedPost(
        text,
        np.array(ids, np.int32),
        np.array(spans, np.int32).reshape(-1, 2),
        np.array(drugs, np.int32),
    )
