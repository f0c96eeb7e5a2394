"""The comparison as cells, for the terminal and for Markdown."""

import re
from collections.abc import Sequence
from typing import Any

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@:$!]|(?<=www)\.")


def cells(rows: Sequence[dict[str, Any]]) -> list[list[str]]:
    """A header, then a line for each system."""
    against = f"against {rows[0]['against']}"
    lines = [
        ["system", "precision", "recall", "F1", "95% interval", against, "p", "training", "posts/s"]
    ]
    for row in rows:
        is_tested = row["p_value"] is not None
        lines.append(
            [
                row["system"],
                *(f"{row[name]:.3f}" for name in ("precision", "recall", "f1")),
                "{:.3f} to {:.3f}".format(*row["f1_interval"]),
                f"{row['difference']:+.3f}" if is_tested else "",
                f"{row['p_value']:.3f}" if is_tested else "",
                f"{row['training_seconds']:,.1f} s",
                f"{row['posts_per_second']:,.0f}",
            ]
        )
    return lines


def markdown(rows: Sequence[dict[str, Any]], notes: Sequence[str]) -> str:
    header, *body = ([_as_text(cell) for cell in line] for line in cells(rows))
    rule = ["---", *["---:"] * (len(header) - 1)]
    table = [f"| {' | '.join(line)} |" for line in (header, rule, *body)]
    return "\n".join([*table, "", *(f"- {_as_text(note)}" for note in notes)])


def _as_text(text: str) -> str:
    """Labels and folder names are the user's, and must not become links, markup or new cells."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
