"""How well models rank and how well they are calibrated, on paired resamples."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, logit

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import (
    Bootstrap,
    percentile_interval,
    too_few_groups,
    without_tests,
)
from deferlab.selective.curves import ratio
from deferlab.selective.minority import too_rare_a_class

_MEASURES = ("auroc", "brier", "observed_over_expected")


def accuracy_table(
    models: Mapping[str, Predictions], bootstrap: Bootstrap
) -> pd.DataFrame:
    """Give each model's measures with intervals, and its differences from the first."""
    cases = next(iter(models.values()))
    y = cases.y
    scored = [_Scored(y, predictions.p) for predictions in models.values()]

    def statistic(weights: Integers) -> Floats:
        by_resample = [
            [model.measures(row) for model in scored] for row in weights.astype(float)
        ]
        return np.moveaxis(np.array(by_resample), 0, -1)

    estimate, resampled = bootstrap.run(statistic, y)
    columns = {"estimate": estimate, "difference": estimate - estimate[0]}
    columns["ci_low"], columns["ci_high"] = percentile_interval(resampled)
    differences = (resampled - resampled[0]).round(10)
    columns["difference_low"], columns["difference_high"] = percentile_interval(
        differences
    )
    order = (
        "estimate",
        "ci_low",
        "ci_high",
        "difference",
        "difference_low",
        "difference_high",
    )
    keys = pd.MultiIndex.from_product(
        [list(models), _MEASURES], names=["model", "measure"]
    )
    table = pd.DataFrame(
        {name: columns[name].ravel() for name in order}, keys
    ).reset_index()
    if too_rare_a_class(cases, bootstrap.groups):
        table = without_tests(table)
    lines = pd.concat(
        calibration_line(each).assign(model=name) for name, each in models.items()
    )
    of_the_first = lines.groupby("measure")["estimate"].transform("first")
    lines["difference"] = lines["estimate"] - of_the_first
    return pd.concat([table, lines], ignore_index=True)


def calibration_line(predictions: Predictions) -> pd.DataFrame:
    """Give the calibration slope, and the intercept at a slope of 1, with intervals.

    Both come from a logistic regression of the outcome on the predicted log-odds.
    """
    log_odds = logit(predictions.p.clip(1e-6, 1 - 1e-6))
    ones = np.ones(len(predictions))
    rows = [
        (
            "calibration_slope",
            *_last_coefficient(predictions, np.c_[ones, log_odds], 0 * ones),
        ),
        (
            "calibration_intercept",
            *_last_coefficient(predictions, ones[:, None], log_odds),
        ),
    ]
    return pd.DataFrame(rows, columns=["measure", "estimate", "ci_low", "ci_high"])


def _last_coefficient(
    predictions: Predictions, terms: Floats, offset: Floats
) -> Floats:
    """Fit a logistic regression, and give its last coefficient with a Wald interval.

    The interval allows for a patient's repeated rows.
    """
    y = predictions.y

    def loss(line: Floats) -> float:
        log_odds = terms @ line + offset
        return (np.logaddexp(0, log_odds) - y * log_odds).mean()

    # Loaded on first use, since every launch of the workflow imports this module.
    line = scipy.optimize.minimize(loss, np.zeros(terms.shape[1]), tol=1e-7).x
    fitted = expit(terms @ line + offset)
    information = terms.T @ (terms * (fitted * (1 - fitted))[:, None])
    # With one probability for all, or classes that separate, there is no such line.
    if np.linalg.eigvalsh(information).min() < 1e-3:
        return np.full(3, np.nan)
    influence = (y - fitted) * (terms @ np.linalg.inv(information)[-1])
    by_patient = np.bincount(checks.groups(predictions.groups, len(y)), influence)
    margin = (
        np.nan
        if too_few_groups(predictions.groups)
        else 1.96 * np.linalg.norm(by_patient)
    )
    return np.array([line[-1], line[-1] - margin, line[-1] + margin])


class _Scored:
    """One model's rows, sorted once."""

    def __init__(self, y: Integers, p: Floats) -> None:
        self._positives = np.flatnonzero(y == 1)
        negatives = np.flatnonzero(y == 0)
        self._negatives = negatives[p[negatives].argsort()]
        self._below = p[self._negatives].searchsorted(p[self._positives], "left")
        self._not_above = p[self._negatives].searchsorted(p[self._positives], "right")
        self._p = p
        self._squared_error = (p - y) ** 2

    def measures(self, weights: Floats) -> Floats:
        """Give the `_MEASURES` in one resample."""
        positives = weights[self._positives]
        negatives_so_far = np.r_[0, weights[self._negatives].cumsum()]
        outranked = (
            negatives_so_far[self._below] + negatives_so_far[self._not_above]
        ) / 2
        auroc = (positives * outranked).sum() / (positives.sum() * negatives_so_far[-1])
        brier = (weights * self._squared_error).sum() / weights.sum()
        observed_over_expected = ratio(positives.sum(), (weights * self._p).sum())
        return np.array([auroc, brier, observed_over_expected])
