"""The calendar period that a time falls in. Everything is in UTC."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ...data.sources.times import NO_TIME
from ...errors import MedIntakeError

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


@dataclass(frozen=True)
class Calendar:
    period: str
    starts: np.ndarray  # Each period's first day
    is_partial: np.ndarray  # Whether the posts begin or end within it
    first_day: date | None
    last_day: date | None

    @classmethod
    def of(cls, times: np.ndarray, period: str | None) -> "Calendar":
        times = times[times != NO_TIME]
        period = choose_period(times, period)
        starts = calendar(times, period)
        is_partial = np.zeros(len(starts), bool)
        if not len(times):
            return cls(period, starts, is_partial, None, None)
        ends = np.array([times.min(), times.max()])
        first, last = day_of(ends)
        is_partial[0] = first > starts[0]
        is_partial[-1] |= calendar(ends + SECONDS_IN_A_DAY, period)[-1] == starts[-1]
        return cls(period, starts, is_partial, first.item(), last.item())

    def place(self, times: np.ndarray) -> np.ndarray:
        """Each time's period, by its place in `starts`; -1 for `NO_TIME`."""
        return (self.starts.searchsorted(day_of(times), "right") - 1).astype(np.int32)


def day_of(times: np.ndarray) -> np.ndarray:
    return (times // SECONDS_IN_A_DAY).astype("datetime64[D]")


def choose_period(times: np.ndarray, wanted: str | None) -> str:
    """By default, the shortest period that still gives a legible chart."""
    if wanted is None:
        fitting = (name for name in _PERIODS if len(calendar(times, name)) <= _MOST_PERIODS)
        return next(fitting, "year")
    if wanted not in _PERIODS:
        raise MedIntakeError(f"`period=` is one of {', '.join(_PERIODS)}, not {wanted!r}.")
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
