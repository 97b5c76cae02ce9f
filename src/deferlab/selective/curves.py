"""Performance among the patients who are kept, as the rate of deferral rises."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions, as_predictions
from deferlab.selective.areas import risk_coverage
from deferlab.selective.class_order import refuse_misordered
from deferlab.selective.methods import RATES, Method, methods_for
from deferlab.selective.ranking import kept_at_rates

CELLS = ("tn", "fp", "fn", "tp")


def rejection_curves(
    y: ArrayLike | Predictions,
    p: ArrayLike | None = None,
    tau: float | None = None,
    *,
    rates: Sequence[float] = RATES,
    methods: Iterable[str | Method] | None = None,
) -> pd.DataFrame:
    """Measure each method among the patients whom it keeps, at each rate of deferral.

    Parameters
    ----------
    y : array of 0 and 1, or Predictions
        The outcomes. A `Predictions` takes the place of `y`, `p` and `tau`.
    p : array
        Probabilities of the positive class. With three classes or more, it is cases x
        classes, `y` counts the classes from 0, and there is no `tau`.
    tau : float
        The decision threshold.
    rates : sequence of float, default=0 to 0.8 in steps of 0.05
        The shares deferred.
    methods : sequence of str or Method, default=None
        If None, the paper's six. With three classes or more, those of
        `evaluate --classes`.

    Returns
    -------
    DataFrame
        One row for each method and rate; docs/outputs.md lists the columns. A count is
        fractional where a quota cuts a group of equal scores. A value with an empty
        denominator is NaN. With three classes or more, the rows hold each true class's
        coverage and risk instead.

    Raises
    ------
    InputError
        If the arrays do not fit, if a rate is no share, or if a method is unknown.

    Examples
    --------
    >>> p = [0.01, 0.09, 0.12, 0.5]
    >>> curves = rejection_curves([0, 1, 0, 1], p, tau=0.1, rates=[0.5])
    >>> curves.set_index("method").loc[["h_total", "h_tau_ccr"], "sensitivity"].tolist()
    [0.0, 1.0]
    """
    predictions = as_predictions(p, tau, y)
    chosen = methods_for(predictions, methods)
    y = predictions.y
    rates = sorted(checks.rate(rate) for rate in rates)
    if predictions.n_classes > 2:
        return risk_curves(
            predictions, chosen, classes=present_classes(predictions), rates=rates
        )
    level = np.unique(-predictions.p, return_inverse=True)[1]
    totals = dict(
        zip(CELLS, np.bincount(2 * y + predictions.predicted, minlength=4), strict=True)
    )

    curves = []
    for method in chosen:
        ranking = method.ranking(predictions)
        tn, fp, tp, fn = kept_at_rates(ranking.weighted(), rates)[:, 0]
        kept = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
        columns = {
            "sensitivity": ratio(tp, tp + fn),
            "specificity": ratio(tn, tn + fp),
            "auprc": [
                _average_precision(y, level, ranking.kept_share(rate)) for rate in rates
            ],
            "coverage_positive": ratio(tp + fn, y.sum()),
            "coverage_negative": ratio(tn + fp, len(y) - y.sum()),
        }
        deferred = {
            f"deferred_{cell}": 1 - ratio(kept[cell], totals[cell]) for cell in CELLS
        }
        keys = {"method": method.name, "rate": rates}
        curves.append(pd.DataFrame(keys | kept | columns | deferred))
    table = pd.concat(curves, ignore_index=True)
    labels = {method.name: method.label for method in chosen if method.label}
    return table.assign(label=table["method"].map(labels)) if labels else table


def risk_curves(
    predictions: Predictions,
    methods: Sequence[Method],
    classes: Mapping[int, str],
    rates: Sequence[float],
) -> pd.DataFrame:
    """Give each method's curve in each class, and overall with a blank `class`."""
    curves = []
    names = [*classes.values(), ""]
    for method in methods:
        ranking = method.ranking(predictions, sorted(classes) or [0])
        # The counts at a rate of 0 are the denominators, whether or not that rate is
        # wanted.
        kept = kept_at_rates(ranking.weighted(), [0, *rates])
        points = risk_coverage(kept)[:, :, 0, 1:].swapaxes(0, 1)
        # With no classes, the one that holds everyone repeats the overall curve.
        for name, (share, errors) in zip(names, points[-len(names) :], strict=True):
            risks = {
                "coverage": share,
                "risk": ratio(errors, share),
                "generalised_risk": errors,
            }
            curves.append(
                {"method": method.name, "class": name, "rate": rates, **risks}
            )
    return pd.concat(map(pd.DataFrame, curves), ignore_index=True)


def present_classes(predictions: Predictions) -> dict[int, str]:
    """Name each class that has cases, and refuse columns that are in another order than
    they.
    """
    refuse_misordered(predictions.probabilities, predictions.y, predictions.classes)
    names = predictions.classes or [str(k) for k in range(predictions.n_classes)]
    return {k: names[k] for k in np.unique(predictions.y).tolist()}


def stability_slope(curve: pd.DataFrame) -> float:
    """Give the least-squares slope of one method's sensitivity, up to a rate of 0.5."""
    points = curve[curve["rate"] <= 0.5].dropna(subset="sensitivity")
    if len(points) < 3:
        return np.nan
    return float(np.polyfit(points["rate"], points["sensitivity"], deg=1)[0])


def ratio(numerator: Any, denominator: Any) -> Floats:
    """Divide, giving NaN where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _average_precision(y: Integers, level: Integers, weight: Floats) -> float:
    """Give the AUPRC. `level` numbers the distinct probabilities from the highest."""
    found = np.bincount(level, weight * y)
    flagged = np.bincount(level, weight)
    precision = ratio(found.cumsum(), flagged.cumsum())
    return float(ratio(np.nansum(found * precision), found.sum()))
