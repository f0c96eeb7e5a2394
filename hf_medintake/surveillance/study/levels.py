"""The three ways in which rows are gathered: by drug, by class and by brand."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .frames import MISSING, Frame, group_by, join, numbered, select, take
from .scan_rows import ScanRows


@dataclass(frozen=True)
class Level:
    name: str
    names: pa.Array  # Of its lines
    drugs: Frame  # Each `line`'s drugs

    def lines(self, rows: Frame) -> Frame:
        """The rows with their `line`: twice if a drug is in two classes, and never if in none."""
        if self.name == "class":
            return join(rows, self.drugs, "drug")
        rows = rows | {"line": rows[self.name]}
        return rows if self.name == "drug" else take(rows, rows["line"] != MISSING)


def levels_of(scan: ScanRows) -> tuple[Level, Level, Level]:
    number = {drug: index for index, drug in enumerate(scan.drugs)}
    pairs = [(number[drug], name) for drug, names in scan.classes.items() for name in names]
    lines, classes = numbered(pa.array([name for _, name in pairs], pa.string()))
    members = {"drug": np.array([drug for drug, _ in pairs], np.int32), "line": lines}
    drugs = np.arange(len(scan.drugs), dtype=np.int32)
    brands = group_by(select(scan.rows, "brand", "drug"), ["brand", "drug"])
    brands = take({"drug": brands["drug"], "line": brands["brand"]}, brands["brand"] != MISSING)
    return (
        Level("drug", scan.names["drug"], {"drug": drugs, "line": drugs}),
        Level("class", classes, members),
        Level("brand", scan.names["brand"], brands),
    )


def long_table(level: Level, lines: np.ndarray, columns: dict[str, pa.Array]) -> pa.Table:
    """The first of `columns` says what a line is about, and `people` orders them."""
    names = {"level": pa.repeat(level.name, len(lines)), "name": level.names.take(lines)}
    order = [("name", "ascending"), ("people", "descending"), (next(iter(columns)), "ascending")]
    return pa.table(names | columns).sort_by(order)
