"""Hiding drugs' names: each mention becomes one word, a mark, that no text can spell.

A post is read once for each drug, with that drug's marks set apart from the others'. A drug that
the post is about but never names gets a topic mark before the first word.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from .text_medintake import FIRST_WORD_ID, UNKNOWN_WORD_ID

MARKS = ("<drug>", "<other>", "<topic>", "<other-topic>")
FIRST_MARK_ID = FIRST_WORD_ID + 2  # After the words for a user and a link
NO_DRUG = -1

Span = tuple[int, int]


class MarkedPost(NamedTuple):
    text: str
    ids: np.ndarray  # (tokens) with `FIRST_MARK_ID` for every mark
    spans: np.ndarray  # (words, 2) in `text`; a topic mark's is empty
    drugs: np.ndarray  # (words) the drug that a mark stands for, or `NO_DRUG`

    def marks(self, drug: int) -> np.ndarray:
        return marks_for(drug, self.drugs, self.spans[:, 1] == 0)

    def input_ids(self, drug: int) -> np.ndarray:
        ids, marks = self.ids.copy(), self.marks(drug)
        ids[ids == FIRST_MARK_ID] += marks[marks >= 0]
        return ids


def marks_for(drug: int | np.ndarray, drugs: np.ndarray, is_topic: np.ndarray) -> np.ndarray:
    """Each word's index in `MARKS` while `drug` is being judged, or -1 for an ordinary word."""
    return np.where(drugs == NO_DRUG, -1, 2 * is_topic + (drugs != drug))


def is_own(marks: Any) -> Any:
    """Whether each index in `MARKS` is of the drug being judged, in an array or a tensor."""
    return (marks == 0) | (marks == 2)


def places_of(phrase: str, text: str) -> list[Span]:
    """Where `phrase` stands in `text` as whole words, in any letter case, perhaps as a plural."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    pattern = re.compile(rf"(?<![^\W\d_]){words}s?(?![^\W\d_])", re.IGNORECASE)
    return [match.span() for match in pattern.finditer(text)]


def mark_post(tokenizer: Tokenizer, text: str, mentions: Sequence[Sequence[Span]]) -> MarkedPost:
    """`mentions` has each drug's places, which do not overlap. One with none is the topic."""
    hidden = sorted((*span, drug) for drug, at in enumerate(mentions) for span in at or [(0, 0)])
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
            ids.append(FIRST_MARK_ID)
            spans.append((start, end))
            drugs.append(drug)
        done = end
    return MarkedPost(
        text,
        np.array(ids, np.int32),
        np.array(spans, np.int32).reshape(-1, 2),
        np.array(drugs, np.int32),
    )
