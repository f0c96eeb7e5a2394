"""The numbers behind the page's SVG charts; templates/charts.html draws them."""

import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...data.formats.arrays import string_array

Row = dict[str, Any]
_MOST_STEPS = 5


def ticks(highest: float) -> list[int]:
    """Round whole numbers from 0 to `highest` or just beyond."""
    highest = max(highest, 1)
    power = 10 ** max(math.floor(math.log10(highest / _MOST_STEPS)), 0)
    step = next(power * n for n in (1, 2, 5, 10) if power * n * _MOST_STEPS >= highest)
    return list(range(0, math.ceil(highest) + step, step))


def percent_ticks(rows: Sequence[Row], rate: str) -> list[int]:
    """An axis with room for every interval, and for every uncorrected share."""
    tops = [max(row[f"{rate}_high"] or 0, as_labelled(row, rate)) for row in rows]
    return ticks(100 * max(tops, default=0))


def as_labelled(row: Row, rate: str) -> float:
    """What counting labels gives in place of this corrected rate."""
    part, whole = ("intake", "posts") if rate == "intake_rate" else ("reactions", "intake")
    return row[part] / max(row[whole], 1)


def trends(cells: pa.Table, drugs: Sequence[Row], periods: Sequence[Row]) -> dict[str, list[int]]:
    """For each of these drugs, its intake posts in every period."""
    positions = {row["period"]: index for index, row in enumerate(periods)}
    series = {row["drug"]: [0] * len(periods) for row in drugs}
    shown = cells.filter(pc.is_in(cells["drug"], string_array(list(series))))
    for cell in shown.select(["drug", "period", "intake"]).to_pylist():
        series[cell["drug"]][positions[cell["period"]]] = cell["intake"]
    return series
