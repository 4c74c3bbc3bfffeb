"""The ratios as a bar chart. Its background is clear, and its colours suit light and dark pages."""

import itertools
import statistics
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.measure import Measurement

INK = "#7b838d"
COLOURS = ["#3b8eea", "#d9822b", "#2fa36b", "#a371d9", "#d9627c"]
STYLE = {
    "font.size": 9,
    "svg.hashsalt": "nnferry",  # The same figures give the same file.
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
    **dict.fromkeys(
        ["axes.spines.top", "axes.spines.right", "axes.spines.left", "ytick.left"], False
    ),
}
# One outlier must not flatten the rest, so longer bars are cut. Their labels still give the ratio.
LONGEST_BAR = 6.0


def by_class(measurements: Sequence[Measurement]) -> dict[str, dict[str, float]]:
    """The ratios of each class, best first."""
    groups: dict[str, dict[str, float]] = {}
    for each in sorted(measurements, key=lambda each: (each.group or "", -(each.ratio or 0))):
        if each.ratio:
            groups.setdefault(each.group or "models", {})[each.model] = each.ratio
    return groups


def draw(measurements: Sequence[Measurement], label: str, path: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(6.4, 1.1 + 0.19 * len(measurements)), layout="constrained")
        axes = figure.add_subplot(xlabel=label)
        for (group, ratios), colour in zip(
            by_class(measurements).items(), itertools.cycle(COLOURS)
        ):
            lengths = [min(ratio, LONGEST_BAR) for ratio in ratios.values()]
            legend = f"{group} {statistics.geometric_mean(ratios.values()):.2f}"
            bars = axes.barh(list(ratios), lengths, height=0.7, color=colour, label=legend)
            texts = [f"{r:.2f}" + (" (cut)" if r > LONGEST_BAR else "") for r in ratios.values()]
            axes.bar_label(bars, texts, padding=3)
        axes.axvline(1, color=INK, linewidth=0.8, linestyle="--", zorder=0)
        axes.margins(x=0.12, y=0.01)
        axes.invert_yaxis()
        figure.legend(loc="outside upper center", ncols=4, frameon=False, title="Geometric means")
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
