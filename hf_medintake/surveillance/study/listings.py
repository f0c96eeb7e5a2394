"""The tables that list rows and people, from which any figure can be counted again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data import LABELS
from ...data.sources.times import NO_TIME
from ...model.decoding_drug_use import STATUSES
from .frames import MISSING, group_by, named, take
from .histories import status_in
from .scan_rows import ScanRows
from .signals import Reports
from .times import Calendar

_NEVER = np.iinfo(np.int64).max


def counted_rows(scan: ScanRows, reports: Reports, calendar: Calendar) -> pa.Table:
    names = ("row", "post", "person", "drug", "brand", "time", "status", "label", "reacted")
    order = np.argsort(scan.rows["row"], kind="stable")
    rows = take(scan.rows, order, [*names, "is_latest", "is_stop", "next_drug"])
    return pa.table(
        {
            "row": rows["row"],
            "post": named(rows["post"], scan.names["post"]),
            "person": rows["person"],
            "drug": named(rows["drug"], scan.names["drug"]),
            "brand": named(rows["brand"], scan.names["brand"]),
            "period": named(calendar.place(rows["time"]), pa.array(calendar.starts)),
            "status": _statuses(scan, rows["status"]),
            "label": named(rows["label"], pa.array(LABELS)),
            "has_reaction": rows["reacted"],
            "reactions": reports.lists("index", order),
            "is_latest": rows["is_latest"] & scan.has_statuses,
            "is_stop": rows["is_stop"],
            "next_drug": named(rows["next_drug"], scan.names["drug"]),
        }
    )


def timeline(scan: ScanRows, reports: Reports) -> pa.Table:
    """A row for each known author and each drug that they used."""
    rows = scan.rows
    intakes = np.where(rows["intake"], rows["time"], NO_TIME)
    columns = rows | {
        "first": np.where(intakes == NO_TIME, _NEVER, intakes),
        "last": intakes,
        "stopped": np.where(rows["is_stop"], rows["time"], NO_TIME),
    }
    highest = ["user_key", "drug", "last", "stopped", "recency", "next_drug"]
    pairs = group_by(
        columns, ["pair"], min=["first"], max=highest, sum=["intake", "reacted"], any=["used"]
    )
    pairs = take(pairs, (pairs["user_key"] != MISSING) & (pairs["used"] | (pairs["intake"] > 0)))
    table = pa.table(
        {
            "user": user_names(scan, pairs["user_key"]),
            "drug": named(pairs["drug"], scan.names["drug"]),
            "first_intake": moments(np.where(pairs["first"] == _NEVER, NO_TIME, pairs["first"])),
            "last_intake": moments(pairs["last"]),
            "count": pairs["intake"].astype(np.int64),
            "posts_with_reaction": pairs["reacted"].astype(np.int64),
            "status": _statuses(scan, status_in(pairs["recency"])),
            "stopped_at": moments(pairs["stopped"]),
            "next_drug": named(pairs["next_drug"], scan.names["drug"]),
            "reactions": reports.lists("pair", pairs["pair"]),
        }
    )
    return table.sort_by([("user", "ascending"), ("drug", "ascending")])


def user_names(scan: ScanRows, user_keys: np.ndarray) -> pa.Array:
    users = scan.cells["user"].take(scan.rows["position"])
    by_key = pa.table({"key": scan.rows["user_key"], "user": users}).group_by("key")
    found = by_key.aggregate([("user", "min")])
    return found["user_min"].take(pc.index_in(user_keys, found["key"])).combine_chunks()


def moments(seconds: np.ndarray) -> pa.Array:
    return pa.array(seconds, pa.timestamp("s", "UTC"), mask=seconds == NO_TIME)


def _statuses(scan: ScanRows, statuses: np.ndarray) -> pa.Array:
    return named(np.where(scan.has_statuses, statuses, MISSING), pa.array(STATUSES))
