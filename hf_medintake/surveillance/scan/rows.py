"""The columns of a scan that describe a post, around those that describe a drug in it."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ...data import Posts
from ...data.formats.arrays import number_array, string_array
from ...data.sources.identity import moved

# A kept column may not take one of these names, even from a scan that does without it.
_OPTIONAL = ("id", "user", "user_key", "time", "model", "file")


def scan_rows(
    posts: Posts, which: np.ndarray, of_drugs: Mapping[str, pa.Array], offset: int
) -> pa.Table:
    """`which` says which of `posts` each drug is in. `offset` is added to their positions."""
    places = number_array(which)
    columns = {"row": number_array(posts.positions[which])}
    columns |= {name: column.take(places) for name, column in posts.columns.items()}
    columns |= of_drugs
    for name, column in posts.kept.items():
        while name.casefold() in map(str.casefold, [*columns, *_OPTIONAL]):
            name = f"input_{name}"
        columns[name] = column.take(places)
    return renumbered(pa.table(list(columns.values()), names=list(columns)), offset)


def renumbered(rows: pa.Table, offset: int) -> pa.Table:
    """The same rows, with `offset` more posts before them."""
    if not offset:
        return rows
    numbers = [row + offset for row in rows["row"].to_pylist()]
    keys = list(map(moved, rows["post"].to_pylist(), numbers))
    rows = rows.set_column(0, "row", number_array(np.array(numbers, np.int64)))
    return rows.set_column(1, "post", string_array(keys))
