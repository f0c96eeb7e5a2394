"""Posts to quote in a report, with the intake model's attention on each word."""

import html
import re
from dataclasses import dataclass

import numpy as np

from ...runtime import Classifier
from .groups import Groups
from .scan_reader import INTAKE, NOBODY, Scan, has_reaction

_OF_EACH_KIND = 4

# The stand-ins are what the tokenizer makes of any name or link, so attention stays as it was.
_NAMES = {
    re.compile(r"(?i)(?:https?://|www\.|(?<![\w.-])[\w.-]+\.[a-z]{2,}/)\S*"): "https://…",
    re.compile(r"(?<![\w.+-])[\w.+-]*[@＠]\w+(?:[.@-]\w+)*"): "@user",
    re.compile(r"[@＠]\w+"): "@user",
    re.compile(r"(?i)\bu(?:ser)?/[\w\\-]+"): "u/user",
}


@dataclass(frozen=True)
class Example:
    drug: str
    user: str | None
    p_intake: float
    p_adr: float
    has_reaction: bool
    pieces: list[tuple[str, float]]  # The whole text, in words and gaps, with their attention


def choose_examples(
    scan: Scan, rows: np.ndarray, classifier: Classifier, *, show_users: bool
) -> list[Example]:
    """The surest intake posts without an adverse reaction, and then with one."""
    rows = rows[rows["label"] == INTAKE]
    reacted = has_reaction(rows)
    chosen = [*_surest(rows[~reacted], "p_intake"), *_surest(rows[reacted], "p_adr")]
    return [
        Example(
            drug=scan.drugs[row["drug"]],
            user=scan.users[row["user"]] if show_users and row["user"] != NOBODY else None,
            p_intake=float(row["p_intake"]),
            p_adr=float(row["p_adr"]),
            has_reaction=bool(has_reaction(row)),
            pieces=_weighted(_readable(row["text"], show_users), classifier),
        )
        for row in chosen
    ]


def _surest(rows: np.ndarray, score: str) -> np.ndarray:
    """Different posts, about as many drugs as possible, the commonest drugs first."""
    rows = rows[np.argsort(-rows[score], kind="stable")]
    rows = rows[np.sort(Groups(rows["wording"]).first)]
    drugs = Groups(rows["drug"])
    is_runner_up = np.arange(len(rows)) != drugs.first[drugs.of_row]
    posts_on_drug = np.bincount(drugs.of_row)[drugs.of_row]
    return rows[np.lexsort((-posts_on_drug, is_runner_up))[:_OF_EACH_KIND]]


def _readable(text: str, show_users: bool) -> str:
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)  # As APIs write "&"
    return text if show_users else without_names(text)


def without_names(text: str) -> str:
    """Links go too: one to a post holds its author's name and its id."""
    for pattern, stand_in in _NAMES.items():
        text = pattern.sub(stand_in, text)
    return text


def _weighted(text: str, classifier: Classifier) -> list[tuple[str, float]]:
    pieces, done = [], 0
    for word in classifier.explain(text):
        start = max(word.start, done)  # One character can stand for two words, as ½ does.
        pieces += [(text[done:start], 0.0), (text[start : word.end], word.weight)]
        done = max(word.end, done)
    return [(piece, weight) for piece, weight in [*pieces, (text[done:], 0.0)] if piece]
