"""Posts to quote in a report, with the drug and its reactions marked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...data import LABELS
from ...data.formats.cells import as_strings
from ...data.sources.times import NO_TIME
from ...model.decoding_drug_use import STATUSES
from .frames import MISSING, group_ids, named, rank_in_group, take
from .quoting import Piece, quoted
from .scan_reader import Batch, ScanReader
from .scan_rows import ScanRows
from .signals import Reports
from .times import day_of

MOST_EXAMPLES = 2_000
_OF_EACH_KIND = 3


@dataclass(frozen=True)
class Example:
    row: int
    drug: str
    brand: str | None
    status: str | None
    label: str
    reactions: tuple[str, ...]
    next_drug: str | None
    day: date | None
    user: str | None
    pieces: list[Piece]


def choose_examples(
    scan: ScanRows, reports: Reports, reader: ScanReader, show_users: bool
) -> list[Example]:
    """A random few for each drug's statuses, reactions and switches; the commonest come first."""
    chosen = _chosen(scan, reports)
    rows, reactions = take(scan.rows, chosen), reports.lists("index", chosen).to_pylist()
    brands = named(rows["brand"], scan.names["brand"]).to_pylist()
    next_drugs = named(rows["next_drug"], scan.names["drug"]).to_pylist()
    examples = {}
    for places, batch in reader.fetch(rows["position"]):
        users = batch.strings("user").to_pylist()
        for i, user, (text, spans) in zip(places, users, _marked(batch), strict=True):
            examples[i] = Example(
                row=int(rows["row"][i]),
                drug=scan.drugs[rows["drug"][i]],
                brand=brands[i],
                status=STATUSES[rows["status"][i]] if scan.has_statuses else None,
                label=LABELS[rows["label"][i]],
                reactions=tuple(reactions[i]),
                next_drug=next_drugs[i],
                day=None if rows["time"][i] == NO_TIME else day_of(rows["time"][i]).item(),
                user=user if show_users else None,
                pieces=quoted(text, spans if reactions[i] else spans[:1], masked=not show_users),
            )
    return [examples[place] for place in sorted(examples)]


def _chosen(scan: ScanRows, reports: Reports) -> np.ndarray:
    rows = scan.rows
    luck = np.random.default_rng(0).random(len(rows["drug"]))
    switches = np.flatnonzero(rows["next_drug"] != MISSING)
    answers = rows["status"] if scan.has_statuses else 2 * rows["label"] + rows["reacted"]
    candidates = []
    for indices, kinds in (
        (np.arange(len(luck)), answers),
        (reports.reactions["index"], reports.reactions["reaction"]),
        (switches, rows["next_drug"][switches]),
    ):
        groups = group_ids(rows["drug"][indices], kinds)
        ranks = rank_in_group(groups, luck[indices])
        found = np.stack([indices, ranks, -np.bincount(groups)[groups]])
        candidates.append(found[:, ranks < _OF_EACH_KIND])
    indices, ranks, rarity = np.concatenate(candidates, axis=1)
    in_order = indices[np.lexsort((luck[indices], rarity, ranks))]
    return in_order[np.sort(np.unique(in_order, return_index=True)[1])][:MOST_EXAMPLES]


def _marked(batch: Batch) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
    """Each row's text, and where its drug and then its reactions stand in it."""
    texts = as_strings(batch.column("text")).to_pylist()
    cells = [batch.strings(name).to_pylist() for name in ("text_start", "mention", "start")]
    cells += [batch.lists(name).to_pylist() for name in ("reaction_mentions", "reaction_starts")]
    for text, offset, mention, start, phrases, starts in zip(texts, *cells, strict=True):
        text, starts = text or "", starts or ()
        spans = [(*_span(text, offset, mention or "", start), "drug")]
        for index, phrase in enumerate(phrases or ()):
            start = starts[index] if index < len(starts) else None
            spans.append((*_span(text, offset, phrase or "", start), "reaction"))
        yield text, spans


def _span(text: str, offset: str | None, words: str, start: str | None) -> tuple[int, int]:
    """By the words if the offsets fail, as when a spreadsheet has changed the line ends."""
    found = text.find(words)
    with suppress(ValueError, OverflowError):
        stated = int(float(start or "") - float(offset or 0))
        if stated >= 0 and text.startswith(words, stated):
            found = stated
    return (found, found + len(words)) if found >= 0 else (0, 0)
