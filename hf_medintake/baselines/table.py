"""The comparison as cells, for the terminal and for Markdown."""

import re
from collections.abc import Sequence
from typing import Any

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@:$!]|(?<=www)\.")


def cells(rows: Sequence[dict[str, Any]]) -> list[list[str | int]]:
    """A header, then a line for each system."""
    lines = [_line(row) for row in rows]
    return [list(lines[0]), *(list(line.values()) for line in lines)]


def markdown(rows: Sequence[dict[str, Any]], notes: Sequence[str]) -> str:
    header, *body = ([_as_text(cell) for cell in line] for line in cells(rows))
    rule = ["---", *["---:"] * (len(header) - 1)]
    table = [f"| {' | '.join(line)} |" for line in (header, rule, *body)]
    return "\n".join([*table, "", *(f"- {_as_text(note)}" for note in notes)])


def _line(row: dict[str, Any]) -> dict[str, str | int]:
    is_tested = row["p_value"] is not None
    return {
        "system": row["system"],
        "precision": f"{row['precision']:.3f}",
        "recall": f"{row['recall']:.3f}",
        "F1": f"{row['f1']:.3f}",
        "95% interval": "{:.3f} to {:.3f}".format(*row["f1_interval"]),
        f"against {row['against']}": f"{row['difference']:+.3f}" if is_tested else "",
        "p": f"{row['p_value']:.3f}" if is_tested else "",
        "seconds to train": round(row["training_seconds"]),
        "posts a second": round(row["posts_per_second"]),
    }


def _as_text(cell: str | int) -> str:
    """Labels and folder names are the user's, and must not become links, markup or new cells."""
    if isinstance(cell, int):
        return f"{cell:,}"
    return _MARKUP.sub(r"\\\g<0>", " ".join(cell.split()))
