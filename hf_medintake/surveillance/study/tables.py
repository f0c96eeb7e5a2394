"""The tables of figures: overall, by drug, class and brand, and over time."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.sources.times import NO_TIME
from .figures import figures
from .frames import MISSING, Frame, count, group_by, look_up, named, select, take
from .levels import Level
from .scan_rows import ScanRows
from .times import Calendar

_NAME_COLUMNS = {"drug": "drug", "class": "drug_class", "brand": "brand"}


@dataclass(frozen=True)
class Tables:
    scan: ScanRows
    calendar: Calendar

    def overall(self) -> pa.Table:
        rows = self._rows()
        return pa.table(figures(self.scan, rows | {"line": np.zeros_like(rows["index"])}, 1))

    def by(self, level: Level) -> pa.Table:
        size, name = len(level.names), _NAME_COLUMNS[level.name]
        names = {name: level.names}
        if level.name == "drug":
            mains = [next(iter(self.scan.classes.get(drug, ())), None) for drug in self.scan.drugs]
            names["drug_class"] = pa.array(mains, pa.string())
        if level.name == "brand":
            drugs = group_by(level.drugs, ["line"], min=["drug"])
            drug = look_up(drugs, "drug", {"line": np.arange(size, dtype=np.int32)}, MISSING)
            names["drug"] = named(drug, self.scan.names["drug"])
        lines = level.lines(self._rows())
        table = pa.table(names | figures(self.scan, lines, size, with_statuses=True))
        table = table.filter(count(lines["line"], size) > 0)
        return table.sort_by([("posts", "descending"), (name, "ascending")])

    def over_time(self) -> pa.Table:
        rows, days = self._dated(), self.calendar.starts
        columns = figures(self.scan, rows | {"line": rows["period"]}, len(days))
        return pa.table({"period": days} | columns | {"is_partial": self.calendar.is_partial})

    def over_time_by(self, level: Level) -> pa.Table:
        rows, name = level.lines(self._dated()), _NAME_COLUMNS[level.name]
        periods = max(len(self.calendar.starts), 1)
        cells = pc.dictionary_encode(rows["line"].astype(np.int64) * periods + rows["period"])
        line, period = np.divmod(cells.dictionary.to_numpy(), periods)
        names = {
            name: level.names.take(line),
            "period": self.calendar.starts[period],
        }
        table = pa.table(
            names | figures(self.scan, rows | {"line": cells.indices.to_numpy()}, len(line))
        )
        return table.sort_by([(name, "ascending"), ("period", "ascending")])

    def _rows(self) -> Frame:
        rows = select(self.scan.rows, "drug", "brand")
        return rows | {"index": np.arange(len(rows["drug"]), dtype=np.int32)}

    def _dated(self) -> Frame:
        times = self.scan.rows["time"]
        return take(self._rows() | {"period": self.calendar.place(times)}, times != NO_TIME)
