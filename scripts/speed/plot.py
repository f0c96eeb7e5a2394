"""F1 against speed."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter


def plot(systems: list[dict], path: Path) -> None:
    """The first system is ours."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for index, system in enumerate(systems):
        colour = "#c2410c" if index == 0 else "#475569"
        speed, f1, (low, high) = system["posts_per_second"], system["f1"], system["f1_interval"]
        axes.errorbar(speed, f1, [[f1 - low], [high - f1]], fmt="o", color=colour, elinewidth=1)
        # Names go above and below in turn, so that neighbours do not collide.
        end, offset = (low, -12) if index % 2 == 0 and index else (high, 4)
        style = {"textcoords": "offset points", "ha": "center", "color": colour}
        axes.annotate(system["name"], (speed, end), (0, offset), **style)
    axes.set(xscale="log", xlabel="Posts a second", ylabel="Test F1, with its 95% interval")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.14)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=140)
