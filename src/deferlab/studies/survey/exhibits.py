"""Figure and Table S7."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deferlab.report.palette import GREY, GUIDE, METHODS, RED, WIDTH, dots
from deferlab.report.style import legend_below, new_figure, plain_log_ticks, styled
from deferlab.report.typeset import Part, Table, Typeset
from deferlab.studies.imbalance.figures.grid import PANEL_LABELS


@styled
def survey(table: pd.DataFrame) -> Figure:
    """Fig. 3 with a dot for each cohort and horizon, and then the perfect model's forecast.

    The table's last rows are no cohorts, but the points of the boundary.
    """
    figure = new_figure((WIDTH, 5.6), least=WIDTH)
    axes_of = figure.subplot_mosaic("AB;CD")
    colours = {"A": {"cmap": "cividis", "vmin": 0}, "B": {"cmap": "PRGn", "vmin": -1}}
    for (letter, scale), (measure, name) in zip(colours.items(), PANEL_LABELS.items(), strict=True):
        _phase_dots(axes_of[letter], table, measure, scale)
        axes_of[letter].set_title(f"{letter}  {name}", loc="left")

    cell = dots("A cohort at one horizon", "o", GREY, 3, markeredgewidth=0)
    pairs = {
        "C": ("perfect_sensitivity_h_total", "sensitivity_h_total"),
        "D": ("cost_h_tau_ccr", "cost_h_tau"),
    }
    for letter, (x, y) in pairs.items():
        axes_of[letter].plot(table[x], table[y], **cell)
        axes_of[letter].axline((0.5, 0.5), slope=1, **GUIDE)
    axes_of["C"].set_title(f"C  {PANEL_LABELS['sensitivity_h_total']}", loc="left")
    axes_of["C"].set(xlabel="Perfect model of the same prior and AUROC", ylabel="Observed")
    axes_of["D"].set_title("D  Cost", loc="left")
    axes_of["D"].set(xlabel=METHODS["h_tau_ccr"]["label"], ylabel=METHODS["h_tau"]["label"])
    legend_below(figure, axes_of["A"].lines)
    return figure


def _phase_dots(axes: Axes, table: pd.DataFrame, measure: str, scale: dict[str, Any]) -> None:
    look = {"s": 22, "edgecolors": "0.4", "linewidths": 0.3, "vmax": 1, **scale}
    dots = axes.scatter(table["prior"], table["logistic_auroc"], c=table[measure], **look)
    axes.figure.colorbar(dots, ax=axes)
    label = "Phase boundary: below it, the median positive has a true probability below 1/2"
    axes.plot(table["prior"], table["boundary_auroc"], color=RED, linewidth=1.2, label=label)
    axes.set(xlabel=r"Prior $\pi$", ylabel="AUROC", xscale="log", xticks=[0.05, 0.1, 0.2, 0.3, 0.5])
    plain_log_ticks(axes.xaxis)


def survey_table(table: pd.DataFrame) -> Table:
    rows = [[row.question, row.answer] for row in table.itertuples()]
    note = "Rare is a prior of at most 0.225, and near parity one of at least 0.45."
    part = Part(["Hypothesis or measure", "Found"], rows)
    return table, Typeset("The paper's findings on real cohorts", [part], note)
