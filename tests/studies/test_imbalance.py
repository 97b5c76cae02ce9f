"""The derived figures of the paper's tables and claims, against hand calculations."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from deferlab import compare_methods
from deferlab.report.tables import areas_table
from deferlab.selective.bootstrap import summarise
from deferlab.selective.methods import COMPARED
from deferlab.studies.imbalance.claims import claims
from deferlab.studies.imbalance.summaries import scaling


def differences(negative):
    """Of 1000 resamples, so many fall below the reference."""
    return np.r_[-np.ones(negative), np.ones(1000 - negative)]


def test_a_difference_survives_only_after_holms_correction():
    resampled = np.array(
        [np.zeros(1000), differences(5), differences(15), differences(400)]
    )
    table = summarise(np.array([0, 1, 1, 1.0]), resampled, reference=0)
    np.testing.assert_allclose(table["p"], [np.nan, 0.01, 0.03, 0.8])
    np.testing.assert_allclose(table["p_holm"], [np.nan, 0.03, 0.06, 0.8])
    assert table["survives"].tolist() == [False, True, False, False]


def test_a_difference_whose_interval_touches_0_does_not_survive():
    # 25 ties give p = 0.05, and the 2.5th percentile of 1001 values is the 26th.
    touching = np.r_[np.zeros(25), 1e-13, np.ones(975)]
    assert not summarise(np.array([0, 1.0]), np.array([0 * touching, touching]), 0)[
        "survives"
    ][1]


def test_disparity_is_the_gap_between_the_classes_areas():
    # All four are predicted positive and tie, so the negatives' risk equals their
    # coverage. At a rate of 0.5 their area runs from coverage 1 to 0.5, which is 3/8.
    # The positives' is 0.
    areas = compare_methods([1, 1, 0, 0], [0.6] * 4, 0.5, resamples=5, rates=[0, 0.5])
    numbers, typeset = areas_table(areas.assign(title="a", tau=0.5))
    assert set(numbers["disparity"]) == {0.375}
    assert typeset.parts[0].rows[1][3] == "0.3750"


def test_scaling_averages_the_defined_values_over_d():
    cells = {"n": 300, "prior": 0.1, "d": [1, 2, 3], "method": "h_total"}
    values = {
        "slope": [-1, -2, -6],
        "sensitivity": [0.2, np.nan, 0.6],
        "specificity": 1.0,
    }
    (row,) = scaling(pd.DataFrame(cells | values)).to_dict("records")
    expected = {
        "slope_mean": -3,
        "slope_std": 7**0.5,
        "sensitivity_mean": 0.4,
        "sensitivity_std": 0.08**0.5,
        "sensitivity_count": 2,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_the_cohort_claims():
    metrics = ("ccaugrc_positive", "ccaugrc_negative", "augrc")
    keys = product(("TRACE", "cost"), ("sweep", "common", "full"), metrics, COMPARED)
    areas = pd.DataFrame(keys, columns=["dataset", "support", "metric", "method"])
    estimate = (
        areas["method"].map(dict(zip(COMPARED, (1, 2, 3, 40, 5, 6), strict=True)))
        / 1000
    )
    areas = areas.assign(
        estimate=estimate.mask(
            (areas["support"] == "full") & (estimate == 0.001), 0.0025
        ),
        difference=np.where(areas["method"] == "h_tau", -0.1, 0.1),
        survives=areas["method"] != "margin",
        p=0.01,
        resamples=1000,
    )
    swapped = (
        areas["method"]
        .map({"h_tau": 0.005, "h_total_ccr": 0.003})
        .where(areas["support"] == "common")
    )
    areas["estimate"] = swapped.fillna(areas["estimate"])
    curves = pd.DataFrame({"rate": [0, 0.35, 0.7], "sensitivity": [0.8, 0.15, 0]})
    curves[
        ["specificity", "deferred_fn", "deferred_tn", "deferred_fp", "deferred_tp"]
    ] = 1
    curves["auprc"] = 1
    grid = {
        "n": 9,
        "prior": 0.1,
        "d": 1,
        "method": ["h_total", "h_tau_ccr"],
        "sensitivity": 1,
    }
    table = claims(
        printed=pd.DataFrame(
            columns=["n", "prior", "d", "sensitivity_h_total", "gain_h_tau_ccr"]
        ),
        summary=pd.DataFrame(grid).assign(slope=0, specificity=1),
        asymmetry=pd.DataFrame(columns=["measure", "dataset", "p", "gap"]),
        areas=areas,
        curves=curves.assign(dataset="TRACE", method="h_total"),
    )

    def verdict(words):
        (row,) = table[table["claim"].str.contains(words, regex=False)].itertuples()
        return row.ours, row.agrees

    assert verdict("MS): Entropy has more") == ("+0.1000, p 0.010", True)
    assert verdict("MS): H_tau has more") == ("-0.1000, p 0.010", False)
    assert verdict("MS): Margin has more negative") == ("+0.1000, p 0.010", None)
    assert verdict("hides the harm") == ("0.0010 against 0.0060", True)
    assert verdict("on the common support") == (
        "2 methods move, on a gap of 0.0020",
        False,
    )
    assert verdict("on the full support") == (
        "2 methods move, on a gap of 0.0005",
        None,
    )
    assert verdict("converge") == ("0.005", True)
    assert verdict("Entropy's lowest sensitivity") == ("0.150", False)
    assert verdict("H_tau's lowest sensitivity") == ("", None)
    assert verdict("MS): H_tau has less") == ("-0.1000, p 0.010", True)
    assert verdict("MS): Entropy has less") == ("+0.1000, p 0.010", False)
    # Wrong in sign: h_tau and margin on the positives and h_total on the negatives of
    # TRACE, and h_total on the positives of cost.
    assert verdict("the paper's sign") == ("10 of 14", False)
    assert set(table.query("ours != '' and agrees.isna()")["verdict"]) == {"unclear"}
    assert set(table.query("ours == ''")["verdict"]) == {"not run"}
    kinds = table.groupby("kind").size().to_dict()
    assert kinds == {"rerun": 16, "starred trial": 14, "trial": 13, "ours": 3}
