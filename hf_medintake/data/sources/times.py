"""When a post was written, in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from ..formats.arrays import string_array
from .fields import Fields, join, only

NO_TIME = -1

# Anything else is a placeholder or a misreading. The span is also narrow enough that no number
# is a time in two units.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1990, 2100))
_MISSING = {"na", "n/a", "#n/a", "nan", "nat", "none", "null", "<na>"}
# Not 1.70531E+12, which is what Excel leaves of a number after rounding it.
_EPOCH = re.compile(r"\d{9,19}(\.\d*)?|\d(\.\d+)?(e\+?|E)\d\d?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([+-]\d{4}|UTC) (\d{4})")
_DATE_AND_HOUR = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d")  # Or an epoch after 2030
_SHORT_HOUR = re.compile(r"(?<= )(\d\d?)(:\d\d[\d:.]*) ?(?:([AP])M)?", re.IGNORECASE)
_DATE = r"^(\d+[-/.]\d+[-/.]\d+)([ T]00:00:00(\.0*)?Z?)?$"  # Excel's date cell has a midnight.
_CLOCK = r"(?i)^\d\d?:\d\d[\d:.]*( ?[ap]m)?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?$"


def date_and_clock(times: pa.Array, fields: Fields) -> pa.Array:
    """A date and a time of day may have a column each."""
    if not fields.has("time"):
        return times
    dates = pc.replace_substring_regex(only(times, _DATE), _DATE, r"\1")
    return pc.coalesce(join(dates, only(fields.first("time"), _CLOCK), between=" "), times)


def in_utc(times: pa.Array) -> pa.Array:
    """As 2024-01-15T10:30:00Z. A time that could only be guessed at stays as it was written."""
    return string_array([_in_utc(text) for text in times.to_pylist()])


def _in_utc(text: str | None) -> str | None:
    if (seconds := parse_time(text)) is None:
        return text
    if seconds == NO_TIME:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def parse_time(text: str | None, time_format: str | None = None) -> int | None:
    """Seconds since 1970, `NO_TIME` if the time is missing, or None if it cannot be read."""
    if text is None or text.casefold() in _MISSING:
        return NO_TIME
    try:
        seconds = _seconds(text, time_format)
    except (ValueError, OverflowError):
        return None
    return int(seconds) if _EARLIEST <= seconds < _LATEST else None


def _seconds(text: str, time_format: str | None) -> float:
    if time_format:
        with suppress(ValueError, re.error):  # Files that were scanned together may differ.
            return _timestamp(datetime.strptime(text, time_format))
    if _DATE_AND_HOUR.fullmatch(text):
        raise ValueError(text)
    if _EPOCH.fullmatch(text):
        number = float(text)
        return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if number / unit < _LATEST), 0)
    if twitter := _TWITTER.fullmatch(text):
        # `strptime` is several times slower, and reads month names in the machine's language.
        month, day, clock, zone, year = twitter.groups()
        text = f"{year}-{_MONTHS.index(month) + 1:02}-{day} {clock} {zone}"
    text = _SHORT_HOUR.sub(_on_24_hours, text.removesuffix(" UTC").replace("/", "-"), count=1)
    return _timestamp(datetime.fromisoformat(text))


def _on_24_hours(clock: re.Match[str]) -> str:
    hour, rest, half = clock.groups()
    return f"{int(hour) % 12 + 12 * (half in 'Pp') if half else int(hour):02}{rest}"


def _timestamp(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
