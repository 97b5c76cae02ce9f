"""Selective prediction with critical classes: which score best removes the dangerous misses?"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, summarise
from deferlab.selective.ranking import Ranking, without_noise
from deferlab.selective.scores import miss_risk

POLICIES = (
    *("entropy", "mi", "neg_msp", "eu_var", "c_sum", "sale_eu_crit", "var_crit"),
    *("ova_mi", "split_mi", "c_crit_sum", "c_crit_max", "cbec"),
)
NO_DEFERRAL, MISS_RISK = "none", "miss_risk"
METRICS = ("ausc", "fnr_80", "critical_coverage_80", "critical_coverage_mean")
FALSE_ALARMS = "false_alarms_80"

_CLEARED, _FALSE_ALARM, _MISSED, _FOUND = range(4)
# 200 coverages from 0.05 to 1, and then 0.8, as whole numbers over one denominator.
_DENOMINATOR = 20 * 199
_NUMERATORS = np.r_[199 + 19 * np.arange(200), _DENOMINATOR * 4 // 5]
COVERAGES = _NUMERATORS[:-1] / _DENOMINATOR


def compare_policies(
    predictions: Predictions, reference: str, bootstrap: Bootstrap
) -> dict[str, pd.DataFrame]:
    """The tables `policies`, `policy_curves`, `no_deferral` and `miss_risk` of a `Study`."""
    is_critical = np.isin(predictions.y, predictions.critical)
    cell = 2 * is_critical + np.isin(predictions.predicted, predictions.critical)
    scores = [*(predictions.scores[name] for name in POLICIES), miss_risk(predictions)]
    rankings = [Ranking(without_noise(score), np.zeros_like(cell), cell, 4) for score in scores]
    everyone = (*POLICIES, MISS_RISK, NO_DEFERRAL)

    estimate, resampled = bootstrap.run(partial(_metrics, rankings), is_critical.astype(np.int64))

    def table(names: Sequence[str], metrics: Sequence[str] = METRICS) -> pd.DataFrame:
        rows = [everyone.index(name) for name in names]
        families = [
            {"policy": names, "metric": metric}
            | summarise(estimate[rows, m], resampled[rows, m], names.index(reference))
            | {"skipped": bootstrap.skipped(resampled)}
            for m, metric in enumerate((*METRICS, FALSE_ALARMS))
            if metric in metrics
        ]
        return pd.concat(map(pd.DataFrame, families), ignore_index=True)

    curves = []
    for name, ranking in zip(POLICIES, rankings, strict=False):
        fnr, kept, _ = (values[0, :-1] for values in _curve(ranking, None))
        columns = {"coverage": COVERAGES, "critical_fnr": np.where(kept > 0, fnr, np.nan)}
        curves.append(pd.DataFrame({"policy": name, **columns, "critical_coverage": kept}))
    # Each baseline is tested on its own, and so is no part of the policies' Holm family.
    pairs = (table([name, reference]) for name in (NO_DEFERRAL, MISS_RISK))
    none, by_risk = (pair[pair["policy"] != reference] for pair in pairs)
    return {
        "policies": table(POLICIES),
        "policy_curves": pd.concat(curves, ignore_index=True),
        "no_deferral": none,
        "miss_risk": pd.concat([by_risk, table(everyone, [FALSE_ALARMS])]),
    }


def _curve(ranking: Ranking, weights: Integers | None) -> tuple[Floats, Floats, Floats]:
    """Resample x coverage: critical FNR (0 if none is kept), critical coverage, and the share of
    all safe cases that are kept and flagged."""
    (queue,) = ranking.weighted(weights)
    n_kept = -(-queue.size[:, None] * _NUMERATORS // _DENOMINATOR)
    kept = queue.kept(queue.size[:, None] - n_kept)
    critical, safe = kept[_FOUND] + kept[_MISSED], kept[_CLEARED] + kept[_FALSE_ALARM]
    alarms = kept[_FALSE_ALARM] / np.maximum(safe[:, -2:-1], 1)
    fnr = kept[_MISSED] / np.where(critical > 0, critical, 1)
    return fnr, critical / critical[:, -2:-1], alarms


def _metrics(rankings: Sequence[Ranking], weights: Integers) -> Floats:
    """Policy x metric x resample, with no deferral as the last policy."""
    results = []
    for ranking in rankings:
        fnr, kept, alarms = _curve(ranking, weights)
        ausc = np.trapezoid(fnr[:, :-1], COVERAGES)
        results.append([ausc, fnr[:, -1], kept[:, -1], kept[:, :-1].mean(axis=1), alarms[:, -1]])
    undeferred, everyone = fnr[:, -2], np.ones(len(weights))
    results.append([undeferred * np.ptp(COVERAGES), undeferred, everyone, everyone, alarms[:, -2]])
    return np.array(results)
