"""Figures of the per-class study."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from deferlab.report.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, WIDTH, literal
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
    measures = {"critical_fnr": "Critical FNR", "critical_coverage": "Share of critical cases kept"}
    figure, grid = panels(2, len(RULES), (WIDTH, 5.2), sharex=True, sharey="row")
    for column, (rule, title) in zip(grid.T, RULES.items(), strict=True):
        for axes, measure in zip(column, measures, strict=True):
            lines = []
            for policy, style in _POLICIES.items():
                curve = table[(table["rule"] == rule) & (table["policy"] == policy)]
                lines += axes.plot(curve["coverage"], curve[measure], label=SCORES[policy], **style)
            # At full coverage, all policies are alike.
            undeferred = curve[measure].iloc[-1]
            lines.append(axes.axhline(undeferred, label=SCORES["none"], color=GREY, linewidth=0.7))
            rate_axis(axes, mark=None)
            axes.set_ylim(-0.03, 1.03)
        column[0].set_title(title)
        column[1].set_xlabel("Share of all cases kept")
    for axes, label in zip(grid[:, 0], measures.values(), strict=True):
        axes.set_ylabel(label)
    legend_below(figure, lines)
    return figure


@styled
def signatures(table: pd.DataFrame, classes: Sequence[str]) -> Figure:
    names = [literal(name, 14) for name in classes]
    width = max(WIDTH, 3.5 + 1.1 * len(names))
    figure, (row,) = panels(1, len(RULES), (width, 1.3 + 0.26 * table["rule"].value_counts().max()))
    for axes, (rule, title) in zip(row, RULES.items(), strict=True):
        cells = table[table["rule"] == rule]
        labels = [
            literal(f"{classes[true]} → {classes[predicted]} ({cases})", 80)
            for true, predicted, cases in cells[["true", "predicted", "cases"]].to_numpy()
        ]
        values = 1000 * cells.filter(regex=r"^c_\d+$")
        largest = 1000 * table.filter(regex=r"^c_\d+$").max(axis=None)
        look = {"cmap": "Blues", "vmax": largest, "fmt": ".1f", "annot_kws": {"size": 7}}
        sns.heatmap(values, ax=axes, xticklabels=names, yticklabels=labels, **look, **_CELLS)
        axes.set(title=title, xlabel=r"Mean $C_k \times 1000$ for class $k$")
        axes.tick_params(length=0, labelsize=7)
        axes.tick_params(axis="x", rotation=45 if max(map(len, classes)) > 4 else 0)
        axes.tick_params(axis="y", rotation=0)
    row[0].set_ylabel("True → predicted class (cases)")
    return figure


@styled
def cbec_pairs(table: pd.DataFrame, classes: Sequence[str]) -> Figure:
    cells = 1000 * table.pivot(index="safe", columns="critical", values="mean_term")
    names = {k: literal(name, 14) for k, name in enumerate(classes)}
    cells = cells.rename(index=names, columns=names)
    figure, ((axes,),) = panels(1, 1, (2.2 + 0.9 * cells.shape[1], 1.1 + 0.5 * len(cells)))
    sns.heatmap(cells, ax=axes, cmap="Purples", fmt=".2f", **_CELLS)
    axes.set(xlabel="Critical class", ylabel="Safe class", title=r"Mean CBEC term $\times 1000$")
    axes.tick_params(length=0, rotation=0)
    return figure
