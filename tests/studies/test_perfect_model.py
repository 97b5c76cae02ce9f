"""The perfect model, against independently computed values and against simulation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

from deferlab import rejection_curves
from deferlab.data.synthetic import gaussians
from deferlab.studies.perfect_model.analysis import boundary, population_curves

EXPECTED = pd.read_csv(Path(__file__).parents[1] / "expected/population.csv")
COLUMNS = EXPECTED.columns.drop(["coverage_positive", "coverage_negative"])


def test_the_papers_grid_matches_the_expected_values():
    ours = population_curves(EXPECTED["prior"].unique(), EXPECTED["d"].unique(), [0.3])
    pd.testing.assert_frame_equal(ours, EXPECTED[COLUMNS], rtol=0, atol=1e-5)


@pytest.mark.parametrize(("prior", "d"), [(0.07, 1.3), (0.5, 0.8), (0.8, 2), (0.2, 0)])
def test_the_curves_match_a_large_simulation(prior, d):
    features, y = gaussians(200_000, prior, d, np.random.default_rng(0))
    shift = d * np.exp(-np.arange(20) / 2)
    p = (
        expit(logit(prior) + features @ shift - shift @ shift / 2)
        if d
        else np.full(len(y), prior)
    )
    rates = [0, 0.2, 0.5, 0.8]
    simulated = rejection_curves(y, p, prior, rates=rates)
    exact = population_curves([prior], [d], rates)

    assert simulated[["method", "rate"]].equals(exact[["method", "rate"]])
    positives = y.sum()
    negatives = (1 - y).sum()
    shares = {
        "missed": (simulated["fn"], positives),
        "false_alarm": (simulated["fp"], negatives),
        "sensitivity": (simulated["tp"], simulated["tp"] + simulated["fn"]),
        "specificity": (simulated["tn"], simulated["tn"] + simulated["fp"]),
    }
    for name, (count, total) in shares.items():
        # Four times the largest standard error that a share of so many can have.
        assert (abs(count / total - exact[name]) < 4 * 0.5 / np.sqrt(total)).all(), name


def test_extreme_conditions_keep_the_closed_forms_at_either_end():
    table = population_curves([0.001, 0.4999, 0.5, 0.9], [0.001, 8, 100], [0, 0.5, 1])
    none = table[table["rate"] == 0]
    everyone = table[table["rate"] == 1]
    error = norm.cdf(-1.257767 * none["d"] / 2)
    np.testing.assert_allclose(
        none[["missed", "false_alarm"]].T, [error, error], rtol=1e-4
    )
    assert (everyone["cost"] == 0).all()
    assert everyone["sensitivity"].isna().all()
    assert (table.query("rate == 0.5 and d == 8")["specificity"] > 0.99).all()


def test_global_h_tau_is_the_cheapest_at_every_rate():
    table = population_curves([0.05, 0.3, 0.6], [0.5, 2], [0.1, 0.4, 0.8])
    cost = table.pivot(index=["prior", "d", "rate"], columns="method", values="cost")
    assert (cost.min(axis=1) >= cost["h_tau"] * (1 - 1e-9)).all()


@pytest.mark.parametrize("prior", [0.05, 0.3])
def test_entropy_collapses_on_one_side_of_the_boundary_only(prior):
    table = population_curves(
        [prior], [0.8 * boundary(prior), 1.25 * boundary(prior)], [1 - 1e-12]
    )
    below, above = table.query("method == 'h_total'")["sensitivity"]
    assert below < 0.05
    assert above > 0.95
