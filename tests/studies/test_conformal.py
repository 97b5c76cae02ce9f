"""Conformal prediction, on small known cases and on the archive."""

import numpy as np
import pytest
from crepes import ConformalClassifier

from deferlab import Predictions
from deferlab.studies.conformal import analysis as conformal


def test_conformal_p_values_match_crepes():
    rng = np.random.default_rng(0)
    p = rng.random(200).round(2)
    new = rng.random(50).round(2)
    y = (rng.random(200) < p / 2).astype(int)
    for k, ours in enumerate(conformal.p_values(y, p, new)):
        strangeness, of_new = (-values if k else values for values in (p[y == k], new))
        theirs = (
            ConformalClassifier()
            .fit(strangeness)
            .predict_p(of_new[:, None], smoothing=False)
        )
        np.testing.assert_allclose(ours, theirs[:, 0])


def test_mondrian_reviews_those_for_whom_both_classes_are_plausible():
    y = np.repeat([0, 1], 3)
    p = np.array([0.1, 0.2, 0.5, 0.3, 0.6, 0.7])
    # In quarters, (P0, P1) are (4, 1), (2, 1), (2, 2) and (1, 3).
    test = Predictions.binary([0.05, 0.25, 0.4, 0.65], tau=0.9)
    policy = conformal.mondrian(y, p, test, reviews=1)
    assert policy.kept.tolist() == [1, 1, 0, 1]
    assert policy.flagged_if_kept.tolist() == [False, False, True, True]


def test_every_method_reviews_equally_many_and_the_cutoffs_keep_their_limits():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 4, 2000).round(2)
    halves = conformal.on_halves(
        Predictions.binary(p, 0.2, rng.random(2000) < p), 0, halvings=20
    )
    assert (
        halves.groupby(["halving", "budget"])["reviewed_share"].nunique() == 1
    ).all()
    summary = conformal.summarise(halves).set_index(["budget", "method"])
    assert set(summary.loc["rate", "reviewed_share"].round(9)) == {0.3}
    assert 0 < summary.loc[("cutoffs", "cutoffs"), "missed_share"] < 0.10
    assert 0 < summary.loc[("cutoffs", "cutoffs"), "false_alarm_share"] < 0.25
    difference = (
        summary.loc[("rate", "h_tau"), "cost"]
        - summary.loc[("rate", "h_tau_ccr"), "cost"]
    )
    assert summary.loc[("rate", "h_tau"), "difference"] == pytest.approx(difference)


def test_a_halving_keeps_a_patients_rows_together_and_shares_out_the_positives():
    groups = np.repeat(list("abcdefgh"), 2)
    y = np.array([0, 1] * 4 + [0] * 8)
    for seed in range(5):
        first = conformal.first_half(y, groups, np.random.default_rng(seed))
        assert (first[::2] == first[1::2]).all()
        assert (first.sum(), y[first].sum()) == (8, 2)


def test_conformal_on_trace_matches_the_prototype(paper):
    table = conformal.compared([paper.pooled["TRACE"]], {}, seed=42).query(
        "budget == 'rate'"
    )
    shares = table.set_index("method")[["missed_share", "false_alarm_share"]]
    # The prototype had other halvings, and a mean of 100 has a standard error of about
    # 0.003.
    assert list(shares.loc["mondrian"]) == pytest.approx([0.150, 0.154], abs=0.01)
    assert list(shares.loc["h_tau_ccr"]) == pytest.approx([0.121, 0.197], abs=0.01)
