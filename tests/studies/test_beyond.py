"""The controls, the costs, conformal prediction and the rule for horizons, on small known cases."""

import numpy as np
import pandas as pd
import pytest
from crepes import ConformalClassifier
from scipy.special import expit, logit

from deferlab import Predictions
from deferlab.data.grid import Condition
from deferlab.data.survey import horizons
from deferlab.studies.beyond import conformal
from deferlab.studies.beyond.controls import controlled_asymmetry
from deferlab.studies.beyond.costs import costs


def ratios(sigma_above):
    """Patients at p = 0.05 and 0.3, either side of tau, whose 400 members scatter in log-odds."""
    centre, sigma = np.repeat([[0.05, 0.3], [0.05, sigma_above]], 50, axis=1)
    p = expit(logit(centre) + sigma * np.random.default_rng(0).normal(size=(400, 100)))
    split, row = np.indices(p.shape).reshape(2, -1)
    members = pd.DataFrame({"model": "a", "split": split, "row": row, "probability": p.ravel()})
    scores = {"variance": p.var(axis=0), "c_sum": p.var(axis=0) / (2 * centre * (1 - centre))}
    pooled = Predictions.binary(p.mean(axis=0), 0.1, scores=scores)
    table = controlled_asymmetry(pooled, members.sample(frac=1, random_state=0), "deciles", 1)
    return dict(zip(table["measure"], table["ratio"], strict=True))


def test_the_controls_tell_the_curves_shape_from_a_real_difference():
    # (0.3 x 0.7 / (0.05 x 0.95))^2 is 19.5, and twice the sigma is four times the variance.
    same = {"variance": 19.5, "c_sum": 4.42, "placebo": 19.5, "logit": 1}
    assert ratios(0.05) == pytest.approx(same, rel=0.06)
    wider = {"variance": 78, "c_sum": 17.7, "placebo": 19.5, "logit": 4}
    assert ratios(0.10) == pytest.approx(wider, rel=0.06)


def test_costs_by_hand():
    # Global h_tau reviews 0.09, 0.11 and 0.12, which leaves one miss and two false alarms.
    p = [0.01, 0.01, 0.02, 0.02, 0.03, 0.09, 0.11, 0.12, 0.7, 0.8]
    y = [0, 0, 0, 0, 1, 1, 0, 0, 0, 0]
    table = costs({Condition(10, 0.1, 2): Predictions.binary(p, 0.1, y)}).set_index("method")
    found = table.loc["h_tau", ["missed", "false_alarm", "cost", "perfect_ratio"]]
    assert list(found) == pytest.approx([1 / 2, 2 / 8, (1 / 0.1 + 2 / 0.9) / 10, 1])
    assert table.loc["h_tau_ccr", "perfect_ratio"] == pytest.approx(2.18, abs=0.005)


def test_conformal_p_values_match_crepes():
    rng = np.random.default_rng(0)
    p, new = rng.random(200).round(2), rng.random(50).round(2)
    y = (rng.random(200) < p / 2).astype(int)
    for k, ours in enumerate(conformal.p_values(y, p, new)):
        strangeness, of_new = (-values if k else values for values in (p[y == k], new))
        theirs = ConformalClassifier().fit(strangeness).predict_p(of_new[:, None], smoothing=False)
        np.testing.assert_allclose(ours, theirs[:, 0])


def test_mondrian_reviews_those_for_whom_both_classes_are_plausible():
    y, p = np.repeat([0, 1], 3), np.array([0.1, 0.2, 0.5, 0.3, 0.6, 0.7])
    # In quarters, (P0, P1) are (4, 1), (2, 1), (2, 2) and (1, 3).
    test = Predictions.binary([0.05, 0.25, 0.4, 0.65], tau=0.9)
    policy = conformal.mondrian(y, p, test, reviews=1)
    assert policy.kept.tolist() == [1, 1, 0, 1]
    assert policy.flagged_if_kept.tolist() == [False, False, True, True]


def test_every_method_reviews_equally_many_and_the_cutoffs_keep_their_limits():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 4, 2000).round(2)
    halves = conformal.on_halves(Predictions.binary(p, 0.2, rng.random(2000) < p), 0, halvings=20)
    assert (halves.groupby(["halving", "budget"])["reviewed_share"].nunique() == 1).all()
    summary = conformal.summarise(halves).set_index(["budget", "method"])
    assert set(summary.loc["rate", "reviewed_share"].round(9)) == {0.3}
    assert 0 < summary.loc[("cutoffs", "cutoffs"), "missed_share"] < 0.10
    assert 0 < summary.loc[("cutoffs", "cutoffs"), "false_alarm_share"] < 0.25
    difference = summary.loc[("rate", "h_tau"), "cost"] - summary.loc[("rate", "h_tau_ccr"), "cost"]
    assert summary.loc[("rate", "h_tau"), "difference"] == pytest.approx(difference)


def test_a_halving_keeps_a_patients_rows_together_and_shares_out_the_positives():
    groups, y = np.repeat(list("abcdefgh"), 2), np.array([0, 1] * 4 + [0] * 8)
    for seed in range(5):
        first = conformal.first_half(y, groups, np.random.default_rng(seed))
        assert (first[::2] == first[1::2]).all()
        assert (first.sum(), y[first].sum()) == (8, 2)


def test_the_rule_for_horizons_by_hand():
    # Of 400, 24 die on day 1, which is too few. 76 more on day 2 take the incidence past both 10%
    # and 20%. Then 100 are censored, so 20 of the 200 left on day 4 take it to 32.5%. Another 40
    # are censored, which is over 30% in all, before it passes 50% on day 6.
    counts = [24, 76, 100, 20, 40, 70, 70]
    time = pd.Series(np.repeat([1, 2, 3, 4, 5, 6, 7], counts))
    assert horizons(time, time.isin([1, 2, 4, 6])) == {0.1: 2, 0.3: 4}
