"""Figures and Tables S2 and S5."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report import wording
from deferlab.report.palette import METHODS, RED, UNCLIPPED, WIDTH
from deferlab.report.style import heat_map, legend_below, panels, styled, title_panel
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import prior_as_text, two_decimals
from deferlab.studies.imbalance.figures.grid import (
    GAIN,
    PANEL_NAMES,
    SENSITIVITY,
    prior_by_d,
)


@styled
def perfect_model(table: pd.DataFrame) -> Figure:
    """Draw Fig. 3's two panels, with the perfect model's beside each.

    Only the perfect model's rows have a `boundary`.
    """
    is_perfect = table["boundary"].notna()
    models = {"Ensemble": table[~is_perfect], "Perfect model": table[is_perfect]}
    size = (
        max(WIDTH, 1.2 * table["d"].nunique()),
        2 * (1.4 + 0.24 * table["prior"].nunique()),
    )
    figure, grid = panels(2, 2, size, least=size[0])
    for (top, bottom), letters, name in zip(grid.T, ("AC", "BD"), models, strict=True):
        cells = models[name]
        heat_map(top, cells, "sensitivity_h_total", **SENSITIVITY)
        title_panel(top, letters[0], f"{name}: entropy")
        heat_map(bottom, cells, "gain_h_tau_ccr", **GAIN)
        title_panel(bottom, letters[1], rf"{name}: gain of $H_\tau$ + CCR")

    perfect = table[is_perfect]
    cells_to_the_left = (
        (perfect["d"] < perfect["boundary"]).groupby(perfect["prior"]).sum()
    )
    label = (
        "Phase boundary: to its left, the median positive has a true probability below "
        "1/2"
    )
    look: dict[str, Any] = {"color": RED, "linewidth": 2.2, "zorder": 3, **UNCLIPPED}
    for axes in grid.flat:
        edge = axes.stairs(
            cells_to_the_left, orientation="horizontal", baseline=None, **look
        )
    edge.set_label(label)
    legend_below(figure, [edge])
    return figure


def perfect_model_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset the ensemble's cells of Fig. 3 beside the perfect model's."""
    is_perfect = table["boundary"].notna()
    both = table[~is_perfect].merge(
        table[is_perfect], on=["prior", "d"], suffixes=("", "_perfect")
    )
    both = both.drop(columns=["n_perfect", "boundary"])
    both = both.rename(columns={"boundary_perfect": "boundary"})

    def part(measure: str) -> Part:
        def cell(row: pd.Series) -> str:
            return (
                f"{two_decimals(row[measure])} "
                f"({two_decimals(row[f'{measure}_perfect'])})"
            )

        return prior_by_d(PANEL_NAMES[measure], both, cell)

    note = "Each cell has the ensemble's value, and the perfect model's in brackets."
    return both, Typeset(
        "The ensemble and the perfect model", list(map(part, PANEL_NAMES)), note
    )


@styled
def costs(table: pd.DataFrame) -> Figure:
    """Draw what each method wastes even with true probabilities, and the ensemble's
    costs.
    """
    separations = sorted(table["d"].unique())
    figure, grid = panels(
        2, len(separations), (max(4.4, 1.8 * len(separations)), 4.8), sharex=True
    )
    for (perfect, ensemble), (d, cells) in zip(grid.T, table.groupby("d"), strict=True):
        lines = []
        for method, rows in cells.groupby("method", sort=False):
            style: dict[str, Any] = {
                **METHODS[method],
                "marker": "o",
                "markersize": 2.5,
            }
            lines += perfect.plot(rows["prior"], rows["perfect_ratio"], **style)
            ensemble.plot(rows["prior"], rows["cost"], **style)
        optimum = cells.groupby("prior")["optimum"].first()
        floor = ensemble.fill_between(optimum.index, optimum, color="0.85", linewidth=0)
        floor.set_label("Below the optimum")
        perfect.set_title(f"$d$ = {d:g}")
        ensemble.set(xlabel="Prevalence", ylim=(0, None))
    grid[0, 0].set_ylabel("Perfect model:\ncost / optimum")
    grid[1, 0].set_ylabel("Ensemble:\ncost")
    figure.align_ylabels()
    legend_below(figure, [*lines, floor])
    return figure


def costs_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset each method's cost, for the ensemble and for the perfect model."""
    rows: list[list[Cell]] = []
    for prior, cells in table.groupby("prior"):
        rows.append([f"Prevalence {prior_as_text(prior)}"])
        for d, methods in cells.groupby("d"):
            pairs = methods[["cost", "perfect_cost"]].to_numpy()
            rows.append(
                [f"{d:g}", *(f"{ours:.3f} ({perfect:.3f})" for ours, perfect in pairs)]
            )
    part = Part(
        ["d", *(wording.METHODS[method] for method in table["method"].unique())], rows
    )
    note = (
        "Each cell has the ensemble's cost, and the perfect model's in brackets. The "
        "optimum is the bracketed value under H_tau."
    )
    return table, Typeset("The cost of each method", [part], note)
