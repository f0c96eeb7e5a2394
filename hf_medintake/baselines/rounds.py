"""Which rows are trained on, which steer the training, and which are scored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..data import Labelled
from ..errors import MedIntakeError
from ..training.splits import (
    NOTHING_SEEN,
    Split,
    choose_split,
    fingerprints_of,
    folds,
    hold_out,
    training_rows,
)

_FEWEST_POSTS = 30


class Round(NamedTuple):
    split: Split
    scored: pa.Table

    @property
    def texts(self) -> list[str]:
        return self.scored["text"].to_pylist()


def choose_rounds(data: Labelled, fold_count: int | None = None) -> tuple[str, list[Round]]:
    """What is scored, in words, and a round for each fold or else just one.

    As in Xiong et al., a validation split that is not scored joins the training rows. A tenth of
    those is then held out, the same tenth for every system and seed.
    """
    rows = training_rows(data)
    _require_posts(rows, fold_count or 0)
    if fold_count:
        name, parts = f"{fold_count} folds", list(_folds(rows, fold_count))
    elif "test" in data.splits:
        name, parts = "the test split", [Split(rows, data.splits["test"])]
    elif "validation" in data.splits:
        name, parts = "the validation split", [choose_split(data, seen=NOTHING_SEEN, seed=0)]
        _require_posts(parts[0].train)
    else:
        name, parts = "a held-out fifth", [next(_folds(rows, 5))]
    rounds = [Round(hold_out(rest, seen=NOTHING_SEEN, seed=0), scored) for rest, scored in parts]
    for split, _ in rounds:
        if len(classes := np.unique(split.train["label"])) < 2:
            raise MedIntakeError(
                f"every post to train on has the label {data.labels[classes[0]]!r}"
            )
    return name, rounds


def _folds(rows: pa.Table, count: int) -> Iterator[Split]:
    return folds(rows, count, seen=NOTHING_SEEN, seed=0)


def _require_posts(rows: pa.Table, at_least: int = 0) -> None:
    needed, posts = max(at_least, _FEWEST_POSTS), len(np.unique(fingerprints_of(rows)))
    if posts < needed:
        raise MedIntakeError(f"comparing needs {needed} different posts, and there are {posts}")
