"""Measuring the scan from raw text: a drug that it misses counts as wrong."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from ...drugs import DrugFinder
from ...model.marking_drug_use import places_of
from ..drug_use.labels import LabelledDrug, overlap
from ..drug_use.scoring import MISSED, Pair, span_scores

Scan = Callable[..., pa.Table]


def rows_by_post(
    scan: Scan, texts: Sequence[str], about: Sequence[str | None] = ()
) -> list[list[dict]]:
    columns = {"text": texts, "about": pa.array(about or [None] * len(texts), pa.string())}
    by_post: list[list[dict]] = [[] for _ in texts]
    for row in scan(pa.table(columns), drug_column="about").to_pylist():
        by_post[row["row"]].append(row)
    return by_post


def forum_pairs(scan: Scan, posts: Sequence[dict]) -> list[list[Pair]]:
    """For each post, its labels with the scan's answers; and the answers that match no label."""
    finder, texts = DrugFinder(), [post["text"] for post in posts]
    scanned = rows_by_post(scan, texts, [post.get("about") for post in posts])
    by_post = []
    for post, rows, mentions in zip(posts, scanned, finder.find(texts), strict=True):
        answers = {row["drug"]: _answer(row, post["text"]) for row in rows}
        labels = [LabelledDrug(**drug) for drug in post["drugs"]]
        topic = finder.drug_named(post.get("about"))
        matched = []
        for label in labels:
            found = [m.drug for m in mentions if any(overlap(m[1:3], at) for at in label.at)]
            unnamed = topic.drug if topic and not label.at else ""
            matched.append(max(found, key=found.count, default=unnamed))
        pairs = [(label, answers.get(d, MISSED)) for label, d in zip(labels, matched, strict=True)]
        has_reasons = all(label.reasons is not None for label in labels)
        no_drug = LabelledDrug([], reactions=[], reasons=[] if has_reasons and labels else None)
        by_post.append(pairs + [(no_drug, a) for drug, a in answers.items() if drug not in matched])
    return by_post


def tweet_span_scores(scan: Scan, tweets: Sequence[dict]) -> dict[str, Any]:
    """A tweet's spans are those of all its rows."""
    pairs = []
    for tweet, rows in zip(tweets, rows_by_post(scan, [t["text"] for t in tweets]), strict=True):
        found = {span for row in rows for span in _reaction_spans(row)}
        gold = {(span["start"], span["end"]) for span in tweet["spans"]}
        pairs.append(([[span] for span in gold], [[span] for span in found]))
    return span_scores(pairs)


def _reaction_spans(row: dict) -> list[tuple[int, int]]:
    return list(zip(row["reaction_starts"], row["reaction_ends"], strict=True))


def _answer(row: dict, text: str) -> LabelledDrug:
    """The scan gives no offsets for reasons, so each stands for every place that has its words."""
    reasons = [places_of(reason, text) for reason in dict.fromkeys(map(str.lower, row["reasons"]))]
    reactions = [[span] for span in _reaction_spans(row)]
    return LabelledDrug([], row["status"], row["label"], reactions, reasons)
