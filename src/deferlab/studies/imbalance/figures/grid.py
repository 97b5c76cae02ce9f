"""Figures of the synthetic grid: Figs 3, 4, and C1 to C4.

`added` maps each method that is not the paper's to its label.
"""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report.figures.curves import GLOBAL_AND_PROPOSED, draw_methods
from deferlab.report.palette import BAND, GREY, WIDTH, method_styles
from deferlab.report.style import (
    heat_map,
    is_narrow,
    legend_below,
    new_figure,
    panels,
    styled,
    title_panel,
)
from deferlab.report.typeset import Part
from deferlab.report.wording import percent, prior_as_text
from deferlab.selective.methods import HEADLINE_RATE

SENSITIVITY: dict[str, Any] = {
    "label": "Sensitivity",
    "cmap": "cividis",
    "vmin": 0,
    "fmt": ".2f",
}
GAIN: dict[str, Any] = {
    "label": "Gain in sensitivity",
    "cmap": "PRGn",
    "vmin": -1,
    "fmt": "+z.2f",
}
# The two panels of Fig. 3, for a figure and for a table.
PANEL_LABELS = {
    "sensitivity_h_total": "Sensitivity under entropy",
    "gain_h_tau_ccr": r"Gain of $H_\tau$ + CCR",
}
PANEL_NAMES = {
    "sensitivity_h_total": "Sensitivity under entropy",
    "gain_h_tau_ccr": "Gain of H_tau + CCR",
}


@styled
def phase_diagram(
    table: pd.DataFrame, added: Mapping[str, str] = {}, rate: float = HEADLINE_RATE
) -> Figure:
    """Draw Fig. 3: entropy's sensitivity, and then each method's gain over it."""
    styles = method_styles(["h_tau_ccr"], added)
    columns = 1 if is_narrow() else 2
    rows = len(styles) // columns + 1
    width = max(WIDTH, 1.2 * table["d"].nunique())
    size = (width, rows * (1.3 + 0.32 * table["prior"].nunique()))
    figure, grid = panels(rows, columns, size, least=columns * 0.45 * width)
    first, *others = grid.flat
    heat_map(first, table, "sensitivity_h_total", **SENSITIVITY)
    title_panel(first, "A", f"Entropy, with {percent(rate)} deferred")
    for place, (axes, (method, style)) in enumerate(
        zip(others, styles.items(), strict=False)
    ):
        heat_map(axes, table, f"gain_{method}", **GAIN)
        letter = chr(ord("B") + place)
        title_panel(axes, letter, f"{style['label']}, minus entropy")
    for axes in others[len(styles) :]:
        axes.set_axis_off()
    return figure


@styled
def scaling(
    table: pd.DataFrame,
    added: Mapping[str, str] = {},
    rate: float = HEADLINE_RATE,
    slope_to: float = 0.5,
) -> Figure:
    """Draw Fig. 4: each method's slope, sensitivity and specificity against the
    prior.
    """
    styles = method_styles(("h_total", "h_tau", "h_tau_ccr"), added)
    figure = new_figure((WIDTH, 5.2), least=4.5)
    axes_of = figure.subplot_mosaic(
        [["slope", "slope"], ["sensitivity", "specificity"]]
    )
    titles = {
        "slope": (
            "Stability of sensitivity",
            f"Slope over 0 to {percent(slope_to)} deferred",
        ),
        "sensitivity": ("Sensitivity", f"With {percent(rate)} deferred"),
        "specificity": ("Specificity", f"With {percent(rate)} deferred"),
    }
    for letter, (measure, (title, label)) in zip("ABC", titles.items(), strict=True):
        axes = axes_of[measure]
        lines = []
        for method, style in styles.items():
            rows = table[table["method"] == method]
            mean = rows[f"{measure}_mean"]
            spread = rows[f"{measure}_std"]
            marked: dict[str, Any] = {"marker": "o", **style, "markersize": 3.5}
            lines += axes.plot(rows["prior"], mean, **marked)
            colour = style["color"]
            axes.fill_between(
                rows["prior"], mean - spread, mean + spread, color=colour, **BAND
            )
        title_panel(axes, letter, title)
        axes.set(xlabel="Prevalence", ylabel=label, xticks=table["prior"].unique())
        axes.tick_params(axis="x", rotation=90 if is_narrow() else 0)
        if measure == "slope":
            axes.axhline(0, color=GREY, linewidth=0.7, zorder=1)
        else:
            axes.set_ylim(-0.03, 1.03)
    legend_below(figure, lines)
    return figure


@styled
def sensitivity_panels(
    table: pd.DataFrame, added: Mapping[str, str] = {}, rate: float = HEADLINE_RATE
) -> Figure:
    """Draw the sensitivity against the share deferred, in every condition."""
    styles = method_styles([*GLOBAL_AND_PROPOSED, "h_total_ccr"], added)
    priors = sorted(table["prior"].unique())
    separations = sorted(table["d"].unique())
    size = (max(4, 0.6 + 1.65 * len(separations)), 1.1 + 0.85 * len(priors))
    shape = (len(priors), len(separations))
    least = 0.5 + len(separations)
    figure, grid = panels(*shape, size, least, sharex=True, sharey=True)
    for (prior, d), condition in table.groupby(["prior", "d"]):
        axes = grid[priors.index(prior), separations.index(d)]
        lines = draw_methods(
            axes, condition, measure="sensitivity", styles=styles, mark=rate
        )
        axes.set_ylim(-0.05, 1.05)
        axes.locator_params(axis="x", nbins=3, steps=[3])
    for axes, d in zip(grid[0], separations, strict=True):
        axes.set_title(f"$d$ = {d:g}")
    for axes, prior in zip(grid[:, 0], priors, strict=True):
        axes.set_ylabel(f"Prevalence\n{prior_as_text(prior)}")
    for axes in grid[-1]:
        axes.set_xlabel("Deferred")
    figure.supylabel("Sensitivity among the kept")
    legend_below(figure, lines)
    return figure


def prior_by_d(
    name: str, table: pd.DataFrame, cell: Callable[[pd.Series], str]
) -> Part:
    """Tabulate a cell for each prior and separation."""
    text = table.assign(text=table.apply(cell, axis=1)).pivot(
        index="prior", columns="d"
    )["text"]
    rows = [
        [f"Prevalence {prior_as_text(prior)}", *cells]
        for prior, *cells in text.itertuples()
    ]
    return Part([name, *(f"d = {d:g}" for d in text.columns)], rows)
