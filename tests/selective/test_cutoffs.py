import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

from deferlab import InputError, find_cutoffs, load_cutoffs
from deferlab.selective.umbrella import describe_missing_cutoffs, umbrella_rank
from deferlab.selective.verdicts import judge_limit

Y = [1] * 5 + [0] * 5
P = [0.3, 0.5, 0.6, 0.8, 0.9, 0.1, 0.2, 0.4, 0.6, 0.7]


def test_ranks_match_the_binomial_table():
    ranks = [umbrella_rank(n, 0.1, 0.025) for n in (35, 36, 53, 54, 100, 254, 1000)]
    assert ranks == [0, 1, 1, 2, 5, 16, 82]


@pytest.mark.parametrize(
    ("confidence", "groups", "expected"),
    [
        (0.6, None, (0.5, 0.6)),
        (0.9, None, (0.3, 0.7)),
        (0.95, None, (None, None)),
        (0.6, list("aabcdefghh"), (0.3, 0.7)),
    ],
)
def test_ten_patients_by_hand(confidence, groups, expected):
    found = find_cutoffs(
        Y, P, missed=0.5, false_alarm=0.5, confidence=confidence, groups=groups
    )
    assert (found.low, found.high) == expected


def test_a_limit_that_is_not_given_closes_its_exit_and_spends_no_confidence():
    found = find_cutoffs(Y, P, missed=0.5, confidence=0.95)  # 0.5^5 = 0.031 <= 0.05
    assert found.decide([0.29, 0.3, 1]).tolist() == ["clear", "review", "review"]


def test_the_number_needed_is_the_first_that_opens_the_exit():
    def with_positives(n):
        return find_cutoffs([1] * n + [0] * 99, np.linspace(1, 0, n + 99), 0.1, 0.25)

    assert with_positives(35).low is None
    assert with_positives(35).patients_needed(0.1) == 36
    assert with_positives(36).low is not None


@pytest.mark.parametrize(("tau", "expected"), [(0.1, 0.2), (0.5, 0.5), (0.9, 0.8)])
def test_cutoffs_that_cross_meet_nearest_to_tau(tau, expected):
    found = find_cutoffs([1] * 9 + [0] * 9, [0.8] * 9 + [0.2] * 9, 0.5, 0.5, tau=tau)
    assert found.low == found.high == expected


@pytest.mark.parametrize(("step", "rows"), [(None, 1), (0.5, 1), (None, 4)])
@pytest.mark.slow
def test_both_limits_hold_at_the_stated_confidence(step, rows):
    """Log-odds are normal, so each sample's true shares are known.

    `step` rounds them into ties.
    """
    rng = np.random.default_rng(0)
    runs = 1000
    held = 0
    y = np.repeat([1] * 100 + [0] * 300, rows)
    groups = np.repeat(np.arange(400), rows)
    for _ in range(runs):
        z = y + rng.normal(size=400)[groups]
        z = np.round(z / step) * step if step else z
        found = find_cutoffs(y, expit(z), 0.1, 0.25, confidence=0.9, groups=groups)
        half = step / 2 if step else 0
        missed = norm.cdf(logit(found.low) - half - 1)
        flagged = norm.sf(logit(found.high) + half)
        held += missed <= 0.1 and flagged <= 0.25
    assert held / runs >= 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give a limit"),
        ({"missed": 10}, "limit on the missed must lie strictly between 0 and 1"),
        ({"missed": 0.1, "confidence": 95}, "confidence must lie"),
        ({"missed": 0.1, "groups": [None] * 10}, "groups is missing in row 0"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        find_cutoffs(Y, P, **options)


def test_levels_that_differ_in_a_closing_zero_have_their_own_pairs():
    ward = np.repeat(["1.1", "1.10"], 42)
    p = np.r_[np.linspace(0.6, 0.9, 42), np.linspace(0.2, 0.5, 42)]
    found = find_cutoffs(np.ones(84), p, missed=0.1, tau=0.5, by=ward)
    assert {name: pair.low for name, pair in found.levels.items()} == {
        "1.1": 0.6,
        "1.10": 0.2,
    }
    assert found.decide([0.4], ["1.1"]).tolist() == ["clear"]
    assert found.decide([0.4], ["1.10"]).tolist() == ["review"]
    with pytest.raises(InputError, match="stored as numbers"):
        found.decide([0.4], [1.10])


def test_a_level_of_under_ten_patients_leaves_no_trace_and_is_reviewed():
    y = np.r_[np.ones(50), np.zeros(50), 1]
    origin = pd.Series(["common"] * 100 + ["rare"], name="origin")
    found = find_cutoffs(y, 0.2 + y / 2, missed=0.1, by=origin)
    assert "rare" not in repr(found)
    assert (found.basis.positives, found.basis.patients) == (50, 100)
    assert found.decide([0.1, 0.1], ["common", "rare"]).tolist() == ["clear", "review"]
    assert (
        "In 1 of the levels of origin, no one is cleared"
        in describe_missing_cutoffs(found)[0]
    )


@pytest.mark.parametrize(
    ("n_wrong", "n_patients", "has_cutoff", "verdict"),
    [
        # Clopper and Pearson's intervals end at 9.93% and 11.3%, and start at 9.4% and
        # 10.2%.
        (4, 100, True, "kept"),
        (5, 100, True, "not settled"),
        (16, 100, True, "not settled"),
        (17, 100, True, "broken"),
        (0, 5, False, "kept"),
        (0, 0, True, "not yet tested"),
    ],
)
def test_a_limit_is_judged_by_its_whole_interval(
    n_wrong, n_patients, has_cutoff, verdict
):
    assert judge_limit(n_wrong, n_patients, limit=0.1, has_cutoff=has_cutoff) == verdict


def test_saved_cutoffs_open_as_they_were(tmp_path):
    y = np.arange(400) % 4 == 0
    p = np.random.default_rng(0).random(400) / 2 + y / 3
    found = find_cutoffs(y, p, missed=0.1, false_alarm=0.25, by=np.arange(400) < 200)
    found.save(tmp_path / "rule.json")
    assert load_cutoffs(tmp_path / "rule.json") == found


def test_a_warning_says_when_no_one_can_be_cleared():
    y = np.arange(200) < 28
    # 0.9 ** 28 is just over 0.05, and 0.9 ** 29 is under it.
    with pytest.warns(
        UserWarning, match="No one is cleared: .* needs 29 positive patients"
    ):
        find_cutoffs(y, 0.1 + y / 2, missed=0.1)
    with pytest.warns(UserWarning, match="No one is likely to be cleared"):
        find_cutoffs(np.arange(200) < 100, np.full(200, 0.5), missed=0.1)
