"""Choosing the rows to score on: never one that the model, or its ancestor, has trained on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..data import Labelled
from ..data.corpus.seen import fingerprints
from ..errors import MedIntakeError

NOTHING_SEEN = np.empty(0, np.uint32)
_NEVER_HELD_OUT = -1


class Split(NamedTuple):
    train: pa.Table
    validation: pa.Table


def fingerprints_of(rows: pa.Table) -> np.ndarray:
    return fingerprints(rows["text"].to_pylist())


def contents_of(tables: Iterable[pa.Table]) -> list[list[str | int]]:
    """What stands for labelled rows in a `digest`: each table's texts, then its labels."""
    return [table[column].to_pylist() for table in tables for column in ("text", "label")]


def training_rows(data: Labelled) -> pa.Table:
    """Every row that is not in a test split."""
    if not {"train", "all"} & data.splits.keys():
        raise MedIntakeError(f"there is no training split, only {', '.join(data.splits)}")
    tables = [rows for name, rows in data.splits.items() if name != "test"]
    return pa.concat_tables(rows.select(["text", "label"]) for rows in tables)


def choose_split(data: Labelled, *, seen: np.ndarray, seed: int) -> Split:
    """The data's own validation split, less the posts trained on; or else a tenth of the rows."""
    if not {"train", "validation"} <= data.splits.keys():
        return hold_out(training_rows(data), seen=seen, seed=seed)
    train, validation = data.splits["train"], data.splits["validation"]
    is_new = ~np.isin(fingerprints_of(validation), np.union1d(seen, fingerprints_of(train)))
    _require(is_new.sum(), 1)
    return Split(train, validation.filter(is_new))


def hold_out(rows: pa.Table, *, seen: np.ndarray, seed: int) -> Split:
    """About a tenth of the rows, but at most half of those that are new to the model."""
    new_share = 1 - np.isin(fingerprints_of(rows), seen).mean()
    return next(folds(rows, max(round(10 * new_share), 2), seen=seen, seed=seed, needed=2))


def folds(
    rows: pa.Table, count: int, *, seen: np.ndarray, seed: int, needed: int | None = None
) -> Iterator[Split]:
    """Stratified folds. Copies of a post share a fold, and posts in `seen` are only trained on."""
    posts, first_rows, post_of_row = np.unique(
        fingerprints_of(rows), return_index=True, return_inverse=True
    )
    new = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isin(posts, seen)))
    _require(len(new), needed or count)
    by_class = new[np.argsort(rows["label"].to_numpy()[first_rows[new]], kind="stable")]
    fold_of_post = np.full(len(posts), _NEVER_HELD_OUT)
    fold_of_post[by_class] = np.arange(len(by_class)) % count
    for fold in range(count):
        is_held_out = fold_of_post[post_of_row] == fold
        yield Split(rows.filter(~is_held_out), rows.filter(is_held_out))


def _require(new_posts: int, needed: int) -> None:
    if new_posts < needed:
        raise MedIntakeError(
            f"scoring needs at least {needed} different posts that the model has not trained on, "
            f"and there are {new_posts}; add posts, or start from scratch with `preset='paper'`"
        )
