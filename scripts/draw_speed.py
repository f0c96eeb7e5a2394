"""Draw docs/f1-against-speed.png from the first table of docs/speed.md, which starts with ours."""

import re
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    page = (DOCS / "speed.md").read_text(encoding="utf-8").partition("![")[0]
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, f1, speed in re.findall(r"^\| (.+?) \| (0\.\d+) \| ([\d,]+) \|", page, re.MULTILINE):
        colour = "#c2410c" if "medintake" in name else "#475569"
        point = int(speed.replace(",", "")), float(f1)
        axes.plot(*point, "o", color=colour)
        # fastText is next to the SVM, so its name goes below.
        offset = (0, -15 if name == "fastText" else 7)
        style = {"textcoords": "offset points", "ha": "center", "color": colour}
        axes.annotate(name.replace("`", ""), point, offset, **style)
    axes.set(xscale="log", xlabel="Posts a second", ylabel="Test F1")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.14)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "f1-against-speed.png", dpi=140)


if __name__ == "__main__":
    main()
