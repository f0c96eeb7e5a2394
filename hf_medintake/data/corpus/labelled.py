"""Labelled posts, in memory, for training and scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError
from ..formats.arrays import literal, number_array, string_array
from ..formats.files import FilePath
from ..formats.merge import concatenate
from ..options import DEFAULT_OPTIONS, ReadOptions
from ..sources.in_memory import batches_of
from ..sources.posts import Posts
from ..sources.tally import Tally
from .labels import resolve_labels
from .predictions import with_columns, without_predicted_labels
from .splits import read_splits


@dataclass(frozen=True)
class Labelled:
    labels: tuple[str, ...]  # Class names in id order
    splits: dict[str, pa.Table]  # `text`, `label`, `id` if there is one, and the other columns
    skipped_by_split: dict[str, int]  # Rows with no text or no label
    skipped_ids: frozenset[str]

    @property
    def skipped(self) -> int:
        return sum(self.skipped_by_split.values())


def read_labelled(
    source: Any,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] | None = None,
    archive: FilePath | None = None,
    tally: Tally | None = None,
) -> Labelled:
    """A folder whose files are named for splits gives those; anything else is the split "all".

    `source` is a path, several, or a table of any library.
    Labels that are among `known_labels`, a model's, take their order.
    """
    is_paths = isinstance(source, list | tuple) and all(isinstance(s, FilePath) for s in source)
    if is_paths or isinstance(source, FilePath):
        splits = read_splits(source, options, archive, tally or Tally())
    else:
        splits = {"all": list(batches_of(source, options))}
    splits = {name: list(map(without_predicted_labels, split)) for name, split in splits.items()}
    batches = [posts for split in splits.values() for posts in split]
    for posts in batches:
        if posts.label is None and posts.first_row == 0 and len(posts):
            raise posts.no_column("label")
    name = str(source) if isinstance(source, FilePath) else batches[0].origin
    values = {value for posts in batches for value in _labels_of(posts).drop_null().to_pylist()}
    labels, ids = resolve_labels(
        values, known=known_labels, label_names=options.label_names, source=name
    )
    tables, skipped, skipped_ids = {}, {}, set()
    for split, split_batches in splits.items():
        table = concatenate([_labelled_table(posts, ids) for posts in split_batches])
        usable = table["label"].is_valid()
        tables[split] = table.filter(usable)
        skipped[split] = len(table) - len(tables[split])
        if "id" in table.column_names:
            skipped_ids.update(table["id"].filter(pc.invert(usable)).drop_null().to_pylist())
    if not any(map(len, tables.values())):
        raise MedIntakeError(f"{name}: no row has both a post and a label.")
    tables = {split: table for split, table in tables.items() if len(table)}
    return Labelled(labels, tables, skipped, frozenset(skipped_ids))


def _labels_of(posts: Posts) -> pa.Array:
    """Null where there is no post, so that a row of totals does not add a class."""
    if posts.label is None:
        return pa.nulls(len(posts), pa.string())
    return pc.if_else(posts.text.is_valid(), posts.label, literal(None))


def _labelled_table(posts: Posts, ids: dict[str, int]) -> pa.Table:
    positions = pc.index_in(_labels_of(posts), string_array(list(ids)))
    label = number_array(np.fromiter(ids.values(), np.int64)).take(positions)
    columns = {"text": posts.text, "label": label}
    if posts.id is not None:
        columns["id"] = posts.id
    # A column of one of these names is kept, as `input_<name>`, only if the user chose another.
    replaced = [
        name
        for name in posts.table.column_names
        if (role := name.casefold()) in columns
        and (getattr(posts.options, f"{role}_column") or role).casefold() == role
    ]
    return with_columns(posts.table.drop_columns(replaced), columns)
