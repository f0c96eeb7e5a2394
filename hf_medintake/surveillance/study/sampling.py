"""The design of a validation sample: whole posts, drawn at random within strata."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pyarrow.compute as pc

from .frames import count, rank_in_group
from .scan_rows import ScanRows

# What the scan says of a post: no use, use, an intake, or either with a reaction.
STRATA = 4


@dataclass(frozen=True)
class Design:
    """It follows from the scan alone, so a sheet need not give the scan's answers away."""

    post_of_row: np.ndarray  # From 0
    strata: np.ndarray  # Of each post
    code: str  # Changes with the posts and their strata

    @classmethod
    def of(cls, scan: ScanRows) -> "Design":
        rows = scan.rows
        stratum = np.where(rows["intake"], 2, rows["used"]).astype(np.int8)
        stratum[(stratum > 0) & rows["reacted"]] = 3
        distinct, post_of_row = np.unique(rows["post"], return_inverse=True)
        strata = np.zeros(len(distinct), np.int8)
        np.maximum.at(strata, post_of_row, stratum)
        keys = scan.names["post"].take(distinct)
        code = blake2b(strata.tobytes(), digest_size=5)
        if len(keys):
            code.update(keys.buffers()[2][: pc.sum(pc.binary_length(keys)).as_py()])
        return cls(post_of_row, strata, "s" + code.hexdigest())

    def draw(self, size: int, seed: int) -> np.ndarray:
        """`size` rows of the scan, with each post's together and the posts in random order.

        A stratum's share is as the root of its size, so that rare answers are checked too.
        """
        generator = np.random.default_rng(seed)
        ranks = rank_in_group(self.strata, generator.random(len(self.strata)))
        shuffled = generator.permutation(len(self.strata))
        queue = np.argsort(ranks / np.sqrt(count(self.strata, STRATA))[self.strata], kind="stable")
        lengths = count(self.post_of_row, len(self.strata))
        is_drawn = np.zeros(len(self.strata), bool)
        for post in queue:
            if lengths[post] <= size:
                is_drawn[post], size = True, size - lengths[post]
            if not size:
                break
        rows = np.flatnonzero(is_drawn[self.post_of_row])
        return rows[np.argsort(shuffled[self.post_of_row[rows]], kind="stable")]

    def weights(self, labelled: np.ndarray) -> np.ndarray:
        """How many posts each stands for, given how much of its stratum's sample it counts as."""
        sampled = np.flatnonzero(np.bincount(self.strata, labelled, STRATA))
        if not len(sampled):
            return np.zeros(len(labelled))
        # A sheet that is only begun may lack a rare stratum, which then joins the nearest.
        strata = sampled[np.abs(np.arange(STRATA)[:, None] - sampled).argmin(axis=1)][self.strata]
        return labelled * count(strata, STRATA)[strata] / np.bincount(strata, labelled)[strata]
