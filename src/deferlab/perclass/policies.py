"""Selective prediction with critical classes: which score best removes the dangerous
misses?
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, summarise
from deferlab.selective.ranking import Ranking, without_noise
from deferlab.selective.scores import miss_risk

POLICIES = (
    "entropy",
    "mi",
    "neg_msp",
    "eu_var",
    "c_sum",
    "sale_eu_crit",
    "var_crit",
    "ova_mi",
    "split_mi",
    "c_crit_sum",
    "c_crit_max",
    "cbec",
)
NO_DEFERRAL = "none"
MISS_RISK = "miss_risk"
METRICS = (
    "ausc",
    "fnr_80",
    "critical_coverage_80",
    "critical_coverage_mean",
    "missed_80",
)
FALSE_ALARMS = "false_alarms_80"

_CLEARED, _FALSE_ALARM, _MISSED, _FOUND = range(4)
# Coverages are whole numbers over one denominator, so that the counts of kept cases are
# exact.
_DENOMINATOR = 20 * 199
# The paper's 200 coverages, from 0.05 to 1.
_SWEEP = 199 + 19 * np.arange(200)
_EIGHTY_PERCENT = _DENOMINATOR * 4 // 5
COVERAGES = _SWEEP / _DENOMINATOR


class _Curve(NamedTuple):
    """What a policy keeps. Each array is resample x coverage."""

    # It is 0 where no critical case is kept.
    critical_fnr: Floats
    critical_coverage: Floats
    missed: Floats
    # The share of all safe cases that are kept and flagged.
    false_alarms: Floats


def compare_policies(
    predictions: Predictions, reference: str, bootstrap: Bootstrap
) -> dict[str, pd.DataFrame]:
    """Make those tables of a `Study` that compare the policies, under their names."""
    is_critical = np.isin(predictions.y, predictions.critical)
    cell = 2 * is_critical + np.isin(predictions.predicted, predictions.critical)
    scores = {name: predictions.scores[name] for name in POLICIES}
    scores[MISS_RISK] = miss_risk(predictions)
    one_queue = np.zeros_like(cell)
    rankings = {
        name: Ranking(without_noise(score), one_queue, cell=cell, n_cells=4)
        for name, score in scores.items()
    }
    everyone = [*rankings, NO_DEFERRAL]
    statistic = partial(_metrics, list(rankings.values()))
    estimate, resampled = bootstrap.run(statistic, is_critical.astype(np.int64))

    def table(names: Sequence[str], metrics: Sequence[str] = METRICS) -> pd.DataFrame:
        rows = [everyone.index(name) for name in names]
        families = []
        for metric in metrics:
            column = [*METRICS, FALSE_ALARMS].index(metric)
            tests = summarise(
                estimate[rows, column], resampled[rows, column], names.index(reference)
            )
            family = pd.DataFrame({"policy": names, "metric": metric, **tests})
            families.append(family.assign(skipped=bootstrap.skipped(resampled)))
        return pd.concat(families, ignore_index=True)

    def baseline(name: str) -> pd.DataFrame:
        # It is tested on its own, and so is no part of the policies' Holm family.
        pair = table([name, reference])
        return pair[pair["policy"] == name]

    curves = [_curve_table(name, rankings[name]) for name in POLICIES]
    return {
        "policies": table(POLICIES),
        "policy_curves": pd.concat(curves, ignore_index=True),
        "no_deferral": baseline(NO_DEFERRAL),
        "miss_risk": baseline(MISS_RISK),
        "false_alarms": table(everyone, [FALSE_ALARMS]),
    }


def _curve_table(policy: str, ranking: Ranking) -> pd.DataFrame:
    swept, _ = _curves(ranking, weights=None)
    kept = swept.critical_coverage[0]
    columns = {
        "policy": policy,
        "coverage": COVERAGES,
        "critical_fnr": np.where(kept > 0, swept.critical_fnr[0], np.nan),
        "critical_coverage": kept,
        "missed": swept.missed[0],
    }
    return pd.DataFrame(columns)


def _curves(ranking: Ranking, weights: Integers | None) -> tuple[_Curve, _Curve]:
    """Give a policy's curve over the paper's coverages, and its one point at 80%."""
    (queue,) = ranking.weighted(weights)
    size = queue.size[:, None]

    def kept_at(numerators: Integers) -> Floats:
        rounded_up = (size * numerators + _DENOMINATOR - 1) // _DENOMINATOR
        return queue.kept(size - rounded_up)

    swept = kept_at(_SWEEP)
    everyone = swept[..., -1:]
    return _curve(swept, everyone), _curve(
        kept_at(np.array([_EIGHTY_PERCENT])), everyone
    )


def _curve(kept: Floats, everyone: Floats) -> _Curve:
    critical = kept[_FOUND] + kept[_MISSED]
    n_critical = everyone[_FOUND] + everyone[_MISSED]
    n_safe = everyone[_CLEARED] + everyone[_FALSE_ALARM]
    return _Curve(
        critical_fnr=kept[_MISSED] / np.where(critical > 0, critical, 1),
        critical_coverage=critical / n_critical,
        missed=kept[_MISSED],
        false_alarms=kept[_FALSE_ALARM] / np.maximum(n_safe, 1),
    )


def _metrics(rankings: Sequence[Ranking], weights: Integers) -> Floats:
    """Give policy x metric x resample, with no deferral as the last policy."""
    results = []
    for ranking in rankings:
        swept, at_80 = _curves(ranking, weights)
        ausc = np.asarray(np.trapezoid(swept.critical_fnr, COVERAGES))
        results.append(_in_order(ausc, swept.critical_coverage.mean(axis=1), at_80))
    # Every policy's sweep ends with no one deferred.
    undeferred_ausc = swept.critical_fnr[:, -1] * np.ptp(COVERAGES)
    results.append(_in_order(undeferred_ausc, np.ones(len(weights)), swept))
    return np.array(results)


def _in_order(ausc: Floats, mean_coverage: Floats, curve: _Curve) -> list[Floats]:
    """List `METRICS` and then the false alarms, with the curve's last point for 80%."""
    return [
        ausc,
        curve.critical_fnr[:, -1],
        curve.critical_coverage[:, -1],
        mean_coverage,
        curve.missed[:, -1],
        curve.false_alarms[:, -1],
    ]
