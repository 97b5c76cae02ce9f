"""The monitor, subgroups, budgets and the planner on arrays: hand values, and their
promises.
"""

import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deferlab import InputError, find_cutoffs, monitor, plan
from deferlab.locations import WORKFLOW
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Basis, Request
from deferlab.selective.origin import Origin
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.triage.planning import within_budget

SIMULATE = runpy.run_path(WORKFLOW / "benchmarks/monitoring.py")
LIMITS = Cutoffs(0.1, 0.5, Request(missed=0.1, false_alarm=0.25, confidence=0.95))


def missed(n, batch, **options):
    return monitor(LIMITS, ["clear"] * n, [1] * n, batch, **options).summary.iloc[0]


def test_the_hand_values():
    assert missed(8, range(8))["evidence"] == pytest.approx(23.5138, abs=1e-4)
    assert pd.isna(missed(8, range(8))["alarm_row"])
    assert missed(12, range(12))["alarm_row"] == 9
    assert missed(12, range(12), audit=0.2, drawn=[True] * 12)["alarm_row"] == 7
    assert missed(8, None)["evidence"] == pytest.approx(134.3227, abs=1e-4)
    assert missed(2000, None)["evidence"] == pytest.approx(1e300)


def by_the_definition(fate, y, batch, drawn, q, wrong, label, a):
    """Row by row, with none of the library's arrays."""
    wealth = [0.0] * 4
    seen = 0
    for day in sorted(set(batch)):
        rows = [k for k in range(len(y)) if batch[k] == day]
        stake = 1000 / (seen + 1000) - 1000 / (seen + len(rows) + 1000)
        seen += len(rows)
        for j, r in enumerate((1.5, 2, 3, 6)):
            wealth[j] += stake
            o, u = (q * a / (1 - a), 1) if label else (a / (q * (1 - a)), q)
            for k in (k for k in rows if fate[k] != "clear" or drawn[k]):
                c = q if fate[k] == "clear" else 1
                factor = 1 + (1 - (1 + o) / (1 + r * o)) * (
                    (fate[k] == wrong) - a
                ) * u / (a * c)
                wealth[j] *= (
                    min(factor, 1) if np.isnan(y[k]) else factor if y[k] == label else 1
                )
    return np.mean(wealth) + 1000 / (seen + 1000)


@pytest.mark.parametrize("q", [1, 0.3])
def test_the_evidence_is_as_defined_in_any_order_and_rises_as_blanks_fill(q):
    rng = np.random.default_rng(0)
    fate = rng.choice(["clear", "flag", "review"], 90)
    known = rng.integers(2, size=90)
    y = np.where(rng.random(90) < 0.2, np.nan, known)
    batch = rng.integers(9, size=90)
    drawn = rng.random(90) < q
    order = rng.permutation(90)
    found = monitor(
        LIMITS, fate[order], y[order], batch[order], audit=q, drawn=drawn[order]
    )
    limits = [("clear", 1, 0.1), ("flag", 0, 0.25)]
    expected = [by_the_definition(fate, y, batch, drawn, q, *limit) for limit in limits]
    assert found.summary["evidence"].tolist() == pytest.approx(expected)
    filled = monitor(LIMITS, fate, known, batch, audit=q, drawn=drawn)
    assert (filled.summary["evidence"] >= found.summary["evidence"]).all()


def test_an_audits_shares_are_weighted():
    fate = ["clear", "clear", "flag", "flag"]
    drawn = [True, False, False, False]
    found = monitor(LIMITS, fate, [1] * 4, audit=0.2, drawn=drawn)
    assert found.summary["share"][0] == pytest.approx(5 / 7)


def test_with_no_outcomes_the_19th_cleared_patient_is_a_change():
    stored = replace(LIMITS, basis=Basis(patients=1000, cleared=0.35, flagged=0.25))
    found = monitor(stored, ["clear"] * 30, batch=range(30))
    assert (found.verdict, found.summary["alarm_row"].min()) == ("changed", 19)
    with pytest.raises(InputError, match="only exact cut-offs"):
        monitor(LIMITS, ["clear"])


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((["cleared"], [1]), {}, "`clear`, `flag` or `review`"),
        ((["clear"], [2]), {}, "0 or 1"),
        ((["clear"], [1], ["1/2/2027"]), {}, "not text"),
        ((["clear"], [1]), {"audit": 0.2}, "who was `drawn`"),
    ],
)
def test_bad_arrays(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        monitor(LIMITS, *arguments, **options)


def at_most(count, runs, chance):
    return stats.binomtest(int(count), runs, chance, "greater").pvalue > 0.01


@pytest.mark.parametrize(
    "case", [case for case in SIMULATE["YEARS"] if "at both limits" in case]
)
@pytest.mark.slow
def test_false_alarms_stay_within_the_risk(case):
    alarms = [SIMULATE["months_to_alarm"](case, seed, 24)["any"] for seed in range(60)]
    assert at_most(np.isfinite(alarms).sum(), 60, 0.05)


@pytest.mark.slow
def test_repeated_visits_raise_no_more_false_alarms():
    assert at_most(
        sum(SIMULATE["with_visits"](seed)["alarm"] for seed in range(20)), 20, 0.05
    )


def test_with_a_fifth_of_the_outcomes_lost_it_still_speaks_up():
    runs = [
        SIMULATE["months_to_alarm"]("0.20, a fifth lost for good", k, 24)
        for k in range(20)
    ]
    assert np.median([run["second"] for run in runs]) <= 12


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("by_level", ()),
        ("by_budget", ()),
        ("by_budget", (0.25,)),
        ("by_class", ()),
        ("by_class", (0.1,)),
    ],
)
@pytest.mark.slow
def test_all_limits_hold_at_once(name, arguments):
    failures = sum(not SIMULATE[name](seed, *arguments)["held"] for seed in range(200))
    assert at_most(failures, 200, 0.05)


def test_each_level_has_its_own_pair_and_a_small_or_unseen_one_is_reviewed():
    # At a risk of 0.0125, 42 positives allow no error, and 41 are too few.
    p = np.r_[
        np.linspace(0.3, 0.7, 42), np.linspace(0.5, 0.9, 41), 0.01, np.full(40, 0.95)
    ]
    y = np.r_[[1] * 84, [0] * 40]
    by = ["F"] * 42 + ["m"] * 41 + [None] + ["f", "m"] * 20
    found = find_cutoffs(y, p, 0.1, 0.25, by=pd.Series(by, name="sex"))
    assert [(name, pair.low) for name, pair in found.levels.items()] == [
        ("F", 0.3),
        ("m", None),
    ]
    assert describe_missing_cutoffs(found) == [
        "Where sex is F, no one is likely to be cleared: none of the 62 patients who "
        "set the cut-offs lies below the lower one.",
        "Where sex is m, no one is cleared: a limit of 10% needs 42 positive patients, "
        "and there are 41.",
    ]
    assert found.decide([0.1] * 4, ["f ", "m", "x", None]).tolist() == [
        "clear",
        *["review"] * 3,
    ]
    with pytest.raises(InputError, match="differ by sex"):
        found.decide([0.1])
    with pytest.raises(InputError, match="one level for each patient"):
        find_cutoffs(y, p, 0.1, by=by, groups=np.arange(124) // 2)


def test_a_small_levels_misses_do_not_hide_in_the_total():
    found = find_cutoffs(
        [0, 1] * 100, [0.2, 0.7] * 100, 0.1, 0.25, by=["a", "a", "b", "b"] * 50
    )
    by = ["a"] * 500 + ["b"] * 20
    fate = ["flag"] * 500 + ["clear"] * 20
    summary = monitor(found, fate, [1] * 520, by=by).summary.query(
        "measure == 'missed'"
    )
    assert summary["alarm_at"].tolist() == pytest.approx([80, 80])
    assert summary["alarm_row"].fillna(0).tolist() == [0, 520]
    assert monitor(LIMITS, fate, [1] * 520).verdict == "quiet"


def test_a_budget_by_hand():
    # Five are cleared and two flagged. In the tie at the fifth place, the positive
    # comes first.
    p = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9])
    y = np.array([0, 1, 0, 0, 0, 1, 0, 1, 0, 1])
    found = within_budget(y, p, review=0.35, flag=0.25, confidence=0.95)
    assert (found.low, found.high, found.basis.reviewed) == (0.5, 0.7, 0.4)
    assert found.asked.missed == pytest.approx(stats.beta.ppf(0.975, 3, 2))
    assert found.asked.false_alarm == pytest.approx(stats.beta.ppf(0.975, 2, 5))
    alone = within_budget(y, p, review=0.5, flag=0, confidence=0.95)
    assert (alone.high, alone.asked.missed) == (
        None,
        pytest.approx(stats.beta.ppf(0.95, 3, 2)),
    )
    assert (
        within_budget(y, p[::-1], review=0.1, flag=0, confidence=0.95).asked.missed == 1
    )
    for review, flag in ((0.05, 0.2), (0.6, 0.6)):
        with pytest.raises(InputError, match="is no budget"):
            within_budget(y, p, review=review, flag=flag, confidence=0.95)


def test_the_plan():
    reviews = plan(0.1, 0.25, prevalence=0.1, auroc=0.8).reviews
    assert reviews["positives"].tolist() == [36, 100, 300, 1000]
    assert reviews["reviewed"].tolist() == pytest.approx(
        [0.569, 0.447, 0.378, 0.329], abs=1e-3
    )
    # 302 positives hold back 100, and this is the least size that has them nine times
    # in ten.
    size = reviews["cohort"][1]
    assert stats.binom.sf(301, size - 1, 0.1) < 0.9 <= stats.binom.sf(301, size, 0.1)
    # One limit has all of the risk: 0.9 to the 29th is the first power below 0.05.
    assert plan(0.1, None, 0.1).patients["positives"][0] == 29
    with pytest.raises(InputError, match="more than 10,000,000"):
        plan(1e-9, 0.25, 0.1)


def test_with_a_wait_of_60_days_31_january_is_due_on_1_april():
    days = pd.to_datetime(["2027-01-31", "2027-02-01", "2027-04-01"])
    for batch in (days, days.date, [31, 32, 91]):
        found = monitor(LIMITS, ["clear"] * 3, [1] * 3, batch, wait=60)
        assert (found.summary["watched"][0], found.n_not_due) == (1, 2)
    found = monitor(LIMITS, ["clear"] * 3, [1] * 3, days, wait=61)
    assert found.verdict == "cannot tell"
    assert "long enough" in found.cause


@pytest.mark.parametrize(("n_blank", "verdict"), [(40, "quiet"), (41, "cannot tell")])
def test_a_fifth_of_the_latest_200_cleared_may_be_blank(n_blank, verdict):
    y = np.r_[np.zeros(1200 - n_blank), np.full(n_blank, np.nan)]
    assert monitor(LIMITS, ["clear"] * 1200, y, range(1200)).verdict == verdict
    assert monitor(LIMITS, ["clear"] * 1200, y[::-1], range(1200)).verdict == "quiet"
    # The latest 200 lie in a batch of 600, which counts whole.
    assert (
        monitor(LIMITS, ["clear"] * 1200, y, np.arange(1200) // 600).verdict == "quiet"
    )


def test_one_levels_blanks_do_not_hide_in_the_total():
    found = find_cutoffs(
        [0, 1] * 100, [0.2, 0.7] * 100, 0.1, by=["a", "a", "b", "b"] * 50
    )
    y = np.r_[1, np.zeros(199), np.full(20, np.nan)]
    watched = monitor(
        found, ["review"] + ["clear"] * 219, y, by=["a"] * 200 + ["b"] * 20
    )
    assert "20 cleared patients where level is b" in watched.cause


def test_outcomes_that_are_named_and_all_blank_cannot_tell():
    assert monitor(LIMITS, ["clear"] * 30, [np.nan] * 30).verdict == "cannot tell"


def test_an_audit_that_followed_up_no_one_cannot_tell():
    found = monitor(
        LIMITS, ["clear"] * 300, [np.nan] * 300, audit=0.2, drawn=[False] * 300
    )
    assert "only 0 were followed up" in found.cause


def test_a_broken_limit_comes_before_any_doubt():
    y = [1] * 100 + [np.nan] * 200
    assert monitor(LIMITS, ["clear"] * 300, y).verdict == "broken"


@pytest.mark.parametrize(
    ("n_negative", "verdict"), [(199, "quiet"), (200, "cannot tell")]
)
def test_no_positive_where_twenty_were_expected(n_negative, verdict):
    cutoffs = replace(LIMITS, basis=Basis(patients=1000, positives=100))
    for y in ([0] * n_negative, [1] * 50 + [0] * n_negative):
        assert (
            monitor(cutoffs, ["review"] * len(y), y, range(len(y))).verdict == verdict
        )


@pytest.mark.parametrize(
    ("cutoffs", "decision", "verdict"),
    [
        (LIMITS, ["flag"] * 100, "cannot tell"),
        (LIMITS, ["flag"] * 99, "quiet"),
        (LIMITS, ["flag"] * 99 + ["clear"], "quiet"),
        (replace(LIMITS, low=None), ["flag"] * 100, "quiet"),
    ],
)
def test_a_register_in_which_no_cleared_patient_ever_dies(cutoffs, decision, verdict):
    n = len(decision)
    assert (
        monitor(
            cutoffs, decision, [1] * n, range(n), wait=0, others_negative=True
        ).verdict
        == verdict
    )
    assert monitor(cutoffs, decision, [1] * n, range(n)).verdict == "quiet"


@pytest.mark.parametrize(
    ("cutoffs", "options", "cause"),
    [
        (LIMITS, {"wait": 30}, "needs the date"),
        (LIMITS, {"wait": -1, "batch": [1]}, "0 or more"),
        (LIMITS, {"others_negative": True, "batch": [1]}, "give --wait"),
        (
            LIMITS.with_provenance(origin=Origin(censored=0.0)),
            {"batch": [1]},
            "has a horizon",
        ),
    ],
)
def test_what_waiting_needs(cutoffs, options, cause):
    with pytest.raises(InputError, match=cause):
        monitor(cutoffs, ["clear"], [1], **options)
