"""Each person's history with a drug: their latest word on it, their stop, and what came next."""

import numpy as np
import pyarrow as pa

from ...data.sources.times import NO_TIME
from .frames import (
    MISSING,
    Frame,
    Groups,
    floats,
    group_by,
    group_ids,
    join,
    rank_in_group,
    select,
    take,
)
from .levels import Level, long_table
from .scan_rows import OTHER_PERSON, STOPPED, TAKING, ScanRows
from .times import SECONDS_IN_A_DAY

_STATUS_BITS = 7


def recency(rows: Frame) -> np.ndarray:
    """The row with the highest gives a person's status; `status_in` gets it back.

    What people say of their own use comes first, then the later post, then the earlier status.
    """
    moment = np.where(rows["status"] < OTHER_PERSON, rows["time"] - NO_TIME + 1, 0)
    return moment << 3 | (_STATUS_BITS - rows["status"])


def status_in(recency: np.ndarray) -> np.ndarray:
    return _STATUS_BITS - (recency & _STATUS_BITS)


def histories(scan: ScanRows, classes: Level, switch_days: int) -> Frame:
    """Columns for the scan's rows. Each person's stop of a drug is one row, marked `is_stop`."""
    rows = scan.rows
    size = len(rows["pair"])
    switches = _switches(scan, classes, switch_days)
    next_drug, wait = np.full(size, MISSING, np.int32), np.full(size, np.nan, np.float32)
    next_drug[switches["index"]] = switches["next_drug"]
    wait[switches["index"]] = switches["wait"] / SECONDS_IN_A_DAY

    stops = np.flatnonzero(rows["status"] == STOPPED)
    # The first stop that led to a switch, or else the first.
    order = rows["time"][stops] + ((next_drug[stops] == MISSING).astype(np.int64) << 40)
    is_stop = np.zeros(size, bool)
    is_stop[stops] = rank_in_group(rows["pair"][stops], order) == 0
    latest, is_latest = recency(rows), np.zeros(size, bool)
    pairs = Groups(rows["person"], rows["drug"])
    candidates = np.where(latest == pairs.max(latest)[pairs.ids], np.arange(size), 0)
    is_latest[pairs.max(candidates)] = True
    return {
        "recency": latest,
        "is_latest": is_latest,
        "is_stop": is_stop,
        "next_drug": np.where(is_stop, next_drug, MISSING),
        "days_to_next": np.where(rows["time"] == NO_TIME, np.nan, wait),
    }


def _switches(scan: ScanRows, classes: Level, switch_days: int) -> Frame:
    """For each stop, by its `index`, the first other drug taken that shares a class or a reason."""
    rows = scan.rows
    reasons, _ = scan.phrases("reasons")
    has_stopped = np.isin(rows["person"], rows["person"][rows["status"] == STOPPED])
    of_class = classes.lines(group_by(take(rows, has_stopped, ["pair", "drug"]), ["pair", "drug"]))
    uses = {
        "pair": np.concatenate([of_class["pair"], rows["pair"][reasons["index"]]]),
        "use": np.concatenate([of_class["line"], len(classes.names) + reasons["phrase"]]),
    }
    # "An SSRI" is not another drug than the sertraline that was stopped.
    class_names = {name.casefold() for name in classes.names.to_pylist()}
    is_class = np.array([drug.casefold() in class_names for drug in scan.drugs], bool)
    is_event = (rows["status"] == STOPPED) | (rows["status"] == TAKING) & ~is_class[rows["drug"]]
    columns = select(rows, "pair", "person", "drug", "status", "time", "post")
    events = take(
        columns | {"index": np.arange(len(is_event), dtype=np.int32)}, is_event & has_stopped
    )
    events = join(events, group_by(uses, ["pair", "use"]), "pair")

    # Without a time, only the same post is known to be neither before nor long after.
    is_undated = events["time"] == NO_TIME
    series = group_ids(np.where(is_undated, events["post"], events["person"]), events["use"])
    series = 2 * series.astype(np.int64) + is_undated
    order = np.lexsort((events["drug"], series << 32 | (events["time"] - NO_TIME)))
    events = take(events | {"series": series}, order, ["series", "time", "drug", "status", "index"])
    stops, takings = (take(events, events["status"] == status) for status in (STOPPED, TAKING))
    # One more, in no series, for the stops after which nothing was taken.
    takings = {name: np.append(column, MISSING) for name, column in takings.items()}

    def moments(events: Frame) -> np.ndarray:
        return events["series"] << 32 | (events["time"] - NO_TIME)

    following = np.searchsorted(moments(takings)[:-1], moments(stops))
    changes = np.flatnonzero(np.diff(takings["drug"])) + 1
    is_same = takings["drug"][following] == stops["drug"]
    following[is_same] = changes[np.searchsorted(changes, following[is_same], "right")]
    taken = take(takings, following)
    wait = taken["time"] - stops["time"]
    is_switch = (taken["series"] == stops["series"]) & (wait <= switch_days * SECONDS_IN_A_DAY)
    found = take({"index": stops["index"], "next_drug": taken["drug"], "wait": wait}, is_switch)
    return take(found, rank_in_group(found["index"], found["wait"] << 24 | found["next_drug"]) == 0)


def switch_table(scan: ScanRows, level: Level) -> pa.Table:
    rows = scan.rows
    columns = ["drug", "brand", "person", "next_drug", "days_to_next"]
    stops = level.lines(take(rows, rows["next_drug"] != MISSING, columns))
    people = group_by(stops, ["line", "next_drug", "person"], min=["days_to_next"])
    people["days_to_next"] = floats(people["days_to_next"])
    groups = pa.table(people).sort_by("days_to_next").group_by(["line", "next_drug"], False)
    found = groups.aggregate([("person", "count"), ("days_to_next", "list")])
    return long_table(
        level,
        found["line"].to_numpy(),
        {
            "next_drug": scan.names["drug"].take(found["next_drug"]),
            "people": found["person_count"],
            "median_days": floats(_medians(found["days_to_next_list"].combine_chunks())),
        },
    )


def _medians(lists: pa.Array) -> np.ndarray:
    """Of sorted lists whose nulls come last. Arrow's own median is approximate."""
    values, starts = lists.flatten().to_numpy(zero_copy_only=False), lists.offsets.to_numpy()[:-1]
    sizes = np.bincount(lists.value_parent_indices(), ~np.isnan(values)).astype(int)
    return (values[starts + np.maximum(sizes - 1, 0) // 2] + values[starts + sizes // 2]) / 2
