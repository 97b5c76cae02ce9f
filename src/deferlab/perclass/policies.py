"""Selective prediction with critical classes: which score best removes the dangerous misses?"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, summarise
from deferlab.selective.ranking import Ranking

POLICIES = (
    *("entropy", "mi", "neg_msp", "eu_var", "c_sum", "sale_eu_crit", "var_crit"),
    *("ova_mi", "split_mi", "c_crit_sum", "c_crit_max", "cbec"),
)
NO_DEFERRAL = "none"
METRICS = ("ausc", "fnr_80", "critical_coverage_80", "critical_coverage_mean")

_SAFE, _FOUND, _MISSED = range(3)
# 200 coverages from 0.05 to 1, and then 0.8, as whole numbers over one denominator.
_DENOMINATOR = 20 * 199
_NUMERATORS = np.r_[199 + 19 * np.arange(200), _DENOMINATOR * 4 // 5]
COVERAGES = _NUMERATORS[:-1] / _DENOMINATOR


def compare_policies(
    predictions: Predictions, reference: str, bootstrap: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The policies' metrics against the reference, their curves, and the metrics of no deferral."""
    is_critical = np.isin(predictions.y, predictions.critical)
    is_flagged = np.isin(predictions.predicted, predictions.critical)
    cell = np.where(is_critical, np.where(is_flagged, _FOUND, _MISSED), _SAFE)
    one_queue = np.zeros_like(cell)
    rankings = [Ranking(predictions.scores[name], one_queue, cell, 3) for name in POLICIES]

    estimate, resampled = bootstrap.run(partial(_metrics, rankings), is_critical.astype(np.int64))

    def table(names: Sequence[str]) -> pd.DataFrame:
        rows = [(*POLICIES, NO_DEFERRAL).index(name) for name in names]
        families = [
            {"policy": names, "metric": metric}
            | summarise(estimate[rows, m], resampled[rows, m], names.index(reference))
            | {"skipped": bootstrap.skipped(resampled)}
            for m, metric in enumerate(METRICS)
        ]
        return pd.concat(map(pd.DataFrame, families), ignore_index=True)

    curves = []
    for name, ranking in zip(POLICIES, rankings, strict=True):
        fnr, kept = (values[0, :-1] for values in _curve(ranking, None))
        columns = {"coverage": COVERAGES, "critical_fnr": np.where(kept > 0, fnr, np.nan)}
        curves.append(pd.DataFrame({"policy": name, **columns, "critical_coverage": kept}))
    # No deferral is tested on its own, and so is no part of the policies' Holm family.
    undeferred = table([NO_DEFERRAL, reference]).query("policy == @NO_DEFERRAL")
    return table(POLICIES), pd.concat(curves, ignore_index=True), undeferred


def _curve(ranking: Ranking, weights: Integers | None) -> tuple[Floats, Floats]:
    """Critical FNR (0 if no critical case is kept) and critical coverage: resample x coverage."""
    (queue,) = ranking.weighted(weights)
    n_kept = -(-queue.size[:, None] * _NUMERATORS // _DENOMINATOR)
    kept = queue.kept(queue.size[:, None] - n_kept)
    critical = kept[_FOUND] + kept[_MISSED]
    return kept[_MISSED] / np.where(critical > 0, critical, 1), critical / critical[:, -2:-1]


def _metrics(rankings: Sequence[Ranking], weights: Integers) -> Floats:
    """Policy x metric x resample, with no deferral as the last policy."""
    results = []
    for ranking in rankings:
        fnr, kept = _curve(ranking, weights)
        ausc = np.trapezoid(fnr[:, :-1], COVERAGES)
        results.append([ausc, fnr[:, -1], kept[:, -1], kept[:, :-1].mean(axis=1)])
    undeferred, everyone = fnr[:, -2], np.ones(len(weights))
    results.append([undeferred * np.ptp(COVERAGES), undeferred, everyone, everyone])
    return np.array(results)
