"""Figures with a row or a column per data set: Figs 5, 6, C5, C6, D7, S1, and calibration.

Their tables have a `title` column, which holds the name that the user gave.
"""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from deferlab.report.style import (
    BLUE,
    GREY,
    METHODS,
    RED,
    WIDTH,
    legend_below,
    literal,
    panels,
    rate_axis,
    styled,
)
from deferlab.report.wording import stars

_MEASURES = {"variance": "Ensemble variance", "c_sum": "Sum of $C_k$"}
_CLASSES: dict[str, dict[str, Any]] = {
    "negative": {"label": "Predicted negative", "color": BLUE, "marker": "o", "markersize": 3},
    "positive": {"label": "Predicted positive", "color": RED, "marker": "s", "markersize": 3},
}
_GAP: dict[str, Any] = {"label": "Gap", "color": "0.9", "linewidth": 0}
_PER_ROW = 3


def _by_title(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [
        (f"{literal(title, 26)}\n" + rf"$\tau$ = {rows['tau'].iloc[0]:.3g}", rows)
        for title, rows in table.groupby("title", sort=False)
    ]


def _width(columns: int) -> float:
    return max(4.4, WIDTH / 3 * columns)


@styled
def trajectories(table: pd.DataFrame) -> Figure:
    cohorts = _by_title(table)
    measures = {"sensitivity": "Sensitivity", "specificity": "Specificity", "auprc": "AUPRC"}
    figure, grid = panels(
        len(cohorts), 3, (WIDTH, 0.9 + 1.8 * len(cohorts)), sharex=True, sharey=True
    )
    for row, (title, curves) in zip(grid, cohorts, strict=True):
        for axes, measure in zip(row, measures, strict=True):
            lines = []
            for method in ("h_total", "margin", "h_tau", "h_tau_ccr"):
                curve = curves[curves["method"] == method]
                lines += axes.plot(curve["rate"], curve[measure], **METHODS[method])
            rate_axis(axes)
        row[0].set(ylabel=title, ylim=(-0.03, 1.03))
    for top, bottom, name in zip(grid[0], grid[-1], measures.values(), strict=True):
        top.set_title(name)
        bottom.set_xlabel("Deferred")
    legend_below(figure, lines)
    return figure


@styled
def queue_filtering(table: pd.DataFrame) -> Figure:
    cohorts = _by_title(table)
    methods = ("h_total", "h_total_ccr", "h_tau_ccr")
    queues = {"$D_0$: predicted negative": ("fn", "tn"), "$D_1$: predicted positive": ("fp", "tp")}
    figure, grid = panels(2, len(cohorts), (_width(len(cohorts)), 5), sharex=True, sharey=True)
    for row, (queue, cells) in zip(grid, queues.items(), strict=True):
        for axes, (_, curves) in zip(row, cohorts, strict=True):
            for method in methods:
                curve = curves[curves["method"] == method]
                for cell, linestyle in zip(cells, "-:", strict=True):
                    style = METHODS[method] | {"linestyle": linestyle}
                    axes.plot(curve["rate"], curve[f"deferred_{cell}"], **style)
            rate_axis(axes)
        row[0].set(ylabel=f"{queue}\nShare of the cell deferred", ylim=(-0.03, 1.03))
        row[0].yaxis.set_major_formatter(PercentFormatter(1))
    for top, bottom, (title, _) in zip(grid[0], grid[1], cohorts, strict=True):
        top.set_title(title)
        bottom.set_xlabel("Deferred overall")
    handles = [Line2D([], [], **{**METHODS[method], "linestyle": "-"}) for method in methods]
    handles.append(Line2D([], [], color="0.2", label="Errors"))
    handles.append(Line2D([], [], color="0.2", linestyle=":", label="Correct cases"))
    legend_below(figure, handles, columns=5 if len(cohorts) > 2 else 3)
    return figure


@styled
def asymmetry(table: pd.DataFrame) -> Figure:
    datasets = _by_title(table[table["measure"] == "variance"])
    rows, columns = -(-len(datasets) // _PER_ROW), min(len(datasets), _PER_ROW)
    figure, grid = panels(rows, columns, (_width(columns), 0.5 + 2.4 * rows))
    for axes in grid.flat[len(datasets) :]:
        axes.set_axis_off()
    for axes, (title, profile) in zip(grid.flat, datasets, strict=False):
        _profile(axes, profile)
        axes.set(title=title, xlabel=r"Percentile of distance from $\tau$")
    for axes in grid[:, 0]:
        axes.set_ylabel(_MEASURES["variance"])
    _asymmetry_legend(figure)
    return figure


@styled
def asymmetry_by_measure(table: pd.DataFrame) -> Figure:
    datasets = _by_title(table)
    figure, grid = panels(len(datasets), 2, (WIDTH * 0.8, 0.9 + 1.4 * len(datasets)), sharex=True)
    for row, (title, profiles) in zip(grid, datasets, strict=True):
        for axes, measure in zip(row, _MEASURES, strict=True):
            _profile(axes, profiles[profiles["measure"] == measure])
        row[0].set_ylabel(title, fontsize=7.5)
    for top, bottom, name in zip(grid[0], grid[-1], _MEASURES.values(), strict=True):
        top.set_title(name)
        bottom.set_xlabel(r"Percentile of distance from $\tau$")
    figure.align_ylabels()
    _asymmetry_legend(figure)
    return figure


def _profile(axes: Axes, profile: pd.DataFrame) -> None:
    axes.fill_between(profile["percent"], profile["negative"], profile["positive"], **_GAP)
    for queue, style in _CLASSES.items():
        axes.plot(profile["percent"], profile[queue], **style)
    p, gap = profile["p"].iloc[0], profile["gap"].iloc[0]
    verdict = "too few to test" if pd.isna(p) else f"{stars(p)}  p = {p:.3f}, ratio {gap:.1f}"
    axes.text(0.04, 0.99, verdict, transform=axes.transAxes, va="top", fontsize=7.5)
    axes.set(xlim=(5, 105), xticks=range(20, 101, 20), ylim=(0, 1.15 * axes.get_ylim()[1]))


def _asymmetry_legend(figure: Figure) -> None:
    legend_below(figure, [*(Line2D([], [], **style) for style in _CLASSES.values()), Patch(**_GAP)])


@styled
def calibration(bins: pd.DataFrame, tau: float) -> Figure:
    figure, ((axes,),) = panels(1, 1, (3.8, 3.6))
    axes.plot(
        [0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--", label="Perfect calibration"
    )
    axes.plot(
        bins["predicted"],
        bins["observed"],
        color=BLUE,
        marker="o",
        markersize=4,
        label="This model",
    )
    axes.axvline(tau, color="0.75", linewidth=0.7, label=rf"$\tau$ = {tau:.3g}")
    axes.set(xlabel="Mean predicted probability", ylabel="Observed share of positives", aspect=1)
    axes.legend(loc="upper left")
    return figure
