"""Predictions as columns beside the input, and as the shared task's run file."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError, listing
from ..formats import files
from ..formats.arrays import number_array, string_array
from ..formats.cells import as_strings
from ..formats.formulas import unguard_formulas
from ..sources.posts import Posts
from .labels import LABELS, smm4h_label

_RUN_LINE = re.compile(r'\s*+"?([^\t,;"]+?)"?(?:\s*[\t,;]\s*+|\s+)"?([^\s,;"]*)"?\s*')


def with_predictions(posts: Posts, probabilities: np.ndarray, labels: Sequence[str]) -> pa.Table:
    """The input's columns, then `label`, `score` and `p_<class>`; null where a row is NaN."""
    valid = ~np.isnan(probabilities).any(axis=1)
    columns = {
        "label": _best(probabilities, labels),
        "score": number_array(probabilities.max(axis=1), valid),
    }
    for index, label in enumerate(labels):
        columns[f"p_{label}"] = number_array(probabilities[:, index], valid)
    return with_columns(posts.table, columns)


def with_columns(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    """Adds columns. One that has such a name already, in any case, becomes `input_<name>`."""
    added = {name.casefold() for name in columns}
    taken = added | {name.casefold() for name in table.column_names}
    names: list[str] = []
    for name in table.column_names:
        if name.casefold() in added or name in names:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        names.append(name)
    return pa.table([*table.columns, *columns.values()], names=[*names, *columns])


def without_predicted_labels(posts: Posts) -> Posts:
    """Drops a model's own `label`, known by the `p_<class>` beside it: it is not the truth.

    The user may name that column all the same, having corrected it.
    """
    if posts.options.label_column is not None:
        return posts
    names = {name.casefold() for name in posts.table.column_names}

    def is_predicted(index: int, name: str) -> bool:
        prefix, label, rest = name.casefold().rpartition("label")
        if not label or rest:
            return False
        classes = as_strings(posts.table.column(index).combine_chunks()).unique().drop_null()
        return any(f"{prefix}p_{value}".casefold() in names for value in classes.to_pylist())

    predicted = [n for i, n in enumerate(posts.table.column_names) if is_predicted(i, n)]
    if not predicted:
        return posts
    rest = replace(posts, rows=posts.table.drop_columns(predicted))
    if rest.label is None:
        raise MedIntakeError(
            f"{posts.origin}: {predicted[-1]!r} holds a model's own predictions, not true labels; "
            "add a column of those, such as 'gold', or name yours with `label_column=`."
        )
    return rest


def _best(probabilities: np.ndarray, names: Sequence[str]) -> pa.Array:
    best = number_array(probabilities.argmax(axis=1), ~np.isnan(probabilities).any(axis=1))
    return string_array(names).take(best)


def run_file_rows(posts: Posts, probabilities: np.ndarray, labels: Sequence[str]) -> pa.Table:
    """Id and class 1, 2 or 3, for `write_table(format="run")`. A missing post has no class."""
    if sorted(labels) != sorted(LABELS):
        raise MedIntakeError(f"A run file is for {listing(LABELS)}, not {listing(labels)}.")
    ids = posts.id if len(posts) else string_array([])
    if ids is None:
        raise posts.no_column("id")
    unusable = pc.or_kleene(ids.is_null(), pc.match_substring_regex(ids, r'[\t\r\n,;"]'))
    if unusable.true_count:
        row = posts.first_row + pc.indices_nonzero(unusable)[0].as_py() + 1
        raise MedIntakeError(f"{posts.origin}: post {row:,} has no id that a run file can hold.")
    classes = _best(probabilities, [str(LABELS.index(label) + 1) for label in labels])
    return pa.table([ids, classes], names=["id", "class"])


def read_run(path: files.FilePath, gold: pa.Table, *, ignore: Collection[str] = ()) -> np.ndarray:
    """The run's class for each gold row, as an index into `LABELS`.

    `ignore` holds ids that the run may have although `gold` does not: `Labelled.skipped_ids`.
    """
    name = files.name_of(path)
    if "id" not in gold.column_names or gold["id"].null_count:
        raise MedIntakeError("Scoring a run needs an id for each gold row; use `id_column=`.")
    ids = gold["id"].to_pylist()
    if len(set(ids)) < len(ids):
        raise MedIntakeError("Gold rows share an id; name a unique column with `id_column=`.")
    run = _read_classes(path, name)
    known = {*ids, *ignore}
    faults = {
        "ids that are not in the gold data": [id for id in run if id not in known],
        "gold ids that have no class": [id for id in ids if run.get(id) is None],
    }
    for fault, found in faults.items():
        if found:
            raise MedIntakeError(f"{name}: {fault}: {listing(found, most=3)}.")
    return np.array([run[id] for id in ids], dtype=np.int64)


def _read_classes(path: files.FilePath, name: str) -> dict[str, int | None]:
    lines = list(files.lines_of(path))
    run: dict[str, int | None] = {}
    for number, line in enumerate(unguard_formulas(string_array(lines)).to_pylist(), 1):
        if not line.strip():
            continue
        match = _RUN_LINE.fullmatch(line) if len(line) < 500 else None
        label = smm4h_label(match[2]) if match else None
        if not match or (match[2] and label is None):
            raise MedIntakeError(
                f"{name}, line {number}: expected an id and a class 1, 2 or 3, with no header."
            )
        if match[1] in run:
            raise MedIntakeError(f"{name}, line {number}: the id {match[1]!r} occurs twice.")
        run[match[1]] = None if label is None else LABELS.index(label)
    return run
