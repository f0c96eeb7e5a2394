"""The rows and posts that the page shows behind its figures."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..study.summary import Summary

_MOST_ROWS = 20_000
# They would link one person's rows to each other, or a row to a post.
_PRIVATE = ["post", "person"]
# Every figure is made of rows that are alike in one of these ways.
_KINDS = (
    ["drug", "status", "label", "has_reaction", "is_latest"],
    ["drug", "period", "status"],
    ["drug", "next_drug"],
    ["brand", "status"],
)


def traced_rows(rows: pa.Table) -> tuple[pa.Table, bool]:
    """All rows if they are few, and whether they are; or else one of each kind, commonest first."""
    rows = rows.drop_columns(_PRIVATE)
    if len(rows) <= _MOST_ROWS:
        return rows, True
    numbered = rows.append_column("index", pa.arange(0, len(rows)))
    lists = rows["reactions"].combine_chunks()
    told = numbered.select(["drug", "index"]).take(lists.value_parent_indices())
    kinds = pa.concat_tables(
        [
            _firsts(told.append_column("reaction", lists.flatten()), ["drug", "reaction"]),
            *(_firsts(numbered, columns) for columns in _KINDS),
        ]
    )
    kinds = kinds.sort_by([("count_all", "descending"), ("index_min", "ascending")])
    return rows.take(pc.unique(kinds["index_min"])[:_MOST_ROWS]), False


def _firsts(rows: pa.Table, columns: list[str]) -> pa.Table:
    groups = rows.group_by(columns, use_threads=False)
    return groups.aggregate([("index", "min"), ([], "count_all")]).drop_columns(columns)


def quoted_posts(summary: Summary) -> pa.Table:
    """Each example beside its row, so that a figure's filter finds its posts too."""
    rows, examples = summary.rows.drop_columns(_PRIVATE), summary.examples
    wanted = pa.array([example.row for example in examples], pa.int64())
    indices = np.flatnonzero(pc.is_in(rows["row"], wanted))
    keys = zip(*rows.select(["row", "drug"]).take(indices).to_pydict().values(), strict=True)
    index_of = dict(zip(keys, indices, strict=True))
    posts = rows.take(np.array([index_of[post.row, post.drug] for post in examples], np.int64))
    for name in ("day", "user", "pieces"):
        posts = posts.append_column(name, pa.array([getattr(post, name) for post in examples]))
    return posts
