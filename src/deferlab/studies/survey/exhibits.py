"""Figure and Table S7."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deferlab.report.palette import GREY, GUIDE, METHODS, RED, WIDTH, dots
from deferlab.report.style import (
    legend_below,
    new_figure,
    plain_log_ticks,
    styled,
    title_panel,
)
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import as_text, method_labels
from deferlab.studies.imbalance.figures.grid import PANEL_LABELS

_CONTESTS = {
    "ccaugrc_positive": "Positive ccAUGRC",
    "ccaugrc_negative": "Negative ccAUGRC",
    "cost": "Cost with 30% deferred",
}
_HOW_COUNTED = (
    " A method wins a cohort if its mean over that cohort's horizons is lower than the "
    "other method's, by however little. The areas are over the full support."
)


@styled
def survey(table: pd.DataFrame) -> Figure:
    """Draw Fig. 3 with a dot for each cohort and horizon, and the perfect model's
    forecast.

    The table's last rows are no cohorts, but the points of the boundary.
    """
    figure = new_figure((WIDTH, 5.6), least=WIDTH)
    axes_of = figure.subplot_mosaic("AB;CD")
    colours = {"A": {"cmap": "cividis", "vmin": 0}, "B": {"cmap": "PRGn", "vmin": -1}}
    for (letter, scale), (measure, name) in zip(
        colours.items(), PANEL_LABELS.items(), strict=True
    ):
        _phase_dots(axes_of[letter], table, measure=measure, scale=scale)
        title_panel(axes_of[letter], letter, name)

    cell = dots("A cohort at one horizon", "o", GREY, size=3, markeredgewidth=0)
    pairs = {
        "C": ("perfect_sensitivity_h_total", "sensitivity_h_total"),
        "D": ("cost_h_tau_ccr", "cost_h_tau"),
    }
    for letter, (x, y) in pairs.items():
        axes_of[letter].plot(table[x], table[y], **cell)
        axes_of[letter].axline((0.5, 0.5), slope=1, **GUIDE)
    title_panel(axes_of["C"], "C", PANEL_LABELS["sensitivity_h_total"])
    axes_of["C"].set(
        xlabel="Perfect model of the same prevalence and AUROC", ylabel="Observed"
    )
    title_panel(axes_of["D"], "D", "Cost")
    axes_of["D"].set(
        xlabel=METHODS["h_tau_ccr"]["label"], ylabel=METHODS["h_tau"]["label"]
    )
    legend_below(figure, axes_of["A"].lines)
    return figure


def _phase_dots(
    axes: Axes, table: pd.DataFrame, measure: str, scale: dict[str, Any]
) -> None:
    look = {"s": 22, "edgecolors": "0.4", "linewidths": 0.3, "vmax": 1, **scale}
    dots = axes.scatter(
        table["prior"], table["logistic_auroc"], c=table[measure], **look
    )
    axes.figure.colorbar(dots, ax=axes)
    label = (
        "Phase boundary: below it, the median positive has a true probability below 1/2"
    )
    axes.plot(
        table["prior"], table["boundary_auroc"], color=RED, linewidth=1.2, label=label
    )
    axes.set(
        xlabel="Prevalence",
        ylabel="AUROC",
        xscale="log",
        xticks=[0.05, 0.1, 0.2, 0.3, 0.5],
    )
    plain_log_ticks(axes.xaxis)


def survey_table(table: pd.DataFrame, added: Mapping[str, str]) -> NumbersAndText:
    """Typeset the findings, and then the wins and losses of each method that has rows
    of them.
    """
    is_finding = table["question"].notna()
    rows = [[row.question, row.answer] for row in table[is_finding].itertuples()]
    parts = [Part(["Hypothesis or measure", "Found"], rows)]
    note = (
        "Rare is a prevalence of at most 0.225, and near parity one of at least 0.45."
    )
    if not is_finding.all():
        labels = method_labels(added)
        contests = table[table["against"].notna()]
        by_method = contests.groupby("method", sort=False)
        parts += [_wins(method, found, labels) for method, found in by_method]
        note += _HOW_COUNTED if len(contests) else ""
        for row in table[table["reason"].notna()].itertuples():
            note += f" {added[row.method]} is left out: {row.reason}."
    return table, Typeset("The paper's findings on real cohorts", parts, note)


def _wins(method: str, contests: pd.DataFrame, labels: Mapping[str, Cell]) -> Part:
    lines = []
    for rival, rows in contests.groupby("against", sort=False):
        by_measure = rows.set_index("measure").loc[list(_CONTESTS)]
        tallies = [
            f"{row.wins:.0f} / {row.ties:.0f} / {row.losses:.0f}"
            for row in by_measure.itertuples()
        ]
        lines.append([labels[rival], *tallies])
    heading = f"Wins / ties / losses of {as_text(labels[method])}, against"
    return Part([heading, *_CONTESTS.values()], lines)
