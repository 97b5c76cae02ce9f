"""Against an independent implementation of the method, and against reference
libraries.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wilcoxon
from sklearn.metrics import average_precision_score

from deferlab import Predictions, compare_methods, defer, rejection_curves
from deferlab.predictions import binary_c_sum
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.curves import stability_slope
from deferlab.selective.methods import METHODS

EXPECTED = Path(__file__).parents[1] / "expected"
Y, P = pd.read_csv(EXPECTED / "evaluation_input.csv").to_numpy().T


def assert_matches(ours, name, keys):
    expected = pd.read_csv(EXPECTED / name).set_index(keys)
    assert len(ours) == len(expected)
    ours = ours.set_index(keys).loc[expected.index, expected.columns]
    np.testing.assert_allclose(
        ours.where(expected.notna()), expected, atol=1e-6, rtol=0
    )


def test_curves():
    assert_matches(
        rejection_curves(Y, P, 0.15), "evaluation_curves.csv", ["method", "rate"]
    )


def test_areas():
    keys = ["method", "metric", "support"]
    assert_matches(compare_methods(Y, P, 0.15), "evaluation_areas.csv", keys)


@pytest.mark.parametrize("method", ["h_total", "h_tau_ccr", "random_ccr"])
def test_auprc_is_scikit_learns_weighted_average_precision(method):
    weight = METHODS[method].ranking(Predictions.binary(P, 0.15, Y)).kept_share(0.3)
    ours = rejection_curves(Y, P, 0.15, rates=[0.3], methods=[method])["auprc"].item()
    assert ours == pytest.approx(average_precision_score(Y, P, sample_weight=weight))


def test_counts_are_the_mean_over_actual_deferral_lists():
    kept = np.array([~defer(P, 0.15, 0.3, seed=seed) for seed in range(400)])
    curve = rejection_curves(Y, P, 0.15, rates=[0.3], methods=["h_tau_ccr"])
    assert (kept @ (Y * (P < 0.15))).mean() == pytest.approx(
        curve["fn"].item(), abs=0.1
    )
    assert (kept @ (Y * (P >= 0.15))).mean() == pytest.approx(
        curve["tp"].item(), abs=0.1
    )


def test_a_resample_of_groups_is_those_groups_rows_repeated():
    groups = np.arange(len(Y)) // 3
    drawn = np.random.default_rng(5).integers(0, 100, 100)
    rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
    resampled = compare_methods(Y, P, 0.15, resamples=1, seed=5, groups=groups)[
        "bootstrap_mean"
    ]
    direct = compare_methods(Y[rows], P[rows], 0.15, resamples=1)["estimate"]
    np.testing.assert_allclose(resampled, direct, atol=1e-12)


def test_resamples_that_lack_a_class_are_skipped_and_counted():
    rng = np.random.default_rng(42)
    lacking = sum(0 not in rng.integers(0, 10, 10) for _ in range(200))
    table = compare_methods(
        [1] + [0] * 9, np.linspace(0.9, 0.1, 10), 0.5, resamples=200
    )
    assert set(table["skipped"]) == {lacking}
    assert set(table["resamples"]) == {200 - lacking}


def test_the_slope_skips_missing_values_and_needs_three_points():
    curve = pd.DataFrame(
        {"rate": [0, 0.1, 0.2, 0.5, 0.6], "sensitivity": [1, 0.8, None, 0, 1]}
    )
    assert stability_slope(curve) == pytest.approx(-2)
    assert np.isnan(stability_slope(curve[1:]))


def pooled(mean, variance, tau, n=5):
    c_sum = binary_c_sum(np.array(mean), np.array(variance), n)
    return Predictions.binary(mean, tau, scores={"variance": variance, "c_sum": c_sum})


def test_asymmetry_compares_deciles_from_the_threshold_outwards():
    steps = np.arange(1, 21)
    rng = np.random.default_rng(0)
    near = rng.random(20)
    far = rng.random(20) + 0.2
    order = rng.permutation(40)
    mean = np.r_[0.3 - steps / 100, 0.3 + steps / 50]
    variance = np.r_[near, far]
    result = asymmetry(pooled(mean[order], variance[order], 0.3)).query(
        "measure == 'variance'"
    )
    negative = near.reshape(10, 2).mean(axis=1)
    positive = far.reshape(10, 2).mean(axis=1)
    np.testing.assert_allclose(result[["negative", "positive"]].T, [negative, positive])
    assert result["p"].iloc[0] == wilcoxon(positive, negative).pvalue


def test_sum_c_of_members_at_two_and_four_tenths_is_one_in_42():
    result = asymmetry(pooled([0.3] * 10, [0.02] * 10, tau=0.1, n=2)).query(
        "measure == 'c_sum'"
    )
    np.testing.assert_allclose(result["positive"], 1 / 42)
    assert result["p"].isna().all()


def test_the_authors_bins_drop_distant_patients_and_interpolate():
    # Bins at 50% and 100% of the four patients within 0.2 of tau.
    table = pooled([0.51, 0.52, 0.66, 0.67, 0.9], [1, 3, 6, 8, 100], tau=0.5)
    result = asymmetry(table, bins="fixed_width").query("measure == 'variance'")
    np.testing.assert_allclose(result["positive"], [2, 2, 2, 2, 2, 3, 4, 5, 6, 7])
