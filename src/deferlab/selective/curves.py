"""Performance among the patients who are kept, as the rate of deferral rises."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.selective import inputs
from deferlab.selective.inputs import Floats, Integers
from deferlab.selective.methods import COMPARED, RATES, rank
from deferlab.selective.ranking import kept_at_rates

CELLS = ("tn", "fp", "fn", "tp")


def rejection_curves(
    y: ArrayLike,
    p: ArrayLike,
    tau: float,
    *,
    rates: Sequence[float] = RATES,
    methods: Sequence[str] = COMPARED,
) -> pd.DataFrame:
    """One row per method and rate. A value with an empty denominator is NaN.

    Counts are of the kept, and are fractional where a quota cuts a group of equal scores.

    >>> curves = rejection_curves([0, 1, 0, 1], [0.01, 0.09, 0.12, 0.5], tau=0.1, rates=[0.5])
    >>> curves.set_index("method").loc[["h_total", "h_tau_ccr"], "sensitivity"].tolist()
    [0.0, 1.0]
    """
    p, tau = inputs.predictions(p), inputs.threshold(tau)
    y = inputs.outcomes(y, len(p))
    rates = sorted(inputs.rate(rate) for rate in rates)
    level = np.unique(-p, return_inverse=True)[1]
    totals = dict(zip(CELLS, np.bincount(2 * y + (p >= tau), minlength=4), strict=True))

    curves = []
    for method in methods:
        ranking = rank(method, y, p, tau)
        tn, fp, tp, fn = kept_at_rates(ranking.weighted(), rates)[:, 0]
        kept = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
        columns = {
            "sensitivity": ratio(tp, tp + fn),
            "specificity": ratio(tn, tn + fp),
            "auprc": [_average_precision(y, level, ranking.kept_share(rate)) for rate in rates],
            "coverage_positive": ratio(tp + fn, y.sum()),
            "coverage_negative": ratio(tn + fp, len(y) - y.sum()),
        }
        deferred = {f"deferred_{cell}": 1 - ratio(kept[cell], totals[cell]) for cell in CELLS}
        curves.append(pd.DataFrame({"method": method, "rate": rates} | kept | columns | deferred))
    return pd.concat(curves, ignore_index=True)


def stability_slope(curve: pd.DataFrame) -> float:
    """The least-squares slope of one method's sensitivity up to a rate of 0.5."""
    points = curve[curve["rate"] <= 0.5].dropna(subset="sensitivity")
    if len(points) < 3:
        return np.nan
    return float(np.polyfit(points["rate"], points["sensitivity"], deg=1)[0])


def ratio(numerator: Any, denominator: Any) -> Floats:
    """NaN where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _average_precision(y: Integers, level: Integers, weight: Floats) -> float:
    """`level` numbers the distinct probabilities from the highest."""
    found, flagged = np.bincount(level, weight * y), np.bincount(level, weight)
    precision = ratio(found.cumsum(), flagged.cumsum())
    return float(ratio(np.nansum(found * precision), found.sum()))
