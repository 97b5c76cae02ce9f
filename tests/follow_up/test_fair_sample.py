"""The fair sample at a horizon: hand values, its identities, and its checks."""

import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from deferlab import InputError, at_horizon
from deferlab.follow_up.dependence import find_differing_strata
from deferlab.follow_up.times import FollowUp
from deferlab.locations import WORKFLOW

SIMULATION = runpy.run_path(WORKFLOW / "benchmarks/censoring.py")
TIME = np.array([1, 2, 2, 3, 4, 4, 5, 5, 6, 7.0])
STATUS = np.array([1, 0, 1, 2, 0, 1, 1, 0, 1, 0])


def test_ten_rows_by_hand():
    follow_up = FollowUp(TIME, STATUS, 5)
    assert follow_up.share_followed == pytest.approx(0.7)
    assert follow_up.chance_of_being_kept() == pytest.approx(
        [0.7, 0, 0.7, 0.8, 0, 0.8, 1, 1, 1, 1]
    )
    np.testing.assert_array_equal(
        follow_up.outcome, [1, np.nan, 1, 0, np.nan, 1, 1, 0, 0, 0]
    )
    expected = [0, 1 / 8, 0, 1 / 8, 13 / 40, 1 / 8, *[13 / 40] * 4]
    assert follow_up.expected_censorings() == pytest.approx(expected)
    assert aalen_johansen(TIME, STATUS, 5) == pytest.approx(16 / 35)


def aalen_johansen(time, status, horizon):
    """The textbook sum, in which the censored at a time are still at risk of its
    events.
    """
    risk = 0.0
    free = 1.0
    for now in np.unique(time[time <= horizon]):
        at_risk = (time >= now).sum()
        risk += free * ((time == now) & (status == 1)).sum() / at_risk
        free *= 1 - ((time == now) & (status > 0)).sum() / at_risk
    return risk


@given(
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=2, max_size=60),
    st.sampled_from([0.5, 1, 3, 4.5, 6, 8]),
)
def test_the_two_identities_with_ties_and_competing_events(rows, horizon):
    time, status = np.array(rows).T
    assume(time.max() >= horizon)
    follow_up = FollowUp(time.astype(float), status, horizon)
    chance = follow_up.chance_of_being_kept()
    assert chance.sum() == pytest.approx(len(rows) * follow_up.share_followed)
    risk = chance[follow_up.outcome == 1].sum() / chance.sum()
    assert risk == pytest.approx(aalen_johansen(time, status, horizon))


def test_like_rows_do_not_share_their_draw():
    time = np.tile(TIME, 2000)
    status = np.tile(STATUS, 2000)
    y = at_horizon(
        time, status == 1, 5, competing=status == 2, features=np.zeros(20_000)
    )
    kept = (~np.isnan(y)).reshape(2000, 10).mean(axis=0)
    assert kept == pytest.approx([0.7, 0, 0.7, 0.8, 0, 0.8, 1, 1, 1, 1], abs=0.035)


@pytest.mark.parametrize("case", ["heavy censoring", "patients with several rows"])
def test_the_order_of_rows_changes_nothing_and_patients_stay_whole(case):
    table = SIMULATION["draw"](case, 2000, np.random.default_rng(0))

    def outcomes(rows):
        is_event = rows["status"] == "event"
        y = at_horizon(
            rows["weeks"], is_event, 52, features=rows[["age"]], groups=rows["patient"]
        )
        return pd.Series(y, rows.index).sort_index()

    y = outcomes(table)
    pd.testing.assert_series_equal(outcomes(table.sample(frac=1, random_state=0)), y)
    assert y.isna().groupby(table["patient"]).nunique().max() == 1
    assert (y.dropna() == table["truth"][y.notna()]).all()


def test_a_patients_rows_are_joined_by_hand():
    time = np.array([1, 3, 2, 9, 1, 4.0])
    joined = FollowUp(time, np.array([1, 0, 1, 0, 1, 2]), 5).by_patient(
        np.repeat([0, 1, 2], 2)
    )
    assert joined.time.tolist() == [3, 5, 4]
    assert joined.is_lost.tolist() == [True, False, False]


@pytest.mark.parametrize(("n_visitors", "is_refused"), [(5, False), (6, True)])
def test_over_five_percent_of_repeated_visits_are_refused(n_visitors, is_refused):
    time = np.full((100, 2), 9.0)
    time[:n_visitors, 1] = 2
    arguments = time.ravel(), np.zeros(200), 5
    options = {"features": np.zeros(200), "groups": np.arange(100).repeat(2)}
    if is_refused:
        with pytest.raises(
            InputError, match="repeated visits: give one row for each patient"
        ):
            at_horizon(*arguments, **options)
    else:
        assert np.isnan(at_horizon(*arguments, **options)).sum() == 10


def test_a_horizon_that_too_few_reach_is_refused_with_the_longest_that_passes():
    # One of 100 is censored each day, so G(91-) is 10 / 100.
    time = np.arange(1, 101)
    no_events = np.zeros(100)
    assert (at_horizon(time, no_events, 91, features=no_events) == 0).sum() == 10
    for horizon in (91.5, 500):
        with pytest.raises(InputError, match=r"no longer than 91$"):
            at_horizon(time, no_events, horizon, features=no_events)


@pytest.mark.parametrize(("n_lost", "differs"), [(64, False), (65, True)])
def test_a_part_differs_where_the_log_rank_test_says_so(n_lost, differs):
    # 100 of 1,000 are censored at once, so each half expects 50, and z is (O - 50) / 5.
    # Two parts need a two-sided p under 0.005, which is a z over 2.807: O = 65 and not
    # 64.
    is_lost = np.r_[np.arange(500) < n_lost, np.arange(500) < 100 - n_lost]
    follow_up = FollowUp(np.where(is_lost, 1.0, 9.0), np.zeros(1000, int), 5)
    found = find_differing_strata(
        follow_up, pd.DataFrame({"ward": np.repeat(["a", "b"], 500)})
    )
    shares = {part.condition: part.share_followed for part in found}
    assert shares == (
        {"is 'a'": pytest.approx(0.87), "is 'b'": pytest.approx(0.93)}
        if differs
        else {}
    )


def test_a_gap_of_two_points_is_let_pass_however_sure():
    is_lost = np.r_[np.arange(50_000) < 5900, np.arange(50_000) < 4100]
    follow_up = FollowUp(np.where(is_lost, 1.0, 9.0), np.zeros(100_000, int), 5)
    assert not find_differing_strata(
        follow_up, pd.DataFrame({"ward": np.repeat(["a", "b"], 50_000)})
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"time": [1, -2, 9]}, "negative or missing in row 1"),
        ({"time": [1, 2, None]}, "missing in row 2"),
        ({"horizon": 0}, "must be above 0"),
        ({"competing": [1, 0, 0]}, "row 0 has both"),
        ({"features": [1, 2]}, "features has 2 rows"),
    ],
)
def test_bad_input_is_named(change, cause):
    usual = {"time": [1, 6, 9], "event": [1, 0, 0], "horizon": 5, "features": [1, 2, 3]}
    with pytest.raises(InputError, match=cause):
        at_horizon(**usual | change)


@pytest.mark.slow
@pytest.mark.parametrize("case", SIMULATION["RANDOM"])
def test_under_random_censoring_the_limits_hold_and_the_risk_is_right(case):
    found = SIMULATION["simulate"](case, 100)
    # 0.95 less, and 0.01 plus, three standard errors of 100 runs.
    assert found["both limits held"] >= 0.885
    assert found["called targets"] + found["refused"] <= 0.04
    assert found["someone is cleared"] == 1
    assert abs(SIMULATION["risk_error"](case, estimator=LogisticRegression())) < 0.015


def test_where_the_sicker_are_censored_sooner_nothing_is_guaranteed():
    found = SIMULATION["simulate"](SIMULATION["DEPENDENT"], 5)
    assert found["called targets"] == 1
