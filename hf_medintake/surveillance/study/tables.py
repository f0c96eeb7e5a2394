"""A scan's figures as Arrow tables. docs/report.md defines the columns."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...data import LABELS
from ...data.formats.arrays import number_array, string_array
from ...data.sources.times import NO_TIME
from .groups import Groups
from .rates import ErrorRates
from .scan_reader import INTAKE, NOBODY, has_reaction

Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class Tables:
    """`rows` has neither copies nor retweets."""

    rows: np.ndarray
    drugs: list[str]
    users: list[str]
    intake_errors: ErrorRates | None
    reaction_errors: ErrorRates

    def overall(self) -> pa.Table:
        return pa.table(self._figures(self.rows, np.zeros(len(self.rows), int), 1))

    def by_drug(self) -> pa.Table:
        drugs = Groups(self.rows["drug"])
        names = {"drug": _names(self.drugs, self.rows["drug"][drugs.first])}
        table = pa.table(names | self._figures(self.rows, drugs.of_row, len(drugs)))
        return table.sort_by([("posts", "descending"), ("drug", "ascending")])

    def over_time(self, calendar: np.ndarray) -> pa.Table:
        rows, periods = self._dated(calendar)
        return pa.table({"period": _dates(calendar)} | self._figures(rows, periods, len(calendar)))

    def by_drug_over_time(self, calendar: np.ndarray) -> pa.Table:
        rows, periods = self._dated(calendar)
        cells = Groups(rows["drug"], periods)
        names = {
            "drug": _names(self.drugs, rows["drug"][cells.first]),
            "period": _dates(calendar[periods[cells.first]]),
        }
        table = pa.table(names | self._figures(rows, cells.of_row, len(cells)))
        return table.sort_by([("drug", "ascending"), ("period", "ascending")])

    def timeline(self) -> pa.Table:
        rows = self.rows[self.rows["user"] != NOBODY]
        pairs = Groups(rows["user"], rows["drug"])
        is_intake = rows["label"] == INTAKE
        times = np.where(is_intake, rows["time"], NO_TIME)
        last = pairs.max(times)
        first = pairs.min(np.where(times == NO_TIME, last[pairs.of_row], times))
        intakes = pairs.count(is_intake)
        columns = {
            "user": _names(self.users, rows["user"][pairs.first]),
            "drug": _names(self.drugs, rows["drug"][pairs.first]),
            "first_intake": _moments(first),
            "last_intake": _moments(last),
            "count": number_array(intakes),
            "posts_with_reaction": number_array(pairs.count(has_reaction(rows))),
        }
        table = pa.table(columns).take(number_array(np.flatnonzero(intakes)))
        return table.sort_by([("user", "ascending"), ("drug", "ascending")])

    def _dated(self, calendar: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a time, and the position of each one's period."""
        rows = self.rows[self.rows["time"] != NO_TIME]
        return rows, calendar.searchsorted(rows["time"].astype("datetime64[s]"), "right") - 1

    def _figures(self, rows: np.ndarray, group: np.ndarray, size: int) -> Columns:
        """`group` gives each row's line in a table of `size` lines."""
        posts = Groups(group, rows["post"])
        # A post with several drugs is intake if it is for any of them.
        label = posts.min(rows["label"])
        reacted = posts.max((rows["label"] == INTAKE) & has_reaction(rows))
        line = group[posts.first]
        counts = np.stack([_tally(line[label == i], size) for i in range(len(LABELS))], axis=1)
        reactions = _tally(line[reacted], size)
        of_intake = np.stack([counts[:, INTAKE] - reactions, reactions], axis=1)
        return {
            "posts": number_array(counts.sum(axis=1)),
            **{name: number_array(counts[:, i]) for i, name in enumerate(LABELS)},
            **_rates("intake_rate", self.intake_errors, counts, "intake"),
            "reactions": number_array(reactions),
            **_rates("reaction_rate", self.reaction_errors, of_intake, "adr"),
            **self._people(rows, group, size),
        }

    def _people(self, rows: np.ndarray, group: np.ndarray, size: int) -> Columns:
        pairs = Groups(group, rows["user"], rows["drug"])
        took = pairs.max(rows["label"] == INTAKE)
        reacted = took & pairs.max(has_reaction(rows))
        line, user = group[pairs.first], rows["user"][pairs.first]
        people = Groups(line, user)
        line, is_known = line[people.first], user[people.first] != NOBODY
        kinds = {
            "users": is_known,
            "takers": is_known & people.max(took),
            "takers_with_reaction": is_known & people.max(reacted),
        }
        has_users = np.full(size, bool(self.users))
        return {
            name: number_array(_tally(line[is_counted], size), has_users)
            for name, is_counted in kinds.items()
        }


def _rates(name: str, errors: ErrorRates | None, counts: np.ndarray, label: str) -> Columns:
    rates = errors.correct(counts, label) if errors else np.full((len(counts), 3), np.nan)
    return {
        name + suffix: number_array(column.round(4), ~np.isnan(column))
        for suffix, column in zip(("", "_low", "_high"), rates.T, strict=True)
    }


def _tally(lines: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(lines, minlength=size)


def _names(names: list[str], positions: np.ndarray) -> pa.Array:
    return string_array(names).take(number_array(positions))


def _dates(days: np.ndarray) -> pa.Array:
    return number_array(days.astype(np.int32)).view(pa.date32())


def _moments(seconds: np.ndarray) -> pa.Array:
    return number_array(seconds, seconds != NO_TIME).view(pa.timestamp("s", "UTC"))
