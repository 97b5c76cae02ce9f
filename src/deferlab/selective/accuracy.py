"""How well models rank and how well they are calibrated, on paired resamples."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, percentile_interval
from deferlab.selective.curves import ratio

_MEASURES = ("auroc", "brier", "observed_over_expected")


def accuracy_table(models: Mapping[str, Predictions], bootstrap: Bootstrap) -> pd.DataFrame:
    """Each model's measures with intervals, and their differences from the first model's."""
    y = next(iter(models.values())).y
    scored = [_Scored(y, predictions.p) for predictions in models.values()]

    def statistic(weights: Integers) -> Floats:
        by_resample = [[model.measures(row) for model in scored] for row in weights.astype(float)]
        return np.moveaxis(np.array(by_resample), 0, -1)

    estimate, resampled = bootstrap.run(statistic, y)
    columns = {"estimate": estimate, "difference": estimate - estimate[0]}
    columns["ci_low"], columns["ci_high"] = percentile_interval(resampled)
    columns["difference_low"], columns["difference_high"] = percentile_interval(
        (resampled - resampled[0]).round(10)
    )
    order = ("estimate", "ci_low", "ci_high", "difference", "difference_low", "difference_high")
    keys = pd.MultiIndex.from_product([list(models), _MEASURES], names=["model", "measure"])
    return pd.DataFrame({name: columns[name].ravel() for name in order}, keys).reset_index()


class _Scored:
    """One model's rows, sorted once."""

    def __init__(self, y: Integers, p: Floats) -> None:
        self._positives, negatives = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
        self._negatives = negatives[p[negatives].argsort()]
        self._below = p[self._negatives].searchsorted(p[self._positives], "left")
        self._not_above = p[self._negatives].searchsorted(p[self._positives], "right")
        self._p, self._squared_error = p, (p - y) ** 2

    def measures(self, weights: Floats) -> tuple[float, float, float]:
        positives, negatives = weights[self._positives], np.r_[0, weights[self._negatives].cumsum()]
        outranked = (negatives[self._below] + negatives[self._not_above]) / 2
        return (
            (positives * outranked).sum() / (positives.sum() * negatives[-1]),
            (weights * self._squared_error).sum() / weights.sum(),
            float(ratio(positives.sum(), (weights * self._p).sum())),
        )
