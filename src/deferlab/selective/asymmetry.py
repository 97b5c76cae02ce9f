"""Does the ensemble disagree more in one predicted class, at like distances from
tau?
"""

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from deferlab.checks import Floats
from deferlab.predictions import Predictions
from deferlab.selective.curves import ratio
from deferlab.selective.ranking import TIE_DECIMALS, tie_groups

PERCENTS = np.arange(10, 101, 10)
# The authors' code has eight bins of equal width, within 0.2 of tau.
_N_BINS = 8
_BINS_PER_UNIT = 40


def asymmetry(predictions: Predictions, bins: str = "deciles") -> pd.DataFrame:
    """Compare the two queues' variance and sum of C, at ten distances from tau.

    Each gets ten means for each predicted class, and their Wilcoxon test.

    A patient with one prediction has no variance, and is counted in `left_out`.
    """
    usable = ~np.isnan(predictions.scores["variance"])
    profile = _deciles if bins == "deciles" else _fixed_width
    distance = np.abs(predictions.p - predictions.tau)[usable]
    is_positive = predictions.predicted[usable] == 1

    tables = []
    for measure in ("variance", "c_sum"):
        values = predictions.scores[measure][usable]
        negative, positive = (
            profile(distance[q], values[q]) for q in (~is_positive, is_positive)
        )
        columns = {
            "measure": measure,
            "percent": PERCENTS,
            "negative": negative,
            "positive": positive,
            "p": _paired_test(positive - negative),
            "gap": ratio(positive.mean(), negative.mean()),
            "n_negative": (~is_positive).sum(),
            "n_positive": is_positive.sum(),
            "left_out": (~usable).sum(),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _deciles(distance: Floats, values: Floats) -> Floats:
    """Give the means of ten equal groups, nearest first. Ties share their values."""
    if len(values) < len(PERCENTS):
        return np.full(len(PERCENTS), np.nan)
    group = tie_groups(-distance.round(TIE_DECIMALS))
    shared = (np.bincount(group, values) / np.bincount(group))[np.sort(group)]
    return np.array([part.mean() for part in np.array_split(shared, len(PERCENTS))])


def _fixed_width(distance: Floats, values: Floats) -> Floats:
    """Give the means of the authors' bins, placed at their cumulative percentages."""
    index = (distance.round(TIE_DECIMALS) * _BINS_PER_UNIT).astype(int)
    is_near = index < _N_BINS
    bins = pd.Series(values[is_near]).groupby(index[is_near]).agg(["mean", "size"])
    if bins.empty:
        return np.full(len(PERCENTS), np.nan)
    return np.interp(
        PERCENTS, 100 * bins["size"].cumsum() / bins["size"].sum(), bins["mean"]
    )


def _paired_test(difference: Floats) -> float:
    if np.isnan(difference).any():
        return np.nan
    return float(wilcoxon(difference).pvalue) if difference.any() else 1.0
