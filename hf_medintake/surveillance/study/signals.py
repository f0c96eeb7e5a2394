"""Named reactions, and which of them are reported disproportionately for a drug.

A report is one person's use of one drug, however many posts tell of it.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import stats

from .frames import Frame, count, floats, group_by, join, look_up, select, take
from .levels import Level, long_table
from .rates import Z, wilson
from .scan_rows import ScanRows
from .settings import Settings


@dataclass(frozen=True)
class Reports:
    uses: Frame  # `pair`, `person`, `drug` and `brand`, for each brand that a report names
    reactions: Frame  # The same for each `reaction`, its row's `index`, and whether `stopped`
    terms: pa.Array

    @classmethod
    def of(cls, scan: ScanRows) -> "Reports":
        rows, keys = scan.rows, ["pair", "person", "drug", "brand"]
        phrases, terms = scan.phrases("reactions")
        reactions = take(rows, phrases["index"], keys) | {"reaction": phrases["phrase"]}
        reactions["index"] = phrases["index"]
        reactions["stopped"] = np.isin(reactions["pair"], rows["pair"][rows["is_stop"]])
        return cls(group_by(take(rows, rows["used"], keys), keys), reactions, terms)

    def lists(self, key: str, wanted: np.ndarray) -> pa.Array:
        """The distinct reactions of each of these rows, by `index`, or reports, by `pair`."""
        found = select(self.reactions, key, "reaction")
        keys = np.unique(found[key].astype(np.int64) << 32 | found["reaction"])
        sizes = count(keys >> 32, wanted.max(initial=-1) + 1)
        offsets = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, self.terms.take(keys & 0xFFFFFFFF)).take(wanted)


def reaction_table(reports: Reports, level: Level) -> pa.Table:
    users = group_by(level.lines(reports.uses), ["line", "person"])
    found = _counted(level.lines(reports.reactions), "person", ["line", "reaction"], "stopped")
    people_used = count(users["line"], len(level.names))[found["line"]]
    share = wilson(found["count"] / people_used, people_used)
    columns = {
        "reaction": reports.terms.take(found["reaction"]),
        "people": found["count"],
        "people_used": people_used,
        **dict(zip(("share", "share_low", "share_high"), share, strict=True)),
        "stopped": found["stopped"].astype(np.int64),
    }
    return long_table(level, found["line"], columns)


def signal_table(
    reports: Reports, level: Level, is_comparator: np.ndarray, settings: Settings
) -> pa.Table:
    """`is_comparator` is for each drug. A line is compared with those that are not its own."""
    size, keys = len(level.names), ["line", "reaction"]
    uses = reports.reactions if settings.signals_among == "reporters" else reports.uses
    reactions = level.lines(reports.reactions)
    found = _counted(reactions, "person", keys)
    found = take(found, found["count"] >= settings.min_count)
    own = count(group_by(level.lines(uses), ["line", "pair"])["line"], size)

    by_drug = count(group_by(uses, ["drug", "pair"])["drug"], len(is_comparator)) * is_comparator
    of_line = np.bincount(level.drugs["line"], by_drug[level.drugs["drug"]], size)
    others = by_drug.sum() - of_line.astype(np.int64)
    found = take(found, others[found["line"]] > 0)

    cells = _counted(reports.reactions, "pair", ["drug", "reaction"])
    cells = take(cells, is_comparator[cells["drug"]])
    totals = np.bincount(cells["reaction"], cells["count"], len(reports.terms)).astype(np.int64)
    overlap = group_by(join(cells, level.drugs, "drug"), keys, sum=["count"])
    a = look_up(_counted(reactions, "pair", keys), "count", select(found, *keys))
    c = totals[found["reaction"]] - look_up(overlap, "count", select(found, *keys))
    b, d = own[found["line"]] - a, others[found["line"]] - c

    # Pairs below the minimum count as tests too, or the tests would be chosen by their results.
    common = _counted(reports.reactions, "person", ["reaction"])["count"] >= settings.min_count
    tests = common.sum() * ((own >= settings.min_count) & (others > 0)).sum()
    p = stats.hypergeom.sf(a - 1, a + b + c + d, a + b, a + c).clip(0, 1)
    q = np.minimum(stats.false_discovery_control(p) * tests / max(len(p), 1), 1)
    ror, low, high = odds_ratio(a, b, c, d)
    columns = {"reaction": reports.terms.take(found["reaction"]), "people": found["count"]}
    columns |= {"a": a, "b": b, "c": c, "d": d, "ror": ror, "ror_low": low, "ror_high": high}
    columns |= {"p": floats(p), "q": floats(q), "is_signal": (q <= settings.fdr) & (low > 1)}
    return long_table(level, found["line"], columns)


def odds_ratio(*cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With Woolf's 95% interval. An empty cell counts as a half."""
    a, b, c, d = (np.maximum(cell, 0.5) for cell in cells)
    ratio, spread = a * d / (b * c), np.exp(Z * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    return ratio, ratio / spread, ratio * spread


def _counted(frame: Frame, unit: str, keys: list[str], *flags: str) -> Frame:
    """The `count` of distinct units with each key, and how many of them ever have each flag."""
    units = group_by(frame, [*keys, unit], any=flags)
    units["count"] = np.ones(len(units[unit]), np.int64)
    return group_by(units, keys, sum=["count", *flags])
