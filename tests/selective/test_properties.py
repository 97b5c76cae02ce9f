import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from deferlab import (
    Predictions,
    compare_methods,
    defer,
    entropy,
    h_tau,
    rejection_curves,
)
from deferlab.selective.rejection import defer_to_capacity

taus = st.integers(1, 99).map(lambda percent: percent / 100)
percents = st.integers(0, 100)
# Twentieths tie often; ten-thousandths seldom do.
probabilities = st.integers(0, 20).map(lambda k: k / 20) | st.integers(0, 10**4).map(
    lambda k: k / 1e4
)


@st.composite
def patients(draw):
    rows = draw(
        st.lists(st.tuples(st.integers(0, 1), probabilities), min_size=4, max_size=60)
    )
    y, p = np.array(rows).T
    assume(0 < y.sum() < len(y))
    return y, p


@given(taus, st.floats(0, 1))
def test_h_tau_peaks_at_tau(tau, p):
    assert h_tau(tau, tau) == pytest.approx(1)
    assert h_tau(p, tau) <= h_tau((p + tau) / 2, tau) + 1e-12


@given(st.floats(0, 1))
def test_h_tau_at_one_half_is_entropy(p):
    assert h_tau(p, 0.5) == pytest.approx(stats.entropy([p, 1 - p], base=2), abs=1e-12)
    assert entropy(p) == pytest.approx(stats.entropy([p, 1 - p], base=2), abs=1e-12)


@given(
    patients(),
    taus,
    percents,
    st.sampled_from(["h_tau_ccr", "h_total_ccr", "random_ccr"]),
)
def test_ccr_meets_each_queues_quota(cohort, tau, percent, method):
    y, p = cohort
    deferred = defer(p, tau, percent / 100, method)
    (kept,) = rejection_curves(
        y, p, tau, rates=[percent / 100], methods=[method]
    ).itertuples()
    for queue, n_kept in ((p < tau, kept.tn + kept.fn), (p >= tau, kept.tp + kept.fp)):
        quota = percent * queue.sum() // 100
        assert deferred[queue].sum() == quota
        assert n_kept == pytest.approx(queue.sum() - quota)


@given(patients(), taus, percents)
def test_margin_ccr_is_h_tau_ccr(cohort, tau, percent):
    y, p = cohort
    rate = percent / 100
    assert (defer(p, tau, rate, "margin_ccr") == defer(p, tau, rate, "h_tau_ccr")).all()
    a, b = (
        rejection_curves(y, p, tau, methods=[name])
        for name in ("margin_ccr", "h_tau_ccr")
    )
    pd.testing.assert_frame_equal(a.drop(columns="method"), b.drop(columns="method"))


@given(patients(), taus, st.integers(0, 1000))
@pytest.mark.slow
def test_no_estimate_depends_on_row_order(cohort, tau, seed):
    y, p = cohort
    order = np.random.default_rng(seed).permutation(len(y))
    pd.testing.assert_frame_equal(
        rejection_curves(y, p, tau),
        rejection_curves(y[order], p[order], tau),
        atol=1e-12,
    )
    a, b = (
        compare_methods(y[rows], p[rows], tau, resamples=1)
        for rows in (order, order[::-1])
    )
    np.testing.assert_allclose(a["estimate"], b["estimate"], atol=1e-12)


@given(patients(), taus)
def test_full_augrc_has_its_closed_form(cohort, tau):
    y, p = cohort
    right = (p >= tau) == y
    assume(0 < right.sum() < len(y))
    accuracy = right.mean()
    table = compare_methods(y, p, tau, resamples=1).set_index(
        ["method", "metric", "support"]
    )
    for method, distance in (("h_total", abs(p - 0.5)), ("margin", abs(p - tau))):
        auroc = roc_auc_score(right, distance.round(12))
        closed_form = (1 - auroc) * accuracy * (1 - accuracy) + (1 - accuracy) ** 2 / 2
        assert table.loc[(method, "augrc", "full"), "estimate"] == pytest.approx(
            closed_form
        )


@given(patients(), taus, st.data())
def test_a_capacity_is_met_exactly_and_in_proportion(cohort, tau, data):
    _, p = cohort
    capacity = data.draw(st.integers(0, len(p)))
    deferred = defer_to_capacity(Predictions.binary(p, tau), capacity)
    assert deferred.sum() == capacity
    assert abs(deferred[p >= tau].sum() - capacity * (p >= tau).mean()) <= 0.5 + 1e-9
