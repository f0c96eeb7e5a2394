"""twint's CSV, JSON and DataFrame. Its times are those of the scraper's own clock."""

import pyarrow as pa
import pyarrow.compute as pc

from ...formats.arrays import string_array
from .. import quotations
from ..fields import Fields, join, only
from ..identity import tweet_identity
from ..source import NUMBER, TRUE, Source
from ..times import date_and_clock

_WINTER = {"PST": -8, "MST": -7, "CST": -6, "EST": -5, "GMT": 0, "WET": 0, "CET": 1, "EET": 2}
_SUMMER = {"PDT": -7, "MDT": -6, "CDT": -5, "EDT": -4, "BST": 1, "WEST": 1, "CEST": 2, "EEST": 3}
_HOURS = _WINTER | _SUMMER | {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


def _read_time(times: pa.Array, fields: Fields) -> pa.Array:
    offsets = only(fields.first("timezone"), r"^[+-]?\d{1,4}$").to_pylist()
    zones = map(_zone, fields.first("created_at").to_pylist(), offsets)
    local = date_and_clock(fields.first("date"), fields)
    epoch = only(times, r"^\d{10}")  # In its DataFrame, and in old versions
    return pc.coalesce(epoch, join(local, string_array(list(zones))), times)


def _zone(created_at: str | None, offset: str | None) -> str | None:
    """`timezone` is the offset on the day of scraping, so summer time can put it an hour out.

    The zone's name is right for the tweet's day, but may be another country's as well: CST.
    """
    if offset is None:
        return None
    named = _HOURS.get((created_at or "").rpartition(" ")[2])
    is_near = named is not None and abs(100 * named - int(offset)) <= 100
    return f"{100 * (named or 0) if is_near else int(offset):+05}"


TWINT = Source(
    name="twint",
    recognises=lambda fields: all(map(fields.has, ("tweet", "timezone", "date", "username"))),
    text=("tweet",),
    id=("id",),
    user=("user_id_str", "user_id", "username"),
    time=("created_at", "date"),
    read_time=_read_time,
    identify=lambda fields: tweet_identity(fields.first("id")),
    not_own={"retweet": TRUE, "user_rt_id": NUMBER},
    quotations=quotations.in_tweet,
)
