"""When a post was written, and the calendar period that it falls in. Everything is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from ..errors import MedIntakeError

NO_TIME = -1
SECONDS_IN_A_DAY = 86_400
# Each period's NumPy unit, how many of them it spans, and how long before 1970 one began.
_PERIODS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}
_MOST_PERIODS = 40

# Anything else is a placeholder or a misreading. The span is also narrow enough that no number
# is a time in two units.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1990, 2100))
_MISSING = {"na", "n/a", "#n/a", "nan", "nat", "none", "null", "<na>"}
# Not 1.70531E+12, which is what Excel leaves of a number after rounding it.
_EPOCH = re.compile(r"\d{9,19}(\.\d*)?|\d(\.\d+)?(e\+?|E)\d\d?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([+-]\d{4}|UTC) (\d{4})")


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
    if _EPOCH.fullmatch(text):
        number = float(text)
        return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if number / unit < _LATEST), 0)
    if twitter := _TWITTER.fullmatch(text):
        # `strptime` is several times slower, and reads month names in the machine's language.
        month, day, clock, zone, year = twitter.groups()
        text = f"{year}-{_MONTHS.index(month) + 1:02}-{day} {clock} {zone}"
    return _timestamp(datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-")))


def _timestamp(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def choose_period(times: np.ndarray, wanted: str | None) -> str:
    """By default, the shortest period that still gives a legible chart."""
    if wanted is None:
        fitting = (name for name in _PERIODS if len(calendar(times, name)) <= _MOST_PERIODS)
        return next(fitting, "year")
    if wanted not in _PERIODS:
        raise MedIntakeError(f"--period is one of {', '.join(_PERIODS)}, not {wanted!r}.")
    return wanted


def calendar(times: np.ndarray, period: str) -> np.ndarray:
    """The first day of every period from the earliest time's to the latest's."""
    if not len(times):
        return np.empty(0, "datetime64[D]")
    unit, length, lead = _PERIODS[period]
    ends = np.array([times.min(), times.max()], "datetime64[s]").astype(f"datetime64[{unit}]")
    first, last = ends.astype(np.int64)
    starts = np.arange(first - (first + lead) % length, last + 1, length)
    return starts.astype(f"datetime64[{unit}]").astype("datetime64[D]")
