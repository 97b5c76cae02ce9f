"""Whether a user's predictions can bear the analysis: their calibration and their minority."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions

SMALL_MINORITY = 30
# No smaller group is shown, so that a report discloses no single patient.
SMALLEST_BIN = 10


def calibration_bins(y: Integers, p: Floats) -> pd.DataFrame:
    """Mean prediction and observed rate in up to ten groups of like size. Ties stay together."""
    _, level, sizes = np.unique(p, return_inverse=True, return_counts=True)
    least = max(SMALLEST_BIN, len(p) // 10)
    ends, starts = sizes.cumsum(), [0]
    while starts[-1] + least <= len(p):
        starts.append(ends[np.searchsorted(ends, starts[-1] + least)])
    # What is left after the last full group joins it.
    group = np.searchsorted(starts[:-1], ends - sizes, side="right")[level]
    columns = {"n": ("y", "size"), "predicted": ("p", "mean"), "observed": ("y", "mean")}
    bins = pd.DataFrame({"y": y, "p": p}).groupby(group).agg(**columns)
    return bins.reset_index(drop=True)


def cautions(predictions: Predictions) -> list[str]:
    y, p, found = predictions.y, predictions.p, []
    minority = int(np.bincount(y).min())
    if minority < SMALL_MINORITY:
        found.append(
            f"The minority class is too small for firm conclusions: {minority} patients, where "
            f"{SMALL_MINORITY} is a bare minimum. One patient more or less moves every figure."
        )
    n, predicted, observed = calibration_bins(y, p).to_numpy().T
    error = np.average(np.abs(predicted - observed), weights=n)
    statistic = (n * (predicted - observed) ** 2 / (predicted * (1 - predicted) + 1e-12)).sum()
    # Both large against the minority's share, and beyond chance (Hosmer-Lemeshow).
    if error > minority / len(y) / 4 and chdtrc(len(n), statistic) < 0.001:
        found.append(
            f"The probabilities are miscalibrated: they miss the observed rate by {error:.2f} on "
            f"average (mean prediction {p.mean():.2f}, prevalence {y.mean():.2f}). Setting tau to "
            "the prevalence assumes calibration, so recalibrate, or give your own threshold."
        )
    return found + empty_queues(predictions)


def empty_queues(predictions: Predictions) -> list[str]:
    return [
        f"No one is predicted {name} at tau = {predictions.tau:.3g}, so that queue is empty and "
        "class-conditioned rejection works on one queue only."
        for k, name in enumerate(("negative", "positive"))
        if k not in predictions.predicted
    ]
