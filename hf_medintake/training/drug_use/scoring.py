"""Scoring what a model says of each drug. It needs no torch."""

from collections.abc import Sequence
from itertools import product, starmap
from typing import Any

import numpy as np

from ...data import LABELS
from ...metric.scores import confusion_matrix, micro_average
from ...metric.uncertainty import f1_interval
from ...model.decoding_drug_use import SPAN_KINDS, STATUSES
from ...runtime.drug_use import DrugUseReader
from ...runtime.passages import Marks
from .labels import LabelledDrug, LabelledPost, Phrases, overlap

Pair = tuple[LabelledDrug, LabelledDrug]  # A label and an answer
MISSED = LabelledDrug([], "missed", LABELS[-1], [], [])


def answers(reader: DrugUseReader, posts: Sequence[LabelledPost]) -> list[Pair]:
    """Each drug of the posts, where their labels put it, with the model's answer."""
    drugs = [(index, drug) for index, post in enumerate(posts) for drug in post.drugs]
    marks = sorted(
        (post, start, end, number)
        for number, (post, drug) in enumerate(drugs)
        for start, end in drug.at or [(0, 0)]
    )
    texts = [post.text for post in posts]
    judged = reader.read(texts, Marks(*np.array(marks).T), np.arange(len(drugs)))
    found = [
        LabelledDrug(drug.at, STATUSES[status], LABELS[label], [], [])
        for (_, drug), status, label in zip(
            drugs, judged.status, judged.label.argmax(axis=1), strict=True
        )
    ]
    for kind in SPAN_KINDS:
        for number, start, end in getattr(judged, kind).tolist():
            getattr(found[number], kind).append([(start, end)])
    return [(drug, answer) for (_, drug), answer in zip(drugs, found, strict=True)]


def drug_use_scores(pairs: Sequence[Pair]) -> dict[str, dict[str, Any]]:
    """Each measure for which there are labels. For status, F1 over all six is accuracy."""
    statuses, scores = (*STATUSES, MISSED.status), {}
    measures: dict[str, tuple[str, Sequence[Any], Sequence[Any]]] = {
        "status": ("status", statuses, statuses),
        **{status: ("status", statuses, [status]) for status in STATUSES},
        "label": ("label", LABELS, LABELS[:-1]),
        "has_reaction": ("has_reaction", (False, True), [True]),
    }
    for name, (field, classes, positives) in measures.items():
        values = [[getattr(drug, field) for drug in pair] for pair in pairs]
        ids = np.array([list(map(classes.index, pair)) for pair in values if pair[0] is not None])
        if len(ids):
            confusion = confusion_matrix(ids[:, 1], ids[:, 0], list(map(str, classes)))
            scores[name] = _scores(confusion, list(map(classes.index, positives)))
    for kind in SPAN_KINDS:
        phrases = [(getattr(gold, kind), getattr(answer, kind)) for gold, answer in pairs]
        if labelled := [pair for pair in phrases if pair[0] is not None]:
            scores[kind] = span_scores(labelled)
    return {name: measure for name, measure in scores.items() if measure["labels"]}


def span_scores(pairs: Sequence[tuple[Phrases, Phrases]]) -> dict[str, Any]:
    """Overlap F1. A labelled phrase is found if a span overlaps any place where it occurs.

    Each counts once: a further span on a phrase that has been found is neither right nor wrong.
    """
    found = missed = wrong = 0
    for gold, predicted in pairs:
        hits = [
            [any(starmap(overlap, product(places, spans))) for spans in predicted]
            for places in gold
        ]
        matrix = np.array(hits, bool).reshape(len(gold), len(predicted))
        # One long span over a list finds only one of its items.
        matched = min(matrix.any(axis=1).sum(), matrix.any(axis=0).sum())
        found, missed = found + matched, missed + len(gold) - matched
        wrong += (~matrix.any(axis=0)).sum()
    return _scores(np.array([[0, wrong], [missed, found]]), [1])


def _scores(confusion: np.ndarray, positives: list[int]) -> dict[str, Any]:
    labels = int(confusion[positives].sum())
    interval = list(f1_interval(confusion, positives)) if labels else [0.0, 0.0]
    return micro_average(confusion, positives) | {"f1_interval": interval, "labels": labels}
