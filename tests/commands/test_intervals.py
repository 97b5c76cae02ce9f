"""The intervals of shares and of the cost, and the verdicts that rest on them."""

import re

import numpy as np
import pytest
from scipy.stats import binom, binomtest
from sklearn.linear_model import LogisticRegression

from deferlab import Predictions, find_cutoffs, plan
from deferlab.assessment.accuracy import calibration_line
from deferlab.assessment.decision_table import decision_tables, hidden_levels
from deferlab.assessment.limits import Trial
from deferlab.config.cohort import HELD_BACK
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.decisions import Policy, Reviewer
from deferlab.selective.holding_back import held_back
from deferlab.selective.intervals import share_interval
from deferlab.selective.umbrella import set_cutoffs
from deferlab.triage.promise import rule_and_reviews

RULE = Cutoffs(0.2, 0.8, Request(missed=0.1, false_alarm=0.25, confidence=0.95))


def decided(p, y, cutoffs=RULE, groups=None, tau=0.1):
    cases = Predictions.binary(p, tau, y, groups=groups)
    policies = {("p", "cutoffs"): Policy.by_cutoffs(cutoffs, cases)}
    return decision_tables(cases, policies, Reviewer(), Bootstrap(1)).decisions.iloc[0]


def test_one_miss_in_forty():
    row = decided([0.1] + [0.5] * 49, [1] * 40 + [0] * 10)
    assert [row["missed_share_low"], row["missed_share_high"]] == pytest.approx(
        [0.0006, 0.1316], abs=5e-5
    )
    # No one was flagged here, but someone could have been.
    assert row["false_alarm_share_high"] == pytest.approx(
        binomtest(0, 10).proportion_ci().high
    )


def test_a_closed_exit_keeps_its_share_of_0():
    assert (
        decided([0.1] * 20, [1, 0] * 10, Cutoffs(None, 0.8))["missed_share_high"] == 0
    )


def test_tripled_rows_count_once():
    p = np.array([0.1] * 3 + [0.9] * 37)
    y = np.array([1, 0] * 20)
    once = decided(p, y)
    thrice = decided(p.repeat(3), y.repeat(3), RULE, np.arange(120) // 3)
    ends = once.index[once.index.str.endswith(("_low", "_high"))]
    assert thrice[ends].tolist() == pytest.approx(once[ends].tolist())


@pytest.mark.parametrize("n", range(10, 41))
def test_a_shares_interval_covers_every_true_share(n):
    errors = np.arange(n + 1)
    truth = np.linspace(0.005, 0.995, 199)[:, None]
    low, high = share_interval(errors / n, n)
    assert (binom.pmf(errors, n, truth) * ((low <= truth) & (truth <= high))).sum(
        1
    ).min() >= 0.95


@pytest.mark.parametrize(("positives", "missed"), [(10, 0.1), (20, 0.3), (40, 0.05)])
@pytest.mark.slow
def test_the_costs_interval_covers_with_few_positives(positives, missed):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(200):
        y = rng.random(10 * positives) < 0.1
        is_wrong = rng.random(len(y)) < np.where(y, missed, 0.2)
        row = decided(np.where(is_wrong, np.where(y, 0.1, 0.9), 0.5), y)
        covered.append(row["cost_low"] <= missed + 0.2 <= row["cost_high"])
    assert np.mean(covered) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize(("prevalence", "n"), [(0.5, 400), (0.5, 60), (0.1, 200)])
def test_the_net_benefits_interval_covers(prevalence, n):
    """Of the positives 10% are cleared, and of the negatives 80% are flagged."""
    rng = np.random.default_rng(0)
    covered = []
    truth = 0.9 * prevalence - 0.8 * (1 - prevalence) * prevalence / (1 - prevalence)
    for _ in range(600):
        y = rng.random(n) < prevalence
        p = np.where(rng.random(n) < np.where(y, 0.9, 0.8), 0.9, 0.1)
        row = decided(p, y, tau=prevalence)
        covered.append(row["net_benefit_low"] <= truth <= row["net_benefit_high"])
    assert np.mean(covered) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("most_rows", [5, 60])
def test_the_reviewed_shares_interval_covers_with_unequal_patients(most_rows):
    """A tenth of the patients have many rows, all alike.

    A risk is Beta(2, 1) or Beta(1, 2).
    """
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(600):
        y = rng.integers(2, size=300)
        p = rng.beta(1 + y, 2 - y)
        patient = np.arange(300).repeat(np.where(rng.random(300) < 0.1, most_rows, 1))
        cutoffs = find_cutoffs(y[patient], p[patient], 0.1, 0.1, groups=patient)
        ends = re.search(r"interval (\d+) to (\d+)", rule_and_reviews(cutoffs)).groups()
        # Both classes together are uniform.
        covered.append(
            int(ends[0]) <= 100 * (cutoffs.high - cutoffs.low) <= int(ends[1])
        )
    assert np.mean(covered) >= 0.93


@pytest.mark.slow
def test_the_plans_first_cohort_can_clear_someone_in_nine_studies_of_ten():
    size = plan(0.1, 0.25, prevalence=0.15, subgroups=2).reviews["cohort"][0]
    rng = np.random.default_rng(0)
    can_clear = []
    asked = Request.checked(missed=0.1, false_alarm=0.25, confidence=0.975)
    for _ in range(1000):
        y = (rng.random(size) < 0.15).astype(int)
        rows = held_back(y, np.arange(size), share=HELD_BACK)
        can_clear.append(
            set_cutoffs(asked, y[rows], rng.random(rows.sum())).low is not None
        )
    assert np.mean(can_clear) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("positives", [10, 40])
def test_a_verdict_counts_patients_where_a_few_have_most_rows_and_errors(positives):
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(300):
        is_missed = rng.random(positives) < 0.08
        patient = np.arange(positives).repeat(np.where(is_missed, 30, 1))
        p = np.where(is_missed[patient], 0.1, 0.5)
        y = np.ones(len(patient))
        trial = Trial(RULE, Predictions.binary(p, 0.1, y, groups=patient), y == 0)
        rows.append(trial.table.iloc[0])
    assert (
        np.mean([row["share_low"] <= 0.08 <= row["share_high"] for row in rows]) >= 0.95
    )
    assert np.mean([row["verdict"] == "broken" for row in rows]) <= 0.025


def test_the_calibration_line_is_a_logistic_regressions():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 2, 2000)
    p = 1 / (1 + np.exp(-log_odds))
    y = rng.logistic(size=2000) < 0.5 * log_odds
    slope, intercept = calibration_line(Predictions.binary(p, 0.3, y)).to_dict(
        "records"
    )
    reference = LogisticRegression(C=np.inf, tol=1e-9).fit(log_odds[:, None], y)
    assert slope["estimate"] == pytest.approx(reference.coef_[0, 0], abs=1e-4)
    assert slope["ci_low"] < 0.5 < slope["ci_high"] < 0.6
    # At that intercept, the mean risk is the prevalence.
    assert np.mean(
        1 / (1 + np.exp(-log_odds - intercept["estimate"]))
    ) == pytest.approx(y.mean(), 1e-4)


@pytest.mark.parametrize(
    ("sizes", "rows_each", "hidden"),
    [
        ([40, 12, 10], 1, ""),
        ([40, 12, 1], 1, "cb"),
        ([40, 6, 5], 1, "cb"),
        ([40, 30, 2], 15, "cb"),
    ],
)
def test_no_small_subgroup_is_shown_or_left_to_be_worked_out(sizes, rows_each, hidden):
    patient = np.arange(sum(sizes)).repeat(rows_each)
    ward = np.repeat(list("abc"), sizes)[patient]
    cases = Predictions.binary(
        patient * 0, 0.1, groups=patient, subgroups={"ward": ward}
    )
    assert hidden_levels(cases) == [("ward", level) for level in hidden]
