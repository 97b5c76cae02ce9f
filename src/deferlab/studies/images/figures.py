"""Figures of the neural experiments. Bars and bands are 95% t intervals over seeds."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deferlab.perclass.scores import RELIABLE_RHO
from deferlab.report.figures.per_class import draw_confusion
from deferlab.report.palette import (
    BAND,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    WIDTH,
)
from deferlab.report.style import legend_below, panels, stripes, styled
from deferlab.studies.images.measures import CRITICAL_GRADES
from deferlab.studies.images.wording import (
    EXPERIMENTS,
    GARMENTS,
    GRADES,
    NAMES,
    posterior_name,
)

_PAPER: dict[str, Any] = {"color": "black", "marker": "x", "linestyle": "", "zorder": 3}
_EPISTEMIC = {"mi": (BLUE, "o"), "c_sum": (GREEN, "s")}


@styled
def areas(table: pd.DataFrame) -> Figure:
    """Draw every policy's AUSC under every posterior."""
    experiments = table["experiment"].unique()
    figure, (row,) = panels(1, len(experiments), (WIDTH, 4.6), sharey=True)
    policies = table["policy"].unique().tolist()
    for axes, experiment in zip(row, experiments, strict=True):
        handles = _dots(
            axes, table[table["experiment"] == experiment], key="policy", order=policies
        )
        axes.set(
            title=EXPERIMENTS[experiment],
            xlabel="AUSC (lower is better)",
            xlim=(0, None),
        )
        axes.locator_params(axis="x", nbins=4)
    _name_rows(row[0], [NAMES[policy] for policy in policies])
    legend_below(figure, handles)
    return figure


@styled
def rho(table: pd.DataFrame) -> Figure:
    """Draw each class's median rho under every posterior."""
    experiments = table["experiment"].unique()
    figure, (row,) = panels(1, len(experiments), (WIDTH, 2.7), sharex=True)
    for axes, experiment in zip(row, experiments, strict=True):
        grades = GRADES[experiment]
        rows = table[table["experiment"] == experiment]
        handles = _dots(axes, rows, key="class", order=list(range(len(grades))))
        limit = axes.axvline(RELIABLE_RHO, color=GREY, linestyle="--", linewidth=0.8)
        axes.set(title=EXPERIMENTS[experiment], xlabel=r"Median $\rho_k$")
        _name_rows(axes, list(grades))
    limit.set_label(f"Limit, {RELIABLE_RHO}")
    legend_below(figure, [*handles, limit])
    return figure


@styled
def confusion(table: pd.DataFrame) -> Figure:
    """Draw the matrix of epistemic confusion under every posterior."""
    experiments = table["experiment"].unique()
    posteriors = table["posterior"].unique()
    size = (max(WIDTH, 1.8 * len(posteriors)), 0.3 + 2 * len(experiments))
    figure, grid = panels(len(experiments), len(posteriors), size, sharey="row")
    for row, experiment in zip(grid, experiments, strict=True):
        for axes, posterior in zip(row, posteriors, strict=True):
            pairs = table[
                (table["experiment"] == experiment) & (table["posterior"] == posterior)
            ]
            pairs = pairs.rename(columns={"estimate": "value"})
            draw_confusion(
                axes, pairs, classes=GRADES[experiment], critical=CRITICAL_GRADES
            )
            axes.set_title(posterior_name(posterior))
        row[0].set_ylabel(EXPERIMENTS[experiment])
    return figure


@styled
def shift(table: pd.DataFrame, published: pd.DataFrame) -> Figure:
    """Draw how well each score detects the shift, beside the paper's values."""
    figure, (row,) = panels(1, 2, (WIDTH, 3.4))
    by_class = [f"c_{k}" for k in range(len(GARMENTS))]
    whole = [
        score
        for score in table.query("metric == 'auroc'")["score"]
        if score not in by_class
    ]
    for axes, metric, scores, label in (
        (
            row[0],
            "auroc",
            list(dict.fromkeys(whole)),
            "AUROC, KMNIST against Fashion-MNIST",
        ),
        (row[1], "ratio", by_class, "Mean on KMNIST / on Fashion-MNIST"),
    ):
        chosen = f"metric == {metric!r} and score in {scores}"
        ours = table.query(chosen)
        paper = published.query(chosen)
        handles = _dots(axes, ours, key="score", order=scores)
        place = paper["score"].map(scores.index)
        handles += axes.plot(paper["value"], place, label="Paper", **_PAPER)
        axes.set_xlabel(label)
        _name_rows(axes, [NAMES[score] for score in scores])
    row[1].set_xlim(0, None)
    legend_below(figure, handles)
    return figure


@styled
def noise(table: pd.DataFrame, published: pd.DataFrame) -> Figure:
    """Draw the absolute R_rel against the share of noise, beside the paper's values."""
    regimes = table["experiment"].unique()
    posteriors = table["posterior"].unique()
    figure, grid = panels(
        len(regimes),
        len(posteriors),
        (WIDTH, 0.8 + 2.1 * len(regimes)),
        sharex=True,
        sharey=True,
    )
    for row, regime in zip(grid, regimes, strict=True):
        for axes, posterior in zip(row, posteriors, strict=True):
            run = table[
                (table["experiment"] == regime) & (table["posterior"] == posterior)
            ]
            handles = []
            for score, (colour, marker) in _EPISTEMIC.items():
                ours = run[run["score"] == score]
                name = NAMES[score]
                paper = published[
                    (published["topic"] == regime) & (published["score"] == score)
                ]
                look = {"color": colour, "marker": marker, "markersize": 4}
                hollow = look | {
                    "linestyle": ":",
                    "fillstyle": "none",
                    "label": f"{name}, paper",
                }
                handles += axes.plot(
                    ours["noise"], ours["estimate"], label=name, **look
                )
                handles += axes.plot(paper["noise"], paper["value"], **hollow)
                band = ours["noise"], ours["ci_low"], ours["ci_high"]
                axes.fill_between(*band, color=colour, **BAND)
            axes.set(
                title=f"{EXPERIMENTS[regime]}\n{posterior_name(posterior)}",
                yscale="log",
            )
        row[0].set_ylabel(r"$|R_\mathrm{rel}|$")
    for axes in grid[-1]:
        axes.set(
            xlabel="Share of training labels redrawn", xticks=table["noise"].unique()
        )
    legend_below(figure, handles)
    return figure


def _dots(axes: Axes, table: pd.DataFrame, key: str, order: list[Any]) -> list[Any]:
    """A row for each value of the key, and in it a dot and its interval for each
    posterior.
    """
    posteriors = table.groupby("posterior", sort=False)
    handles = []
    looks = zip(cycle((BLUE, RED, ORANGE, PURPLE, SKY)), cycle("os^D"))
    for place, (posterior, rows) in enumerate(posteriors):
        colour, marker = next(looks)
        height = rows[key].map(order.index) + 0.7 * (
            (place + 0.5) / len(posteriors) - 0.5
        )
        look: dict[str, Any] = {
            "fmt": marker,
            "color": colour,
            "markersize": 3,
            "linewidth": 0.9,
        }
        errors = rows["ci_high"] - rows["estimate"]
        label = posterior_name(posterior)
        handles.append(
            axes.errorbar(rows["estimate"], height, xerr=errors, label=label, **look)
        )
    stripes(axes.axhspan, len(order))
    return handles


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
