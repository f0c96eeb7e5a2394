"""When a post was written, in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

NO_TIME = -1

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
