"""What the page holds of a summary. Each table has first the rows that a reader would miss most."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..study.frames import rank_in_group
from ..study.summary import Summary
from .evidence import quoted_posts, traced_rows
from .packing import as_json, pack

_KB = 1_000
_NAME_COLUMNS = {"class": "drug_class", "drug": "drug", "brand": "brand"}
_UNSHOWN = ["possible_intake", "non_intake", "users", "takers_with_reaction"]
_MOST_TIMELINE_ROWS = 500
_LEADING_REACTIONS = 3


def measures(summary: Summary) -> tuple[str, str, str]:
    """The counts that the page leads with: who named a drug, used it, and had a reaction."""
    if summary.has_statuses:
        return "people", "people_used", "people_with_reaction"
    return "posts", "intake", "reactions"


def most_used(summary: Summary, table: pa.Table) -> pa.Table:
    named, used, reacted = measures(summary)
    return table.sort_by([(name, "descending") for name in (used, reacted, named)])


def page_content(summary: Summary) -> str:
    """JSON for templates/scripts/study.js. The allowances keep the whole page under 5 MB."""
    entries = _entries(summary)
    numbers = entries.select(["level", "name"]).append_column("entry", pa.arange(0, len(entries)))
    rows, is_every_row = traced_rows(summary.rows)
    tables = {
        "overall": (summary.overall, 5 * _KB),
        "accuracy": (summary.accuracy, 5 * _KB),
        "switches": (_numbered(summary.switches, numbers, "people"), 200 * _KB),
        "timeline": (_timeline(summary), 60 * _KB),
        "periods": (_periods(summary), 430 * _KB),
        "entries": (entries, 1_400 * _KB),
        "posts": (quoted_posts(summary), 800 * _KB),
        "series": (_series(summary, numbers), 500 * _KB),
        "reactions": (_reactions(summary, numbers), 800 * _KB),
        "rows": (rows, 500 * _KB),
    }
    scalars = "period first_day last_day unit undated has_statuses labelled_posts shows_users"
    facts = {name: getattr(summary, name) for name in scalars.split()} | {
        "settings": asdict(summary.settings),
        "measures": measures(summary),
        "entry_counts": {level: len(getattr(summary, f"by_{level}")) for level in _NAME_COLUMNS},
        "timeline_rows": len(summary.timeline) if summary.shows_users else 0,
        "is_every_row": is_every_row,
    }
    return f'{{"facts":{as_json(facts)},"tables":{pack(tables)}}}'


def _entries(summary: Summary) -> pa.Table:
    """Classes, drugs and brands, with how many lines each has in the long tables."""
    drugs = summary.by_drug["drug"].to_pylist()
    members: dict[str, list[str]] = {}
    for drug in drugs:
        for name in summary.classes.get(drug, ()):
            members.setdefault(name, []).append(drug)

    parts = []
    for level, column in _NAME_COLUMNS.items():
        table = most_used(summary, getattr(summary, f"by_{level}"))
        names = table[column].to_pylist()
        if level == "drug":
            relatives = [summary.classes.get(name, ()) for name in names]
        elif level == "class":
            relatives = [tuple(members[name]) for name in names]
        else:
            relatives = [(drug,) for drug in table["drug"].to_pylist()]
        columns = {
            "level": pa.repeat(level, len(table)),
            "name": table[column],
            "relatives": pa.array(relatives, pa.list_(pa.string())),
        }
        for name, lines in {
            "named_reactions": summary.reactions,
            "signals": summary.signals.filter(pc.field("is_signal")),
            "next_drugs": summary.switches,
        }.items():
            columns[name] = _occurrences(table[column], lines.filter(pc.field("level") == level))
        figures = set(table.column_names) - {*_NAME_COLUMNS.values(), *_UNSHOWN}
        parts.append(pa.table(columns | {name: table[name] for name in sorted(figures)}))
    return pa.concat_tables(parts)


def _occurrences(names: pa.ChunkedArray, lines: pa.Table) -> pa.ChunkedArray:
    found = pc.value_counts(lines["name"])
    return found.field("counts").take(pc.index_in(names, found.field("values"))).fill_null(0)


def _numbered(table: pa.Table, numbers: pa.Table, *descending: str) -> pa.Table:
    """A long table with each `entry`'s number in place of its level and name."""
    table = table.join(numbers, ["level", "name"], use_threads=False)
    columns = [name for name in table.column_names if name not in numbers.column_names]
    order = [*((name, "descending") for name in descending), ("entry", "ascending")]
    return table.select(["entry", *columns]).sort_by([*order, (columns[0], "ascending")])


def _reactions(summary: Summary, numbers: pa.Table) -> pa.Table:
    """Signals, then the leading reactions of every drug, however rare, then the commonest."""
    keys = ["level", "name", "reaction"]
    signals = summary.signals.drop_columns("people")
    table = summary.reactions.drop_columns("people_used").join(signals, keys, use_threads=False)
    table = _numbered(table, numbers, "people")
    entries = table["entry"].to_numpy()
    is_drug = pc.equal(numbers["level"], "drug").to_numpy()[entries]
    is_leading = is_drug & (rank_in_group(entries, np.arange(len(table))) < _LEADING_REACTIONS)
    is_signal = table["is_signal"].fill_null(False).to_numpy()
    return table.take(np.lexsort((~is_leading, ~is_signal)))


def _periods(summary: Summary) -> pa.Table:
    rate, part = ("use_rate", "used") if summary.has_statuses else ("intake_rate", "intake")
    counts = dict.fromkeys([*measures(summary), "posts", part])
    rates = ["basis", rate, f"{rate}_low", f"{rate}_high"]
    return summary.over_time.select(["period", "is_partial", *counts, *rates])


def _series(summary: Summary, numbers: pa.Table) -> pa.Table:
    """For each entry, lists: the `position` of each period with a post, and its measures."""
    parts = []
    for level, cells in (
        ("drug", summary.by_drug_over_time),
        ("class", summary.by_class_over_time),
    ):
        columns = {
            "level": pa.repeat(level, len(cells)),
            "name": cells[_NAME_COLUMNS[level]],
            "position": pc.index_in(cells["period"], summary.over_time["period"]),
        }
        parts.append(pa.table(columns | {name: cells[name] for name in measures(summary)}))
    lists = ["position", *measures(summary)]
    groups = _numbered(pa.concat_tables(parts), numbers).group_by("entry", use_threads=False)
    series = groups.aggregate([*((name, "list") for name in lists), (lists[2], "sum")])
    series = series.sort_by([(f"{lists[2]}_sum", "descending"), ("entry", "ascending")])
    return pa.table({"entry": series["entry"]} | {name: series[f"{name}_list"] for name in lists})


def _timeline(summary: Summary) -> pa.Table:
    if not summary.shows_users:
        return pa.table({})
    rows = summary.timeline
    rows = rows.take(pc.sort_indices(rows, [("count", "descending")])[:_MOST_TIMELINE_ROWS])
    shown = rows.select(["user", "drug", "status", "count", "posts_with_reaction"])
    for name in ("first_intake", "last_intake"):
        shown = shown.append_column(name, rows[name].cast("date32"))
    return shown
