"""The counts and rates that every line of a table has. docs/report.md defines them."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from ...data import LABELS
from ...model.decoding_drug_use import STATUSES
from .frames import MISSING, Frame, Groups, count, floats, group_ids
from .histories import status_in
from .rates import Evidence, Lines, Rate, counted_share, validated_share
from .sampling import STRATA
from .scan_rows import STOPPED, TAKING, ScanRows
from .validation import OUTCOMES

Columns = dict[str, pa.Array | np.ndarray]

# Each rate's part and whole, among `OUTCOMES`. None is all posts.
RATES = {
    "use_rate": ("used", None),
    "intake_rate": ("intake", None),
    "reaction_rate": ("intake_reaction", "intake"),
    "used_reaction_rate": ("used_reaction", "used"),
}


def outcome_columns(rows: Frame) -> Frame:
    """The scan's answer and probability for those of `OUTCOMES` that it does not give itself."""
    return {
        "intake_reaction": rows["intake"] & rows["reacted"],
        "used_reaction": rows["used"] & rows["reacted"],
        "p_intake_reaction": rows["p_intake"] * rows["p_adr"],
        "p_used_reaction": rows["p_used"] * rows["p_adr"],
    }


def figures(scan: ScanRows, lines: Frame, size: int, *, with_statuses: bool = False) -> Columns:
    """`lines` has the `index` of a row of the scan, and its `line` in a table of `size` lines."""
    # Rows are in order of person and post, and stay so within each line.
    keys = np.sort(lines["line"].astype(np.int64) << 32 | lines["index"])
    lines = {"line": (keys >> 32).astype(np.int32), "index": keys & 0xFFFFFFFF}
    columns = _post_figures(scan, lines, size) | _people_figures(scan, lines, size, with_statuses)
    if scan.has_statuses:
        return columns
    unknown = [name for name in columns if name.startswith(("use_", "used", "people_"))]
    unknown += list(columns)[list(columns).index(STATUSES[0]) :] if with_statuses else []
    return columns | {name: pa.nulls(size, pa.array(columns[name]).type) for name in unknown}


def posts_of(rows: Frame, lines: Frame) -> Frame:
    """A post with several drugs on one line counts once, for what holds of any of them."""
    index, line = lines["index"], lines["line"]
    person = rows["person"][index]
    posts = Groups(group_ids(line, person), rows["post"][index])
    highest = [name for name in rows if name.startswith(("true_", "weight_", "stratum"))]
    highest += [f"p_{outcome}" for outcome in OUTCOMES] if highest else []
    return {
        "line": posts.same(line),
        "person": posts.same(person),
        "label": posts.min(rows["label"][index]),
        **{name: posts.any(rows[name][index]) for name in OUTCOMES},
        **{name: posts.max(rows[name][index]) for name in highest},
    }


def rates_of(posts: Frame, size: int, names: Collection[str] = tuple(RATES)) -> dict[str, Rate]:
    lines = Lines(posts["line"], posts["person"], size)
    if "stratum" not in posts:
        everything = np.ones(len(posts["line"]), bool)
        return {
            name: counted_share(lines, posts[part], posts[whole] if whole else everything)
            for name, (part, whole) in RATES.items()
            if name in names
        }

    def evidence(outcome: str) -> Evidence:
        strata = [posts["stratum"] == stratum for stratum in range(STRATA)]
        predictors = np.stack([*strata, posts[f"p_{outcome}"]], axis=1, dtype=np.float32)
        return Evidence(predictors, posts[f"true_{outcome}"])

    return {
        name: validated_share(
            lines, posts[f"weight_{part}"], evidence(part), evidence(whole) if whole else None
        )
        for name, (part, whole) in RATES.items()
        if name in names
    }


def _post_figures(scan: ScanRows, lines: Frame, size: int) -> Columns:
    posts = posts_of(scan.rows, lines)
    line, rates = posts["line"], rates_of(posts, size)

    def rate(name: str) -> Columns:
        suffixes = ("", "_low", "_high")
        return {name + s: floats(column) for s, column in zip(suffixes, rates[name], strict=True)}

    basis = pa.repeat("counted", size)
    if "stratum" in posts:
        has_rate = np.any([~np.isnan(rate.value) for rate in rates.values()], axis=0)
        basis = pa.array(["too few labels", "validated"]).take(has_rate.astype(np.int8))
    return {
        "posts": count(line, size),
        **{label: count(line, size, posts["label"] == i) for i, label in enumerate(LABELS)},
        **rate("intake_rate"),
        "reactions": count(line, size, posts["intake_reaction"]),
        **rate("reaction_rate"),
        "used": count(line, size, posts["used"]),
        **rate("use_rate"),
        "used_with_reaction": count(line, size, posts["used_reaction"]),
        **rate("used_reaction_rate"),
        "basis": basis,
    }


def _people_figures(scan: ScanRows, lines: Frame, size: int, with_statuses: bool) -> Columns:
    def column(name: str) -> np.ndarray:
        return scan.rows[name][lines["index"]]

    people = Groups(lines["line"], column("person"))
    pairs = Groups(people.ids, column("drug"))
    line = people.same(lines["line"])

    def with_this_drug(flags: np.ndarray) -> np.ndarray:
        """For each row, whether the same person has such a row for the same drug."""
        return pairs.any(flags)[pairs.ids]

    is_known, reacted = column("user_key") != MISSING, column("used_reaction")
    took = is_known & column("intake")
    authors = {
        "users": is_known,
        "takers": took,
        "takers_with_reaction": took & with_this_drug(column("reacted")),
    }
    kinds = authors | {
        "people": np.ones(len(took), bool),
        "people_used": column("used"),
        "people_with_reaction": reacted,
    }
    columns: Columns = {name: count(line, size, people.any(rows)) for name, rows in kinds.items()}
    if not scan.has_users:
        columns |= dict.fromkeys(authors, pa.nulls(size, pa.int64()))
    if not with_statuses:
        return columns

    latest, stopped = (
        status_in(pairs.max(column("recency")))[pairs.ids],
        column("status") == STOPPED,
    )
    status = people.min(latest)
    stops = {
        "ever_stopped": stopped,
        "restarted": stopped & (latest == TAKING),
        "stopped_with_reaction": stopped & with_this_drug(reacted),
        "switched": column("next_drug") != MISSING,
    }
    columns |= {name: count(line, size, status == i) for i, name in enumerate(STATUSES)}
    return columns | {name: count(line, size, people.any(rows)) for name, rows in stops.items()}
