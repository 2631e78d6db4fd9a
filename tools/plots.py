"""Plots, drawn without a display."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from armchair.memory.records import Property

from .stats.accuracy import Answer

_PANELS_ACROSS = 4


def true_against_estimated(
    path: Path, title: str, columns: Sequence[tuple[Property, Sequence[Answer], Sequence[Answer]]]
) -> None:
    """A panel for each property, given with its true and its estimated values."""
    across = min(len(columns), _PANELS_ACROSS)
    down = math.ceil(len(columns) / across)
    figure = Figure(figsize=(max(3.2 * across, 5), 3.1 * down + 0.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for place, (prop, truths, estimates) in enumerate(columns, 1):
        axes = figure.add_subplot(down, across, place, xlabel="true", ylabel="estimated")
        axes.set_title(prop.label, fontsize=10, parse_math=False)
        pairs = [(t, e) for t, e in zip(truths, estimates, strict=True) if t is not None]
        if not pairs:
            axes.text(0.5, 0.5, "no true values", ha="center")
            axes.set_axis_off()
        elif prop.kind in ("binary", "category"):
            _counts(axes, prop, pairs)
        else:
            _scatter(axes, np.array(pairs, dtype=float))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def _scatter(axes: Axes, points: np.ndarray) -> None:
    low, high = np.nanmin(points), np.nanmax(points)
    axes.plot([low, high], [low, high], color="0.7", linewidth=1, zorder=0)
    axes.scatter(points[:, 0], points[:, 1], s=18, alpha=0.7)
    if low > 0 and high > 100 * low:
        axes.set(xscale="log", yscale="log")


def _counts(axes: Axes, prop: Property, pairs: list[tuple[float | str, Answer]]) -> None:
    values: list[Answer] = [*prop.levels] or [0.0, 1.0]
    labels = [level.replace("$", r"\$") for level in prop.levels] or ["no", "yes"]
    counts: Counter[tuple[Answer, Answer]] = Counter(pairs)
    grid = [[counts[true, estimate] for true in values] for estimate in [*values, None]]
    axes.imshow(grid, cmap="Blues", origin="lower", aspect="auto", vmax=1.6 * np.max(grid))
    for (row, column), count in np.ndenumerate(grid):
        axes.text(column, row, str(count or ""), ha="center", va="center", fontsize=9)
    axes.set_xticks(range(len(labels)), labels, fontsize=8, rotation=60 if prop.levels else 0)
    axes.set_yticks(range(len(labels) + 1), [*labels, "missing"], fontsize=8)
