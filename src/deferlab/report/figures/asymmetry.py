"""The variance asymmetry in each data set (Figs 5, C5, C6 and S1)."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from deferlab.report.palette import BLUE, RED, WIDTH, row_width
from deferlab.report.style import (
    by_title,
    is_narrow,
    legend_below,
    letter_panels,
    panels,
    styled,
)
from deferlab.report.wording import stars

_MEASURES = {"variance": "Ensemble variance", "c_sum": "Sum of $C_k$"}
_CLASSES: dict[str, dict[str, Any]] = {
    "negative": {
        "label": "Predicted negative",
        "color": BLUE,
        "marker": "o",
        "markersize": 3,
    },
    "positive": {
        "label": "Predicted positive",
        "color": RED,
        "marker": "s",
        "markersize": 3,
    },
}
_GAP: dict[str, Any] = {"label": "Gap", "color": "0.9", "linewidth": 0}
_PER_ROW = 3


@styled
def asymmetry(table: pd.DataFrame) -> Figure:
    """Draw the two queues' variance against the distance from tau, for each data
    set.
    """
    datasets = by_title(table[table["measure"] == "variance"])
    columns, height = (1, 1.9) if is_narrow() else (min(len(datasets), _PER_ROW), 2.4)
    rows = -(-len(datasets) // columns)
    figure, grid = panels(rows, columns, (row_width(columns), 0.5 + height * rows))
    for axes in grid.flat[len(datasets) :]:
        axes.set_axis_off()
    for axes, (title, profile) in zip(grid.flat, datasets, strict=False):
        _profile(axes, profile)
        axes.set_title(title)
    letter_panels(grid.flat[: len(datasets)])
    grid[-1, (len(datasets) - 1) % columns // 2].set_xlabel(
        r"Percentile of distance from $\tau$"
    )
    for axes in grid[:, 0]:
        axes.set_ylabel(_MEASURES["variance"])
    _asymmetry_legend(figure)
    return figure


@styled
def asymmetry_by_measure(table: pd.DataFrame) -> Figure:
    """Draw the asymmetry of the variance beside that of the sum of C."""
    datasets = by_title(table, width=16)
    figure, grid = panels(
        len(datasets), 2, (WIDTH * 0.8, 0.9 + 1.08 * len(datasets)), sharex=True
    )
    for row, (title, profiles) in zip(grid, datasets, strict=True):
        for axes, measure in zip(row, _MEASURES, strict=True):
            _profile(axes, profiles[profiles["measure"] == measure])
        row[0].set_ylabel(title, fontsize=6.5)
    for top, bottom, name in zip(grid[0], grid[-1], _MEASURES.values(), strict=True):
        top.set_title(name)
        bottom.set_xlabel(r"Percentile of distance from $\tau$")
    figure.align_ylabels()
    _asymmetry_legend(figure)
    return figure


def _profile(axes: Axes, profile: pd.DataFrame) -> None:
    axes.fill_between(
        profile["percent"], profile["negative"], profile["positive"], **_GAP
    )
    for queue, style in _CLASSES.items():
        axes.plot(profile["percent"], profile[queue], **style)
    p = profile["p"].iloc[0]
    gap = profile["gap"].iloc[0]
    verdict = (
        "too few to test" if pd.isna(p) else f"{stars(p)}  p = {p:.3f}, ratio {gap:.1f}"
    )
    axes.text(0.04, 0.99, verdict, transform=axes.transAxes, va="top", fontsize=7.5)
    axes.set(
        xlim=(5, 105), xticks=range(20, 101, 20), ylim=(0, 1.15 * axes.get_ylim()[1])
    )


def _asymmetry_legend(figure: Figure) -> None:
    legend_below(
        figure,
        [*(Line2D([], [], **style) for style in _CLASSES.values()), Patch(**_GAP)],
    )
