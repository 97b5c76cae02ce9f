"""Figures of the per-class study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deferlab.report.palette import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    WIDTH,
    literal,
)
from deferlab.report.style import legend_below, panels, rate_axis, styled
from deferlab.report.wording import RULES, SCORES

_CELLS = {"vmin": 0, "annot": True, "cbar": False, "linewidths": 0.5}
_POLICIES: dict[str, dict[str, Any]] = {
    "entropy": {"color": RED, "linestyle": ":", "linewidth": 1.8},
    "mi": {"color": BLUE, "linestyle": "--"},
    "var_crit": {"color": ORANGE, "linestyle": "-."},
    "split_mi": {"color": SKY, "linewidth": 1.1},
    "c_crit_max": {"color": GREEN, "linewidth": 2.2},
    "cbec": {"color": PURPLE, "linewidth": 1.1},
}


@styled
def policy_curves(table: pd.DataFrame) -> Figure:
    """Draw each policy's risk, its count of misses, and the critical cases that it
    keeps.
    """
    measures = {
        "critical_fnr": "Critical FNR",
        "missed": "Critical cases missed",
        "critical_coverage": "Share of critical cases kept",
    }
    figure, grid = panels(
        len(measures), len(RULES), (WIDTH, 6.8), sharex=True, sharey="row"
    )
    for column, (rule, title) in zip(grid.T, RULES.items(), strict=True):
        for axes, measure in zip(column, measures, strict=True):
            lines = []
            for policy, style in _POLICIES.items():
                curve = table[(table["rule"] == rule) & (table["policy"] == policy)]
                lines += axes.plot(
                    curve["coverage"], curve[measure], label=SCORES[policy], **style
                )
            # At full coverage, all policies are alike.
            undeferred = curve[measure].iloc[-1]
            lines.append(
                axes.axhline(
                    undeferred, label=SCORES["none"], color=GREY, linewidth=0.7
                )
            )
            rate_axis(axes, mark=None)
            top = max(1, table[measure].max())
            axes.set_ylim(-0.03 * top, 1.03 * top)
        column[0].set_title(title)
        column[-1].set_xlabel("Share of all cases kept")
    for axes, label in zip(grid[:, 0], measures.values(), strict=True):
        axes.set_ylabel(label)
    legend_below(figure, lines)
    return figure


@styled
def signatures(table: pd.DataFrame, classes: Sequence[str]) -> Figure:
    """Draw each class's mean C_k, for each pair of a true and a predicted class."""
    names = [literal(name, 14) for name in classes]
    width = max(WIDTH, 3.5 + 1.1 * len(names))
    figure, (row,) = panels(
        1, len(RULES), (width, 1.3 + 0.26 * table["rule"].value_counts().max())
    )
    for axes, (rule, title) in zip(row, RULES.items(), strict=True):
        cells = table[table["rule"] == rule]
        counted = cells[["true", "predicted", "cases"]].to_numpy()
        labels = [
            literal(f"{classes[true]} → {classes[predicted]} ({cases})", 80)
            for true, predicted, cases in counted
        ]
        values = 1000 * cells.filter(regex=r"^c_\d+$")
        largest = 1000 * table.filter(regex=r"^c_\d+$").max(axis=None)
        look = {
            "cmap": "Blues",
            "vmax": largest,
            "fmt": ".1f",
            "annot_kws": {"size": 7},
        }
        sns.heatmap(
            values, ax=axes, xticklabels=names, yticklabels=labels, **look, **_CELLS
        )
        axes.set(title=title, xlabel=r"Mean $C_k \times 1000$ for class $k$")
        axes.tick_params(length=0, labelsize=7)
        axes.tick_params(axis="x", rotation=45 if max(map(len, classes)) > 4 else 0)
        axes.tick_params(axis="y", rotation=0)
    row[0].set_ylabel("True → predicted class (cases)")
    return figure


@styled
def profiles(table: pd.DataFrame, classes: Sequence[str]) -> Figure:
    """Draw each true class's mean share of every class in the sum of C."""
    figure, ((axes,),) = panels(1, 1, _matrix_size(len(classes)))
    rows = [
        literal(f"{classes[row.true]} ({row.cases})", 24) for row in table.itertuples()
    ]
    sns.heatmap(
        table.filter(regex=r"^c_\d+$"),
        ax=axes,
        cmap="Blues",
        fmt=".2f",
        annot_kws={"size": 7.5},
        xticklabels=[literal(name, 14) for name in classes],
        yticklabels=rows,
        **_CELLS,
    )
    axes.set(xlabel=r"Mean of $C_k$ over the sum of $C$, for class $k$")
    axes.set(ylabel="True class (cases)")
    _plain_ticks(axes, classes)
    return figure


@styled
def confusion(
    table: pd.DataFrame, classes: Sequence[str], critical: Sequence[int]
) -> Figure:
    """Draw the mean CBEC term of every pair of classes."""
    figure, ((axes,),) = panels(1, 1, _matrix_size(len(classes)))
    draw_confusion(axes, table, classes=classes, critical=critical)
    axes.set_title(r"Mean CBEC term $\times 1000$")
    return figure


def draw_confusion(
    axes: Axes, pairs: pd.DataFrame, classes: Sequence[str], critical: Sequence[int]
) -> None:
    """Draw each pair's `value` times 1000 as a matrix, with the critical classes' names
    in red.
    """
    matrix = np.full((len(classes), len(classes)), np.nan)
    matrix[pairs["first"], pairs["second"]] = 1000 * pairs["value"]
    matrix[pairs["second"], pairs["first"]] = 1000 * pairs["value"]
    names = [literal(name, 14) for name in classes]
    sns.heatmap(
        matrix,
        ax=axes,
        cmap="Purples",
        fmt=".1f" if np.nanmax(matrix) >= 1 else ".2g",
        annot_kws={"size": 7},
        xticklabels=names,
        yticklabels=names,
        **_CELLS,
    )
    _plain_ticks(axes, classes)
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        for place, label in enumerate(labels):
            label.set_color(RED if place in critical else "black")


def _matrix_size(n_classes: int) -> tuple[float, float]:
    return 2.4 + 0.45 * n_classes, 1.3 + 0.36 * n_classes


def _plain_ticks(axes: Axes, classes: Sequence[str]) -> None:
    axes.tick_params(length=0, labelsize=7.5, rotation=0)
    axes.tick_params(axis="x", rotation=45 if max(map(len, classes)) > 4 else 0)
