"""Figures of the studies beyond the first paper: Figs S3 to S7."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from deferlab.report.beyond_wording import BUDGETS, CONTROLS, POLICIES, prior_as_text
from deferlab.report.style import (
    BLUE,
    GREEN,
    GREY,
    METHODS,
    RED,
    SKY,
    WIDTH,
    legend_below,
    literal,
    panels,
    styled,
)

_PLAIN = FuncFormatter(lambda value, _: f"{value:g}")
_GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.7, "zorder": 1}
_PANELS = {
    "sensitivity_h_total": r"Sensitivity, $H_\mathrm{total}$",
    "gain_h_tau_ccr": r"Gain of $H_\tau$ + CCR",
}


def _dots(label: str, marker: str, color: str, size: float, **more: Any) -> dict[str, Any]:
    look = {"marker": marker, "color": color, "markersize": size, "linestyle": "none"}
    return {"label": label, **look, **more}


def _legend_of_dots(figure: Figure, *styles: dict[str, Any]) -> None:
    legend_below(figure, [Line2D([], [], **style) for style in styles])


@styled
def replicates(table: pd.DataFrame) -> Figure:
    """A row of panels for each panel of Figs 3 and C1, and a column for each d."""
    drawn = _dots("Another draw", "o", SKY, 2.6, markeredgewidth=0)
    first = _dots("The authors' seed", "o", "black", 2.6, markeredgewidth=0, zorder=3)
    printed = _dots("Printed in the paper", "_", RED, 11, markeredgewidth=1.3)
    sizes, priors, separations = (sorted(table[key].unique()) for key in ("n", "prior", "d"))
    rows = [(n, measure) for n in reversed(sizes) for measure in _PANELS]
    size = (max(4.4, 0.6 + 0.25 * len(priors) * len(separations)), 0.8 + 1.5 * len(rows))
    figure, grid = panels(len(rows), len(separations), size, sharex=True, sharey="row")
    for (n, measure, d), cells in table.groupby(["n", "measure", "d"]):
        axes = grid[rows.index((n, measure)), separations.index(d)]
        place = cells["prior"].map(priors.index)
        spread = place + 0.6 * cells["replicate"] / max(1, table["replicate"].max()) - 0.3
        is_first = cells["replicate"] == 0
        axes.plot(place[is_first], cells["printed"][is_first], **printed)
        axes.plot(spread[~is_first], cells["value"][~is_first], **drawn)
        axes.plot(spread[is_first], cells["value"][is_first], **first)
        for stripe in range(0, len(priors), 2):
            axes.axvspan(stripe - 0.5, stripe + 0.5, color="0.95", linewidth=0, zorder=0)
    for row, (n, measure) in zip(grid, rows, strict=True):
        row[0].set_ylabel(f"N = {n}\n{_PANELS[measure]}")
        row[0].set_ylim(min(-0.07, row[0].get_ylim()[0]), 1.07)
    for top, bottom, d in zip(grid[0], grid[-1], separations, strict=True):
        top.set_title(f"$d$ = {d:g}")
        bottom.set_xticks(range(len(priors)), map(prior_as_text, priors), rotation=90)
        bottom.set(xlabel=r"Prior $\pi$", xlim=(-0.5, len(priors) - 0.5))
    _legend_of_dots(figure, first, drawn, *([printed] if table["printed"].count() else []))
    return figure


@styled
def controls(table: pd.DataFrame) -> Figure:
    """The asymmetry's ratio against the threshold, in a panel for each measure."""
    grid_cell = _dots("A synthetic condition", "o", SKY, 3.5, markeredgewidth=0)
    cohort = _dots("A cohort", "D", RED, 4, markeredgewidth=0)
    figure, (row,) = panels(1, len(CONTROLS), (WIDTH, 2.9), sharex=True, sharey=True)
    for letter, axes, (measure, name) in zip("ABCD", row, CONTROLS.items(), strict=True):
        rows = table[table["measure"] == measure]
        for chosen, style in ((rows["is_synthetic"], grid_cell), (~rows["is_synthetic"], cohort)):
            axes.plot(rows["tau"][chosen], rows["ratio"][chosen], **style)
        axes.axhline(1, **_GUIDE)
        axes.set_title(f"{letter}  {name}", loc="left")
        axes.set(xlabel=r"Threshold $\tau$", yscale="log")
    _plain_log_ticks(row[0].yaxis)
    row[0].set_ylabel("Predicted positive over negative")
    _legend_of_dots(figure, grid_cell, cohort)
    return figure


@styled
def costs(table: pd.DataFrame) -> Figure:
    """Above, what a method wastes even with true probabilities. Below, the ensemble's costs."""
    separations = sorted(table["d"].unique())
    figure, grid = panels(2, len(separations), (max(4.4, 1.8 * len(separations)), 4.8), sharex=True)
    for (perfect, ensemble), (d, cells) in zip(grid.T, table.groupby("d"), strict=True):
        lines = []
        for method, rows in cells.groupby("method", sort=False):
            style: dict[str, Any] = {**METHODS[method], "marker": "o", "markersize": 2.5}
            lines += perfect.plot(rows["prior"], rows["perfect_ratio"], **style)
            ensemble.plot(rows["prior"], rows["cost"], **style)
        optimum = cells.groupby("prior")["optimum"].first()
        floor = ensemble.fill_between(
            optimum.index, optimum, color="0.85", linewidth=0, label="Below the optimum"
        )
        perfect.set_title(f"$d$ = {d:g}")
        ensemble.set(xlabel=r"Prior $\pi$", ylim=(0, None))
    grid[0, 0].set_ylabel("Perfect model:\ncost / optimum")
    grid[1, 0].set_ylabel("Ensemble:\ncost")
    figure.align_ylabels()
    legend_below(figure, [*lines, floor])
    return figure


@styled
def conformal(table: pd.DataFrame) -> Figure:
    """A line for each cohort or prior, and a row of panels for each budget of reviews."""
    styles = {
        "h_tau_ccr": _dots(METHODS["h_tau_ccr"]["label"], "o", GREEN, 4.5),
        "h_tau": _dots(METHODS["h_tau"]["label"], "s", BLUE, 3.5),
        "mondrian": _dots(str(POLICIES["mondrian"]), "^", RED, 4),
        "cutoffs": _dots(str(POLICIES["cutoffs"]), "x", "black", 4),
    }
    measures = {
        "missed_share": "Missed share",
        "false_alarm_share": "False-alarm share",
        "difference": r"Cost, less $H_\tau$ + CCR's",
    }
    titles = list(table["title"].unique())
    figure, grid = panels(2, 3, (WIDTH, 1.7 + 0.5 * len(titles)), sharex="col", sharey="row")
    for letter, row, (budget, heading) in zip("AB", grid, BUDGETS.items(), strict=True):
        spent = table[table["budget"] == budget]
        for index, (method, style) in enumerate(styles.items()):
            rows = spent[spent["method"] == method]
            place = [titles.index(title) + 0.2 * index - 0.3 for title in rows["title"]]
            for axes, measure in zip(row, measures, strict=True):
                axes.plot(rows[measure], place, **style)
            low, high = rows["difference_low"], rows["difference_high"]
            row[-1].hlines(place, low, high, color=style["color"], linewidth=0.7)
        reviewed = spent.groupby("title", sort=False)["reviewed_share"].first()
        labels = [f"{literal(title, 24)} ({share:.0%})" for title, share in reviewed.items()]
        row[0].set_yticks(range(len(titles)), labels)
        row[0].set_ylim(len(titles) - 0.5, -0.5)
        row[0].set_title(f"{letter}  {heading}", loc="left")
        row[-1].axvline(0, **_GUIDE)
    for axes in grid.flat:
        axes.tick_params(axis="y", length=0)
        for stripe in range(0, len(titles), 2):
            axes.axhspan(stripe - 0.5, stripe + 0.5, color="0.95", linewidth=0, zorder=0)
    for axes, label in zip(grid[-1], measures.values(), strict=True):
        axes.set_xlabel(label)
    _legend_of_dots(figure, *styles.values())
    return figure


@styled
def survey(table: pd.DataFrame) -> Figure:
    """Fig. 3 with a dot for each cohort and horizon, and then the perfect model's forecast.

    The table's last rows are no cohorts, but the points of the boundary.
    """
    figure = Figure(figsize=(WIDTH, 5.6))
    axes_of = figure.subplot_mosaic("AB;CD")
    colours = {"A": {"cmap": "cividis", "vmin": 0}, "B": {"cmap": "PRGn", "vmin": -1}}
    for (letter, scale), (measure, name) in zip(colours.items(), _PANELS.items(), strict=True):
        _phase_dots(axes_of[letter], table, measure, scale)
        axes_of[letter].set_title(f"{letter}  {name}", loc="left")

    cell = _dots("A cohort at one horizon", "o", GREY, 3, markeredgewidth=0)
    pairs = {
        "C": ("perfect_sensitivity_h_total", "sensitivity_h_total"),
        "D": ("cost_h_tau_ccr", "cost_h_tau"),
    }
    for letter, (x, y) in pairs.items():
        axes_of[letter].plot(table[x], table[y], **cell)
        axes_of[letter].axline((0.5, 0.5), slope=1, **_GUIDE)
    axes_of["C"].set_title(f"C  {_PANELS['sensitivity_h_total']}", loc="left")
    axes_of["C"].set(xlabel="Perfect model of the same prior and AUROC", ylabel="Observed")
    axes_of["D"].set_title("D  Cost", loc="left")
    axes_of["D"].set(xlabel=METHODS["h_tau_ccr"]["label"], ylabel=METHODS["h_tau"]["label"])
    legend_below(figure, axes_of["A"].lines)
    return figure


def _phase_dots(axes: Axes, table: pd.DataFrame, measure: str, scale: dict[str, Any]) -> None:
    look = {"s": 22, "edgecolors": "0.4", "linewidths": 0.3, "vmax": 1, **scale}
    dots = axes.scatter(table["prior"], table["logistic_auroc"], c=table[measure], **look)
    axes.figure.colorbar(dots, ax=axes)
    label = "Phase boundary: below it, entropy drives even a perfect model's sensitivity towards 0"
    axes.plot(table["prior"], table["boundary_auroc"], color=RED, linewidth=1.2, label=label)
    axes.set(xlabel=r"Prior $\pi$", ylabel="AUROC", xscale="log", xticks=[0.05, 0.1, 0.2, 0.3, 0.5])
    _plain_log_ticks(axes.xaxis)


def _plain_log_ticks(axis: Any) -> None:
    axis.set_major_formatter(_PLAIN)
    axis.set_minor_formatter(NullFormatter())
