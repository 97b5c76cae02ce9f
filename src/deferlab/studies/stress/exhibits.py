"""Figures S8a to S8d, and Table S8. `added` maps each added method to its label."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from deferlab.ensemble.learners import label_of
from deferlab.report.palette import GUIDE, WIDTH, literal, method_styles
from deferlab.report.style import legend_below, panels, stripes, styled
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import cohort_title, method_labels, two_decimals
from deferlab.studies.stress.analysis import ALL_MEMBERS, KEYS, ONE_MEMBER

AXES = {
    "threshold": "Factor on the odds of τ",
    "prevalence": "Factor on the odds of being positive",
    "slope": "Factor on the log odds",
    "pooling": "Members that are pooled",
}
_MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "missed_share": "Missed share",
    "false_alarm_share": "False-alarm share",
}
_NOTABLE = 0.1
_POOLS = {ALL_MEMBERS: "All members", ONE_MEMBER: "One member"}


@styled
def along_an_axis(table: pd.DataFrame, axis: str, added: Mapping[str, str]) -> Figure:
    """Draw a row of panels for each title, as the mean over the data sets that share
    it.
    """
    rows = table[table["axis"] == axis]
    ours = [name for name in rows["method"].unique() if name not in added]
    styles = method_styles(ours, added)
    values = rows["value"].unique().tolist()
    by_title = rows.groupby("title", sort=False)
    size = (WIDTH, 1.1 + 1.3 * len(by_title))
    figure, grid = panels(
        len(by_title), len(_MEASURES), size, sharex=True, sharey=axis == "pooling"
    )
    draw = _draw_pools if axis == "pooling" else _draw_factors
    for row, (title, found) in zip(grid, by_title, strict=True):
        for axes, measure in zip(row, _MEASURES, strict=True):
            means = found.groupby(["value", "method"])[measure].mean().unstack()
            lines = draw(axes, means.reindex(values), styles)
        row[0].set_ylabel(literal(cohort_title(title), 16))
    for axes, name in zip(grid[0], _MEASURES.values(), strict=True):
        axes.set_title(name)
    if axis != "pooling":
        for axes in grid[-1]:
            axes.set_xlabel(literal(AXES[axis], 20))
    figure.align_ylabels()
    legend_below(figure, lines)
    return figure


def _draw_factors(
    axes: Axes, means: pd.DataFrame, styles: Mapping[str, Any]
) -> list[Line2D]:
    factors = means.index.astype(float)
    lines = []
    for method, style in styles.items():
        marked = {"marker": "o", **style, "markersize": 2.5}
        lines += axes.plot(factors, means[method], **marked)
    axes.axvline(1, **GUIDE)
    axes.set(xscale="log", ylim=(-0.03, 1.03))
    axes.set_xticks(factors, [f"{factor:g}" for factor in factors], fontsize=7)
    axes.minorticks_off()
    return lines


def _draw_pools(
    axes: Axes, means: pd.DataFrame, styles: Mapping[str, Any]
) -> list[Line2D]:
    places = np.arange(len(means))
    lines: list[Line2D] = []
    for method, style in styles.items():
        marker = style.get("marker", "osD^"[len(lines) % 4])
        dots = style | {"linestyle": "none", "marker": marker, "markersize": 3}
        lines += axes.plot(means.reindex(columns=[method]), places, **dots)
    stripes(axes.axhspan, len(places))
    axes.set_yticks(
        places, [literal(_pool_name(value)) for value in means.index], fontsize=7
    )
    axes.set(xlim=(-0.03, 1.03), ylim=(len(places) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    return lines


def stress_table(table: pd.DataFrame, added: Mapping[str, str]) -> NumbersAndText:
    """Average the measures over all data sets.

    The rows that have a `reason` were left out.
    """
    is_measured = table["reason"].isna()
    measured = table[is_measured].astype(dict.fromkeys(_MEASURES, float))
    grouped = measured.groupby(["axis", "value", "method"], sort=False)
    means = grouped[list(_MEASURES)].mean()
    means["datasets"] = grouped["sensitivity"].count()
    means["moved"] = _has_moved(measured).groupby(["axis", "value", "method"]).sum()
    labels = method_labels(added)
    methods = measured["method"].unique().tolist()
    texts = means[list(_MEASURES)].map(two_decimals)
    cells = {
        "Sensitivity / specificity": texts["sensitivity"]
        + " / "
        + texts["specificity"],
        "Missed / false alarms": texts["missed_share"]
        + " / "
        + texts["false_alarm_share"],
        f"Data sets that move by over {_NOTABLE}": means["moved"].astype(str),
    }
    parts = [
        Part([heading, *(labels[name] for name in methods)], _lines(column, methods))
        for heading, column in cells.items()
    ]
    note = (
        f"The first two blocks have means over {measured['dataset'].nunique()} data "
        "sets. Where a method keeps no positive, that data set is left out of the mean "
        "of its sensitivity. The last block counts the data sets whose sensitivity or "
        f"specificity is further than {_NOTABLE} from its value in the paper's setting."
    )
    note += _left_out(table[~is_measured], added)
    return means.reset_index(), Typeset("The methods under stress", parts, note)


def _has_moved(measured: pd.DataFrame) -> pd.Series:
    values = measured.set_index(KEYS)[["sensitivity", "specificity"]]
    at_rest = values.xs(("pooling", ALL_MEMBERS), level=("axis", "value"))
    before = at_rest.reindex(values.index.droplevel(["axis", "value"])).to_numpy()
    return ((values - before).abs() > _NOTABLE).any(axis=1)


def _lines(column: pd.Series, methods: list[str]) -> list[list[Cell]]:
    lines: list[list[Cell]] = []
    for axis, of_axis in column.groupby("axis", sort=False):
        lines.append([AXES[axis]])
        for value, rows in of_axis.groupby("value", sort=False):
            found = rows.droplevel(["axis", "value"])
            cells = [found.get(name, "") for name in methods]
            lines.append([_pool_name(value) if axis == "pooling" else value, *cells])
    return lines


def _left_out(rows: pd.DataFrame, added: Mapping[str, str]) -> str:
    sentences = ""
    for (method, value), found in rows.groupby(["method", "value"], sort=False):
        sentences += (
            f" {added[method]} is left out of the row {_pool_name(value)!r} in "
            f"{len(found)} of the data sets: {found['reason'].iloc[0]}."
        )
    return sentences


def _pool_name(value: str) -> str:
    return _POOLS.get(value) or label_of(value)
