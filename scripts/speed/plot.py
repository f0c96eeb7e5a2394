"""F1 against speed."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter


def plot(systems: list[dict], path: Path) -> None:
    """The first system is ours."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for system in systems:
        colour = "#c2410c" if system is systems[0] else "#475569"
        speed, f1, (low, high) = system["posts_per_second"], system["f1"], system["f1_interval"]
        axes.errorbar(speed, f1, [[f1 - low], [high - f1]], fmt="o", color=colour, elinewidth=1)
        axes.annotate(
            system["name"], (speed, high), (0, 4), textcoords="offset points", ha="center", c=colour
        )
    axes.set(xscale="log", xlabel="Posts a second", ylabel="Test F1, with its 95% interval")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.14)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=140)
