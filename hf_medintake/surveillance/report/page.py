"""The report: one HTML page that holds its own styles and charts, and no script."""

from datetime import date
from typing import Any

import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..study.summary import Summary
from . import charts

_MOST_DRUGS = 25
_MOST_USER_ROWS = 50
_PERIOD_FORMATS = {"day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y", "year": "%Y"}


def render_page(summary: Summary) -> str:
    """The page names users, or quotes posts, only if `summarize` was asked to show them."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=_percent,
        period=lambda start: _period_name(start, summary.period),
    )
    timeline = summary.timeline if summary.shows_users else summary.timeline.slice(0, 0)
    drugs = summary.by_drug.slice(0, _MOST_DRUGS).to_pylist()
    periods = summary.over_time.to_pylist()
    return environment.get_template("report.html").render(
        summary=summary,
        charts=charts,
        overall=summary.overall.to_pylist()[0],
        drugs=drugs,
        periods=periods,
        trends=charts.trends(summary.by_drug_over_time, drugs, periods),
        timeline=_busiest(timeline),
    )


def _busiest(timeline: pa.Table) -> list[dict[str, Any]]:
    rows = timeline.sort_by([("count", "descending")]).slice(0, _MOST_USER_ROWS)
    for name in ("first_intake", "last_intake"):
        rows = rows.set_column(rows.column_names.index(name), name, rows[name].cast("date32"))
    return rows.to_pylist()


def _percent(share: float) -> str:
    """Small shares keep a decimal, so that they do not all read as 0%."""
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def _period_name(start: date, period: str) -> str:
    if period == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    return start.strftime(_PERIOD_FORMATS[period]).lstrip("0")
