"""Figures of single cases' scores, which need the members' predictions."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from deferlab.checks import Floats
from deferlab.perclass.scores import RELIABLE_RHO
from deferlab.report.palette import BLUE, GREY, GUIDE, RED, WIDTH, literal
from deferlab.report.style import legend_below, panels, styled

_BINS = 40
_PANELS_IN_A_ROW = 5
# A few extreme cases would otherwise squeeze all others into one bin.
_TAIL = 0.01


@styled
def agreement(scores: pd.DataFrame) -> Figure:
    """Draw each case's sum of C against its MI, which that sum approximates."""
    figure, ((axes,),) = panels(1, 1, (3.9, 3.6))
    axes.plot(scores["mi"], scores["c_sum"], ".", color=BLUE, markersize=2.5, alpha=0.4)
    # As one picture, so that a PDF of many cases stays small.
    axes.lines[0].set_rasterized(True)
    diagonal = axes.axline((0, 0), slope=1, label="Equality", **GUIDE)
    axes.set(
        xlabel="Mutual information (MI)",
        ylabel="Sum of C",
        xlim=(0, None),
        ylim=(0, None),
    )
    axes.locator_params(nbins=5)
    axes.set_title(_correlations(scores[["mi", "c_sum"]]))
    axes.legend(handles=[diagonal], loc="lower right")
    return figure


def _correlations(pair: pd.DataFrame) -> str:
    if (pair.nunique() < 2).any():
        return "The scores do not vary, so they have no correlation"
    pearson = pair.corr("pearson").iloc[0, 1]
    spearman = pair.corr("spearman").iloc[0, 1]
    return f"Pearson {pearson:.3f}, Spearman {spearman:.3f}"


@styled
def skewness(scores: pd.DataFrame, classes: Sequence[str]) -> Figure:
    """Draw the distribution of rho for each class, with the limit beyond which C_k
    fails.
    """
    rho = scores[[f"rho_{k}" for k in range(len(classes))]].to_numpy()
    highest = np.clip(np.quantile(rho, 1 - _TAIL), 2 * RELIABLE_RHO, 5 * RELIABLE_RHO)
    edges = np.linspace(0, highest, _BINS + 1)
    figure, used = _small_panels(len(classes))
    for axes, name, values in zip(used, classes, rho.T, strict=True):
        axes.stairs(_shares(values, edges), edges, fill=True, color=BLUE)
        limit = axes.axvline(RELIABLE_RHO, color=RED, linestyle="--", linewidth=1)
        axes.set_title(
            f"{literal(name, 16)}\n{(values < RELIABLE_RHO).mean():.0%} below"
        )
        axes.set(xlabel=r"$\rho_k$", xlim=(0, edges[-1]))
    limit.set_label(f"The limit, {RELIABLE_RHO}")
    legend_below(figure, [limit])
    return figure


@styled
def under_shift(
    familiar: pd.DataFrame, shifted: pd.DataFrame, titles: Mapping[str, str]
) -> Figure:
    """Draw the distributions of each titled score, for the familiar and the shifted
    cases.
    """
    figure, used = _small_panels(len(titles))
    for axes, (score, title) in zip(used, titles.items(), strict=True):
        edges = _logarithmic_edges(np.concatenate([familiar[score], shifted[score]]))
        of_familiar = _shares(familiar[score].to_numpy(), edges)
        of_shifted = _shares(shifted[score].to_numpy(), edges)
        handles = [
            axes.stairs(
                of_familiar, edges, fill=True, color=GREY, alpha=0.45, label="Familiar"
            ),
            axes.stairs(of_shifted, edges, color=RED, linewidth=1.1, label="Shifted"),
        ]
        axes.set(title=literal(title, 16), xscale="log")
        axes.xaxis.set_major_locator(LogLocator(numticks=4))
        axes.xaxis.set_minor_locator(NullLocator())
    legend_below(figure, handles)
    return figure


def _small_panels(count: int) -> tuple[Figure, list[Axes]]:
    n_rows = math.ceil(count / _PANELS_IN_A_ROW)
    n_columns = math.ceil(count / n_rows)
    size = (min(WIDTH, 0.8 + 1.7 * n_columns), 0.5 + 1.7 * n_rows)
    figure, grid = panels(n_rows, n_columns, size, sharey=True)
    for axes in grid.flat[count:]:
        axes.set_axis_off()
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of the cases")
        axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure, list(grid.flat[:count])


def _shares(values: Floats, edges: Floats) -> Floats:
    """Give each bin's share of the values.

    The bins at the ends also hold those beyond them.
    """
    counts, _ = np.histogram(values.clip(edges[0], edges[-1]), edges)
    return counts / len(values)


def _logarithmic_edges(values: Floats) -> Floats:
    positive = values[values > 0].astype(float)
    if not len(positive):
        return np.geomspace(0.01, 1, _BINS + 1)
    high = positive.max()
    # At least two powers of ten, so that the axis has labels, and at most twelve.
    low = np.clip(np.quantile(positive, _TAIL), high / 1e12, high / 100)
    return np.geomspace(low, high, _BINS + 1)
