"""How well probabilities rank, and how well they are calibrated."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.levels import SMALLEST_SHOWN


def auroc(y: Integers, p: Floats) -> float:
    """Give the chance that a positive outranks a negative, with a tie as half.

    >>> auroc(np.array([0, 0, 1, 1]), np.array([0.1, 0.4, 0.4, 0.8]))
    0.875
    """
    ranks = pd.Series(p).rank().to_numpy()
    return float((ranks[y == 1].mean() - (y.sum() + 1) / 2) / (y == 0).sum())


def calibration_bins(predictions: Predictions) -> pd.DataFrame:
    """Give the mean prediction and the observed rate in up to ten groups of like size.

    Equal predictions stay together.

    `n` counts patients: the rows of one patient share a weight of 1.
    """
    patient = checks.groups(predictions.groups, len(predictions))
    weight = 1 / np.bincount(patient)[patient]
    level = np.unique(predictions.p, return_inverse=True)[1]
    ends = np.bincount(level, weight).cumsum().round(6)
    least = max(SMALLEST_SHOWN, ends[-1] // 10)
    starts = [0]
    while starts[-1] + least <= ends[-1]:
        starts.append(ends[np.searchsorted(ends, starts[-1] + least)])
    # What is left after the last full group joins it.
    group = np.searchsorted(starts[1:-1], ends)[level]
    n = np.bincount(group, weight)
    columns = {"predicted": predictions.p, "observed": predictions.y}
    means = {
        name: np.bincount(group, weight * values) / n
        for name, values in columns.items()
    }
    return pd.DataFrame({"n": n.round(6), **means})


def calibration_error(predictions: Predictions) -> float | None:
    """Give the mean gap between the predicted and the observed rates, if it is cause to
    warn.
    """
    n, predicted, observed = calibration_bins(predictions).to_numpy().T
    error = float(np.average(np.abs(predicted - observed), weights=n))
    statistic = (
        n * (predicted - observed) ** 2 / (predicted * (1 - predicted) + 1e-12)
    ).sum()
    prevalence = predictions.y.mean()
    # Both large against the minority's share, and beyond chance (Hosmer-Lemeshow).
    if (
        error <= min(prevalence, 1 - prevalence) / 4
        or chdtrc(len(n), statistic) >= 0.001
    ):
        return None
    return error
