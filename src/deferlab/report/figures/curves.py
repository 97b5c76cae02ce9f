"""Performance against the share deferred: `plot_curves`, and Figs 6 and D7.

`added` maps each method that is not the paper's to its label.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from deferlab.errors import InputError, listing
from deferlab.report.palette import METHODS, UNCLIPPED, WIDTH, method_styles, row_width
from deferlab.report.style import (
    by_title,
    legend_below,
    letter_panels,
    panels,
    rate_axis,
    styled,
)
from deferlab.selective.methods import HEADLINE_RATE

Styles = Mapping[str, Mapping[str, Any]]

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auprc": "AUPRC",
}
GLOBAL_AND_PROPOSED = ("h_total", "margin", "h_tau", "h_tau_ccr")
FEW_POSITIVES = 10
_FEW_MARK: dict[str, Any] = {
    "marker": "x",
    "markersize": 4.5,
    "linestyle": "none",
    "zorder": 3,
    **UNCLIPPED,
}


def plot_curves(
    curves: pd.DataFrame,
    measures: str | Sequence[str] | None = None,
    *,
    methods: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw each method's performance among the kept, against the share deferred.

    Parameters
    ----------
    curves : DataFrame
        A result of `rejection_curves`.
    measures : str or sequence of str, default=None
        The columns to draw, one to a panel. If None, sensitivity, specificity and
        AUPRC, or with `ax` sensitivity alone.
    methods : sequence of str, default=None
        The names of the methods to draw. If None, all.
    ax : matplotlib Axes, default=None
        Where to draw one measure. If None, in a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    InputError
        If a measure or a method is not in `curves`, or if they are of several data
        sets.

    Examples
    --------
    >>> from deferlab import rejection_curves
    >>> curves = rejection_curves([0, 1, 0, 1], [0.01, 0.09, 0.12, 0.5], tau=0.1)
    >>> [axes.get_ylabel() for axes in plot_curves(curves).axes]
    ['Sensitivity', 'Specificity', 'AUPRC']
    """
    if measures is None:
        measures = list(MEASURES) if ax is None else "sensitivity"
    chosen = [measures] if isinstance(measures, str) else list(measures)
    if absent := [name for name in ("method", "rate", *chosen) if name not in curves]:
        raise InputError(f"the curves have no column {listing(absent)}")
    styles = _styles_in(curves, methods)
    if ax is None:
        return _side_by_side(curves, chosen, styles)
    if len(chosen) != 1:
        raise InputError(f"one `ax` takes one measure, not {len(chosen)}")
    ax.legend(handles=_panel(ax, curves, measure=chosen[0], styles=styles))
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _styles_in(curves: pd.DataFrame, methods: Sequence[str] | None) -> Styles:
    if curves.duplicated(["method", "rate"]).any():
        raise InputError("the curves are of several data sets: select the rows of one")
    present = list(curves["method"].unique())
    names = present if methods is None else list(methods)
    if absent := [name for name in names if name not in present]:
        raise InputError(
            f"the curves have no method {listing(absent)}, only {listing(present)}"
        )
    labels = (
        curves.groupby("method")["label"].first().dropna() if "label" in curves else {}
    )
    added = {n: labels.get(n, n) for n in names if n not in METHODS or n in labels}
    return method_styles([name for name in names if name not in added], added)


@styled
def _side_by_side(
    curves: pd.DataFrame, measures: Sequence[str], styles: Styles
) -> Figure:
    figure, (row,) = panels(1, len(measures), (row_width(len(measures)), 2.9))
    for axes, measure in zip(row, measures, strict=True):
        lines = _panel(axes, curves, measure=measure, styles=styles)
    legend_below(figure, lines)
    return figure


def _panel(
    axes: Axes, curves: pd.DataFrame, measure: str, styles: Styles
) -> list[Line2D]:
    lines = draw_methods(axes, curves, measure=measure, styles=styles)
    axes.set(xlabel="Deferred", ylabel=MEASURES.get(measure, measure))
    if measure in MEASURES:
        axes.set_ylim(-0.03, 1.03)
    return lines


def draw_methods(
    axes: Axes,
    curves: pd.DataFrame,
    measure: str,
    styles: Styles,
    mark: float | None = HEADLINE_RATE,
) -> list[Line2D]:
    """Draw a line for each method, of one measure against the share deferred."""
    lines = []
    for method, style in styles.items():
        curve = curves[curves["method"] == method]
        lines += axes.plot(curve["rate"], curve[measure], **style)
    rate_axis(axes, mark)
    return lines


@styled
def trajectories(
    table: pd.DataFrame, added: Mapping[str, str] = {}, rate: float = HEADLINE_RATE
) -> Figure:
    """Draw Fig. 6: each cohort's performance among the patients who are kept."""
    cohorts = by_title(table)
    styles = method_styles(GLOBAL_AND_PROPOSED, added)
    size = (WIDTH, 0.9 + 1.8 * len(cohorts))
    figure, grid = panels(len(cohorts), len(MEASURES), size, sharex=True, sharey=True)
    for row, (title, curves) in zip(grid, cohorts, strict=True):
        for axes, measure in zip(row, MEASURES, strict=True):
            lines = draw_methods(
                axes, curves, measure=measure, styles=styles, mark=rate
            )
            if measure != "specificity":
                _mark_few_positives(axes, curves, measure=measure, styles=styles)
        row[0].set(ylabel=title, ylim=(-0.03, 1.03))
    for top, bottom, name in zip(grid[0], grid[-1], MEASURES.values(), strict=True):
        top.set_title(name)
        bottom.set_xlabel("Deferred")
    letter_panels(grid.flat)
    label = f"Fewer than {FEW_POSITIVES} positives kept"
    legend_below(
        figure, [*lines, Line2D([], [], color="0.2", label=label, **_FEW_MARK)]
    )
    return figure


def _mark_few_positives(
    axes: Axes, curves: pd.DataFrame, measure: str, styles: Styles
) -> None:
    few = curves[curves["tp"] + curves["fn"] < FEW_POSITIVES]
    for method, style in styles.items():
        points = few[few["method"] == method]
        axes.plot(points["rate"], points[measure], color=style["color"], **_FEW_MARK)


@styled
def queue_filtering(
    table: pd.DataFrame, added: Mapping[str, str] = {}, rate: float = HEADLINE_RATE
) -> Figure:
    """Draw Fig. D7: the shares of each queue's errors and correct cases deferred."""
    cohorts = by_title(table)
    styles = method_styles(("h_total", "h_total_ccr", "h_tau_ccr"), added)
    solid, dotted = (
        {method: style | {"linestyle": linestyle} for method, style in styles.items()}
        for linestyle in "-:"
    )
    queues = {
        "$D_0$: predicted negative": ("fn", "tn"),
        "$D_1$: predicted positive": ("fp", "tp"),
    }
    figure, grid = panels(
        2, len(cohorts), (row_width(len(cohorts)), 5), sharex=True, sharey=True
    )
    for row, (queue, (errors, correct)) in zip(grid, queues.items(), strict=True):
        for axes, (_, curves) in zip(row, cohorts, strict=True):
            handles = draw_methods(
                axes, curves, measure=f"deferred_{errors}", styles=solid, mark=rate
            )
            draw_methods(
                axes, curves, measure=f"deferred_{correct}", styles=dotted, mark=rate
            )
        row[0].set(ylabel=f"{queue}\nShare of the cell deferred", ylim=(-0.03, 1.03))
        row[0].yaxis.set_major_formatter(PercentFormatter(1))
    for top, bottom, (title, _) in zip(grid[0], grid[1], cohorts, strict=True):
        top.set_title(title)
        bottom.set_xlabel("Deferred overall")
    letter_panels(grid.flat)
    handles.append(Line2D([], [], color="0.2", label="Errors"))
    handles.append(Line2D([], [], color="0.2", linestyle=":", label="Correct cases"))
    legend_below(figure, handles)
    return figure
