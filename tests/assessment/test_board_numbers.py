"""The numbers behind the board's four questions, on hand values."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deferlab import Predictions, find_cutoffs
from deferlab.assessment.flow import counted_flow, expected_flow
from deferlab.assessment.importance import permutation_importance
from deferlab.assessment.most_missed import Subgroup, bands, rank_subgroups
from deferlab.data.feature_schema import Feature
from deferlab.selective.cutoffs import Cutoffs


def test_a_cut_off_at_the_kth_of_n_misses_k_in_n_plus_one():
    # With a risk of 2.5%, the cut-offs are the 5th of 100 positives and the 83rd of 400
    # negatives.
    assert stats.binom.cdf(4, 100, 0.1) <= 0.025 < stats.binom.cdf(5, 100, 0.1)
    assert stats.binom.cdf(82, 400, 0.25) <= 0.025 < stats.binom.cdf(83, 400, 0.25)
    y = np.repeat([1, 0], [100, 400])
    p = np.r_[np.linspace(0.201, 0.9, 100), np.linspace(0, 0.6, 400)]
    cutoffs = find_cutoffs(y, p, missed=0.1, false_alarm=0.25)
    flow = expected_flow(cutoffs, Predictions.binary(p, 0.2, y), n_cohort=10**8)

    missed = 0.2 * 5 / 101
    rightly_cleared = (p[100:] < p[4]).sum()
    assert flow.shares[1, 0] == pytest.approx(missed)
    assert flow.shares[0, 2] == pytest.approx(0.8 * 83 / 401)
    assert flow.among_cleared.share == pytest.approx(
        missed / (missed + 0.8 * rightly_cleared / 401)
    )
    assert flow.per_thousand().sum() == 1000

    rng = np.random.default_rng(1)
    drawn = 0.2 * stats.beta(5, 96).rvs(10**5, rng)
    others = 0.8 * stats.beta(rightly_cleared, 401 - rightly_cleared).rvs(10**5, rng)
    ends = np.quantile(drawn / (drawn + others), [0.025, 0.975])
    assert flow.among_cleared[1:] == pytest.approx(ends, rel=0.04)


def test_cut_offs_that_crossed_are_counted_as_they_fell():
    y = np.repeat([1, 0], 100)
    p = 0.1 + 0.8 * y
    cutoffs = find_cutoffs(y, p, missed=0.1, false_alarm=0.25)
    flow = expected_flow(cutoffs, Predictions.binary(p, 0.5, y), n_cohort=600)
    assert flow.per_thousand().tolist() == [[500, 0, 0], [0, 0, 500]]
    assert flow.among_cleared.low == 0 < flow.among_cleared.high < 0.04


def test_a_patient_counts_once_by_their_worst_row():
    p = [0.1, 0.9, 0.1, 0.9, 0.1, 0.5, 0.1]
    cases = Predictions.binary(
        p, 0.5, [1, 1, 0, 0, 0, 0, 0], groups=[0, 0, 1, 1, 2, 2, 3]
    )
    flow = counted_flow(Cutoffs(0.2, 0.8), cases, np.ones(7, bool))
    assert flow.per_thousand().tolist() == [[250, 250, 250], [250, 0, 0]]
    assert flow.among_cleared == pytest.approx(
        (0.5, *stats.binomtest(1, 2).proportion_ci())
    )


def test_a_number_is_cut_at_the_cohorts_quartiles():
    age = Feature.of("age", pd.Series(np.arange(101.0)), missing=[], is_percent=False)
    (found,) = bands(np.array([[25], [26], [75], [76], [np.nan]]), [age]).values()
    assert found[:4].tolist() == [
        "up to 25",
        "over 25, up to 50",
        "over 50, up to 75",
        "over 75",
    ]
    assert pd.isna(found[4])


def test_only_subgroups_with_ten_positives_are_ranked_and_none_reveals_a_small_one():
    ward = pd.Series(np.repeat(["a", "b", "c"], [9, 10, 21]))
    origin = pd.Series(np.repeat(["rare", "usual"], [2, 38]))
    found = rank_subgroups(
        {
            "ward": pd.concat([ward, ward], ignore_index=True),
            "origin": pd.concat([origin, origin], ignore_index=True),
        },
        is_positive=np.arange(80) < 40,
        is_cleared=np.isin(np.arange(80), [*range(14), 39, 79]),
        patient=np.arange(80),
    )
    assert found == [Subgroup("ward", "b", 5, 10), Subgroup("ward", "c", 1, 21)]


def test_a_feature_that_the_model_ignores_loses_nothing():
    rng = np.random.default_rng(0)
    values = rng.random((4000, 2))
    lost = permutation_importance(
        lambda rows: rows[:, 1],
        values,
        1 * (values[:, 1] > 0.8),
        names=["noise", "marker"],
    )
    # From an AUROC of 1 to that of chance.
    assert lost.to_dict() == {"marker": pytest.approx(0.5, abs=0.05), "noise": 0}
