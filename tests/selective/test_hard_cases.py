import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from deferlab import (
    InputError,
    Predictions,
    compare_methods,
    defer,
    h_tau,
    rejection_curves,
)
from deferlab.selective.cautions import cautions
from deferlab.selective.intervals import interval_of_sum
from deferlab.selective.model_quality import calibration_bins
from deferlab.selective.rejection import defer_to_capacity

pytestmark = pytest.mark.filterwarnings("error")


def compare_a_few(*arguments, **options):
    with pytest.warns(UserWarning, match="need 30 patients in the smaller class"):
        return compare_methods(*arguments, **options)


@pytest.mark.parametrize("y", sorted(set(permutations([1, 1, 0, 0]))))
def test_equal_scores_enter_together(y):
    table = compare_a_few(y, [0.6] * 4, 0.5, resamples=5)
    assert set(table.query("metric == 'augrc' and support == 'full'")["estimate"]) == {
        0.25
    }


def test_h_tau_at_the_ends_and_at_tau():
    assert h_tau([0, 1, 0.13], 0.13).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("y", "p", "tau", "cause"),
    [
        ([0, 1], [0.1, 0.9], 0, "tau .* is 0"),
        ([0, 1], [0.1, 0.9], 1, "tau .* is 1"),
        ([0, 1], [0.1, 0.9], float("nan"), "tau .* is nan"),
        ([0, 1], [0.1, 1.2], 0.5, "1.2 in row 1"),
        ([0, 1], [-2.3, 0.4], 0.5, "-2.3 in row 0.*logits"),
        ([0, 1], [0.1, None], 0.5, "p is missing in row 1"),
        ([0, 1], np.ma.masked_equal([0.1, 0], 0), 0.5, "p is missing in row 1"),
        ([None, 1], [0.1, 0.9], 0.5, "y is missing in row 0"),
        (pd.Series([None, 1], dtype="Int64"), [0.1, 0.9], 0.5, "y is missing in row 0"),
        ([1, 2], [0.1, 0.9], 0.5, "holds 1, 2.*positive label"),
        (["stable", "progressor"], [0.1, 0.9], 0.5, "stable.*positive label"),
        ([0, 1, 1], [0.1, 0.9], 0.5, "2 predictions"),
        ([0, 1], [[0.9, 0.1], [0.1, 0.9]], 0.5, "one probability per patient"),
        ([], [], 0.5, "one probability per patient"),
    ],
)
@pytest.mark.parametrize("function", [rejection_curves, compare_methods])
def test_bad_input_is_refused_with_its_cause(function, y, p, tau, cause):
    with pytest.raises(InputError, match=cause):
        function(y, p, tau)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((30,), "rate"),
        ((0.3, "entropies"), "unknown method"),
        (((0.1, 0.2), "h_tau"), "CCR"),
    ],
)
def test_defer_refuses_bad_options(arguments, cause):
    with pytest.raises(InputError, match=cause):
        defer([0.1, 0.9], 0.5, *arguments)


def test_a_series_index_is_ignored():
    y = [1, 0, 0, 1]
    p = [0.7, 0.2, 0.6, 0.4]
    series = [pd.Series(values, index=[7, 3, 9, 5]) for values in (y, p)]
    pd.testing.assert_frame_equal(
        rejection_curves(*series, 0.5), rejection_curves(y, p, 0.5)
    )
    pd.testing.assert_frame_equal(compare_a_few(*series, 0.5), compare_a_few(y, p, 0.5))
    assert defer(series[1], 0.5, 0.5).tolist() == [False, False, True, True]


def test_every_prediction_right():
    table = compare_methods(
        [0] * 30 + [1] * 30, np.linspace(0.05, 0.95, 60), 0.5, resamples=50
    )
    assert (table[["estimate", "ci_low", "ci_high"]] == 0).all(axis=None)
    assert (table.query("method != 'h_tau_ccr'")[["p", "p_holm"]] == 1).all(axis=None)


def test_sensitivity_is_missing_once_no_positive_is_kept():
    curves = rejection_curves([0] * 9 + [1], [0.01] * 9 + [0.5], 0.1).set_index(
        ["method", "rate"]
    )
    row = curves.loc["h_total", 0.1]
    assert np.isnan(row["sensitivity"])
    assert row["specificity"] == 1


def test_an_empty_queue_works_and_is_reported():
    y = np.array([0, 0, 0, 1])
    p = np.array([0.1, 0.2, 0.3, 0.4])
    assert defer(p, 0.9, 0.5).tolist() == [False, False, True, True]
    assert compare_a_few(y, p, 0.9, resamples=20)["estimate"].notna().all()
    assert "queue is empty" in cautions(Predictions.binary(p, 0.9, y))[-1]


def test_seven_tenths_of_90_is_63():
    assert defer(np.linspace(0, 0.4, 90), 0.5, 0.7).sum() == 63


def test_a_rate_per_queue():
    assert defer([0.1, 0.2, 0.6, 0.9], 0.5, (0, 0.5)).tolist() == [
        False,
        False,
        True,
        False,
    ]


def test_only_miscalibrated_or_thin_data_draws_a_caution():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 6, 2000)
    y = (rng.random(2000) < p).astype(int)
    assert cautions(Predictions.binary(p, 0.15, y)) == []
    assert "miscalibrated" in cautions(Predictions.binary(np.sqrt(p), 0.15, y))[0]
    assert "too small" in cautions(Predictions.binary(p[:100], 0.15, y[:100]))[0]


@pytest.mark.parametrize("n", [10, 19, 25, 101, 5000])
def test_no_calibration_bin_discloses_a_patient(n):
    p = np.random.default_rng(n).random(n).round(2)
    sizes = calibration_bins(Predictions.binary(p, 0.5, p > 0.5))["n"]
    assert sizes.min() >= 10
    assert sizes.sum() == n


def test_evaluation_loads_no_learner_and_no_plotting_library():
    code = (
        "import sys, deferlab, deferlab.selective.asymmetry, "
        "deferlab.studies.imbalance.summaries\n"
        "deferlab.compare_methods, deferlab.defer, deferlab.decompose\n"
        "print({'sklearn', 'xgboost', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_half_a_review_goes_to_the_predicted_positives():
    predictions = Predictions.binary([0.01, 0.09, 0.12, 0.5], 0.1)
    assert defer_to_capacity(predictions, 1).tolist() == [False, False, True, False]


def test_the_common_support_ends_where_the_shortest_sweep_does():
    """With half deferred, entropy keeps neither positive, and CCR keeps one."""
    table = compare_a_few(
        [0, 0, 1, 1],
        [0.01, 0.09, 0.12, 0.5],
        0.1,
        resamples=5,
        rates=[0, 0.5],
        methods=["h_total", "h_tau_ccr"],
    )
    positives = table.query("metric == 'ccaugrc_positive'")
    ends = positives.groupby("support")["lowest_coverage"].agg(list)
    assert ends["sweep"] == [0, 0.5]
    assert ends["common"] == [0.5, 0.5]


@pytest.mark.parametrize(("correlation", "reach"), [(1, 0.07), (0, 0.05), (-1, 0.01)])
def test_the_interval_of_a_sum_widens_with_the_correlation(correlation, reach):
    """The terms reach 0.03 and 0.04 to each side."""
    ends = interval_of_sum([0.1, 0.2], [(0.07, 0.13), (0.16, 0.24)], correlation)
    assert ends == pytest.approx([0.3 - reach, 0.3 + reach])
