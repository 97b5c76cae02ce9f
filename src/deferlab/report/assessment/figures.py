"""The figures of the clinician's page. Each has one row of panels for each model."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from deferlab.assessment.assessment import SHOWN, Assessment
from deferlab.predictions import Predictions
from deferlab.report.assessment.verdicts import everyone
from deferlab.report.figures.curves import draw_methods
from deferlab.report.palette import (
    BLUE,
    GREY,
    ORANGE,
    UNCLIPPED,
    WIDTH,
    literal,
    method_styles,
)
from deferlab.report.style import legend_below, panels, styled
from deferlab.report.wording import PLAIN_NAMES, percent
from deferlab.selective.methods import CLEAR_ALL, CUTOFFS, FLAG_ALL, NO_DEFERRAL
from deferlab.selective.model_quality import calibration_bins

_SHARES = {
    "missed_share": "Positives missed",
    "false_alarm_share": "Negatives flagged",
    "reviewed_share": "Patients reviewed",
}
_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}


def _styles(assessment: Assessment) -> dict[str, dict[str, Any]]:
    styles: dict[str, dict[str, Any]] = {
        NO_DEFERRAL: {"color": "0.25", "linewidth": 1.0},
        **method_styles(SHOWN, assessment.added_labels),
        CUTOFFS: {"color": ORANGE, "linestyle": "-."},
    }
    for name, plain in PLAIN_NAMES.items():
        styles[name] = styles[name] | {
            "label": plain.latex[0].upper() + plain.latex[1:]
        }
    return {name: styles[name] for name in assessment.shown_policies}


def _rows(
    models: Collection[str], columns: int, width: float, **options: Any
) -> tuple[Figure, Any]:
    n_models = len(models)
    figure, grid = panels(n_models, columns, (width, 0.4 + 2.6 * n_models), **options)
    if n_models > 1:
        for row, model in zip(grid, models, strict=True):
            row[0].set_title(literal(model), loc="left", fontweight="bold")
    return figure, grid


@styled
def accuracy(models: Mapping[str, Predictions], *, marks_tau: bool = True) -> Figure:
    """Draw each model's ROC curve and its calibration."""
    figure, grid = _rows(models, 2, WIDTH * 0.85)
    for (left, right), predictions in zip(grid, models.values(), strict=True):
        left.plot([0, 1], [0, 1], **_GUIDE)
        left.plot(*_roc(predictions), color=BLUE)
        left.set(xlabel="Negatives flagged", ylabel="Positives flagged")

        bins = calibration_bins(predictions)
        top = min(
            1, 1.15 * max(bins[["predicted", "observed"]].max().max(), predictions.tau)
        )
        right.plot([0, top], [0, top], **_GUIDE)
        right.plot(
            bins["predicted"], bins["observed"], color=BLUE, marker="o", markersize=4
        )
        if marks_tau:
            right.axvline(predictions.tau, color="0.75", linewidth=0.7)
        right.set(
            xlabel="Mean predicted probability", ylabel="Observed share of positives"
        )
        for axis in (left.xaxis, left.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    return figure


def _roc(predictions: Predictions) -> list[Any]:
    """The shares of negatives and of positives flagged, at up to 100 thresholds."""
    p = predictions.p
    y = predictions.y
    thresholds = np.r_[np.quantile(p, np.linspace(0, 1, 100), method="lower"), np.inf]
    return [
        1 - np.sort(p[y == k]).searchsorted(thresholds) / (y == k).sum() for k in (0, 1)
    ]


@styled
def errors(assessment: Assessment) -> Figure:
    """Draw the shares missed and falsely flagged, against the share reviewed."""
    styles = _styles(assessment)
    chosen = everyone(assessment)
    lines = {
        name: style
        for name, style in styles.items()
        if name not in (NO_DEFERRAL, CUTOFFS)
    }
    figure, grid = _rows(assessment.models, 2, WIDTH, sharex=True)
    for row, model in zip(grid, assessment.models, strict=True):
        shares = assessment.shares_by_rate(model)
        for axes, measure in zip(row, list(_SHARES)[:2], strict=True):
            handles = draw_methods(
                axes, shares, measure=measure, styles=lines, mark=None
            )
            axes.axvline(
                chosen.loc[(model, SHOWN[0]), "reviewed_share"], color="0.75", lw=0.7
            )
            if assessment.cutoffs:
                point = chosen.loc[(model, CUTOFFS), ["reviewed_share", measure]]
                look = styles[CUTOFFS] | {"marker": "D", "linestyle": "", **UNCLIPPED}
                handles += axes.plot(*point, **look)
            axes.set(
                xlabel=_SHARES["reviewed_share"],
                ylabel=_SHARES[measure],
                ylim=(0, None),
            )
            axes.yaxis.set_major_formatter(lambda share, _: percent(share))
    legend_below(figure, handles)
    return figure


@styled
def decision_curve(assessment: Assessment) -> Figure:
    """Draw each policy's net benefit, against the threshold."""
    styles = _styles(assessment) | {
        FLAG_ALL: _GUIDE | {"label": "Flag everyone"},
        CLEAR_ALL: _GUIDE | {"label": "Clear everyone", "linestyle": ":"},
    }
    figure, grid = _rows(assessment.models, 1, WIDTH * 0.75, sharey=True)
    prevalence = assessment.cases.y.mean()
    curves = assessment.decision_curve
    for (axes,), (_, of_model) in zip(
        grid, curves.groupby("model", sort=False), strict=True
    ):
        handles = []
        for name, style in styles.items():
            curve = of_model[of_model["method"] == name]
            handles += axes.plot(curve["threshold"], curve["net_benefit"], **style)
        axes.axvline(assessment.cases.tau, color="0.75", linewidth=0.7)
        axes.set(xlabel="Threshold", ylabel="Net benefit")
        axes.set_ylim(-0.1 * prevalence, 1.05 * prevalence)
        axes.margins(x=0)
    legend_below(figure, handles)
    return figure


@styled
def subgroups(assessment: Assessment, shown: pd.DataFrame) -> Figure:
    """Draw each subgroup's shares, from the rows that the page may disclose."""
    styles = _styles(assessment)
    keys = ["model", "by", "level"] if len(assessment.models) > 1 else ["by", "level"]
    places = shown[keys].drop_duplicates()
    height = 1 + len(places) * (0.12 + 0.09 * len(styles))
    figure, (row,) = panels(1, len(_SHARES), (WIDTH, height), sharey=True)
    offsets = np.linspace(-0.28, 0.28, len(styles))
    for axes, (measure, title) in zip(row, _SHARES.items(), strict=True):
        handles = []
        for offset, (name, style) in zip(offsets, styles.items(), strict=True):
            rows = shown[shown["method"] == name]
            y = np.arange(len(places)) + offset
            look = {"color": style["color"], **UNCLIPPED}
            axes.hlines(
                y, rows[f"{measure}_low"], rows[f"{measure}_high"], linewidth=1, **look
            )
            marker = style.get("marker", "o")
            handles += axes.plot(
                rows[measure], y, marker, ms=3.5, label=style["label"], **look
            )
        for boundary in np.arange(0.5, len(places) - 1):
            axes.axhline(boundary, color="0.9", linewidth=0.6)
        axes.set(title=title, xlim=(0, min(1, axes.get_xlim()[1])))
        axes.xaxis.set_major_formatter(lambda share, _: percent(share))
    labels = [literal(": ".join(place), 26) for place in places.itertuples(index=False)]
    row[0].set_yticks(range(len(places)), labels)
    row[0].set_ylim(len(places) - 0.5, -0.5)
    legend_below(figure, handles)
    return figure
