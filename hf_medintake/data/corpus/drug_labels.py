"""What people wrote down about each drug in a post: a filled sheet, or any table like one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from ...errors import MedIntakeError, listing
from ...model.decoding_drug_use import STATUSES
from ..formats.cells import as_strings
from ..formats.grid import key
from ..formats.lists import as_lists
from ..sources.tables import named_tables
from .labels import LABELS, smm4h_label

_FIELDS = ("status", "label", "reaction_mentions", "reasons")
# A second annotator's columns may stand beside the first's, as `status_2`.
_ANSWER_COLUMN = re.compile(r"(status|label|reaction|reason)(?:s|mentions)?(\d*)")
_FIELD_OF = dict(zip(("status", "label", "reaction", "reason"), _FIELDS, strict=True))
_BLANK = {"", "na", "nan", "null", "<na>", "#n/a", "?"}
_NONE = {"none", "no", "nothing", "n/a", "0", "-", "–", "—"}


@dataclass(frozen=True)
class DrugLabel:
    """A field is None where it was not filled in."""

    text: str
    drug: str  # As the post writes it, or its name if the post never does
    status: str | None = None
    label: str | None = None
    reaction_mentions: tuple[str, ...] | None = None
    reasons: tuple[str, ...] | None = None

    @property
    def is_blank(self) -> bool:
        return all(getattr(self, field) is None for field in _FIELDS)


@dataclass(frozen=True)
class Annotation:
    """One annotator's answers on one row, and the row's other cells."""

    answers: DrugLabel
    cells: dict[str, str]
    place: str
    annotator: tuple[int, int]  # Which table, and which of its sets of columns


def read_drug_labels(sources: Any) -> list[DrugLabel]:
    """One row for each post and drug. A field on which annotators disagree is left unfilled."""
    versions = defaultdict(list)
    for annotation in read_annotations(sources):
        versions[annotation.answers.text, annotation.answers.drug].append(annotation.answers)
    return [label for label in map(_agreed, versions.values()) if not label.is_blank]


def read_annotations(sources: Any) -> list[Annotation]:
    """Every row with an answer, from a path or a table, or from a list of them."""
    found: list[Annotation] = []
    for source, (name, tables) in enumerate(named_tables(sources)):
        first_row = 1
        for table in tables:
            if len(table):
                found += _annotations(table, source, name, first_row)
            first_row += len(table)
    return found


def _annotations(table: pa.Table, source: int, name: str, first_row: int) -> Iterator[Annotation]:
    annotators = _annotators(table.column_names, name)
    texts = {n: as_strings(table[n].combine_chunks()).to_pylist() for n in table.column_names}
    phrase_columns = [c for a in annotators for f, c in a.items() if f in _FIELDS[2:]]
    lists = {column: as_lists(table[column]).to_pylist() for column in phrase_columns}
    for index in range(len(table)):
        place = f"{name}, row {first_row + index:,}"
        cells = {key(column): texts[column][index] or "" for column in reversed(texts)}
        drug = (cells.get("mention") or cells.get("drug", "")).strip()
        for number, columns in enumerate(annotators):
            answers: dict[str, Any] = {}
            for field, column in columns.items():
                cell = (texts[column][index] or "").strip()
                if cell.casefold() in _BLANK:
                    continue
                if column in lists:
                    answers[field] = _phrases(lists[column][index], cells["text"])
                else:
                    answers[field] = _choice(field, cell, place)
            if answers and not (cells["text"] and drug):
                raise MedIntakeError(f"{place}: the {'text' if drug else 'drug'} is missing.")
            if answers:
                label = DrugLabel(cells["text"], drug, **answers)
                yield Annotation(label, cells, place, (source, number))


def _annotators(columns: Sequence[str], name: str) -> list[dict[str, str]]:
    """For each annotator, the column of each field."""
    keys = set(map(key, columns))
    if keys & {"pused", "pintake"}:
        raise MedIntakeError(
            f"{name} holds a model's answers, not labels; draw a sheet with `medintake sample`, "
            "or, if you have checked every row, delete its columns of probabilities."
        )
    found: dict[str, dict[str, str]] = defaultdict(dict)
    # The author's words, in `reaction_mentions`, come last so as to win over standard terms.
    for column in sorted(columns, key=lambda column: len(key(column))):
        if match := _ANSWER_COLUMN.fullmatch(key(column)):
            repeat = re.search(r"\(\d+\)$", column)
            found[repeat[0] if repeat else match[2]][_FIELD_OF[match[1]]] = column
    if "text" not in keys or not keys & {"drug", "mention"} or not found:
        raise MedIntakeError(
            f"{name} needs the columns 'text', 'drug' and one of 'status', 'label', 'reactions' "
            f"and 'reasons', as `medintake sample` writes them; it has {listing(columns)}."
        )
    return list(found.values())


def _choice(field: str, cell: str, place: str) -> str:
    choices = STATUSES if field == "status" else LABELS
    spelt = {key(choice): choice for choice in choices}.get(key(cell))
    if choice := spelt or (field == "label" and smm4h_label(cell)):
        return choice
    raise MedIntakeError(f"{place}: the {field} {cell[:60]!r} is not one of {', '.join(choices)}.")


def _phrases(items: Sequence[str | None], text: str) -> tuple[str, ...]:
    phrases = []
    for phrase in (part.strip() for item in items for part in re.split("[;\n]", item or "")):
        # A comma separates phrases, unless it is the post's own.
        is_quoted = phrase.casefold() in text.casefold()
        phrases += [phrase] if is_quoted else [part.strip() for part in phrase.split(",")]
    return tuple(p for p in dict.fromkeys(phrases) if p and p.casefold().rstrip(".") not in _NONE)


def _agreed(versions: list[DrugLabel]) -> DrugLabel:
    agreed: dict[str, Any] = {}
    for field in _FIELDS:
        given = [value for version in versions if (value := getattr(version, field)) is not None]
        distinct = {v if isinstance(v, str) else frozenset(map(str.casefold, v)) for v in given}
        agreed[field] = given[0] if len(distinct) == 1 else None
    return replace(versions[0], **agreed)
