"""The calendar period that a time falls in. Everything is in UTC."""

import numpy as np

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
