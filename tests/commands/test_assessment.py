import numpy as np
import pytest
from scipy.stats import beta, binomtest
from sklearn.metrics import brier_score_loss, roc_auc_score

from deferlab import Predictions, defer
from deferlab.assessment.assessment import Assessment
from deferlab.report.assessment import verdicts
from deferlab.selective.decisions import Policy, Reviewer
from deferlab.selective.methods import METHODS

RNG = np.random.default_rng(3)
N = 500
TAU = 0.2
P = RNG.beta(1, 4, N)
Y = (RNG.random(N) < P).astype(int)
SEX = RNG.choice(["f", "m"], N)
NOISY = (P + RNG.normal(0, 0.15, N)).clip(0, 1).round(2)
CASES = Predictions.binary(P, TAU, Y, subgroups={"sex": SEX})


def decisions(assessment):
    return assessment.tables.decisions.set_index(["method", "level"])


def resamples(count, seed=42):
    rng = np.random.default_rng(seed)
    return [rng.integers(0, N, N) for _ in range(count)]


def test_two_reviews_save_more_by_h_tau_than_by_ccr():
    """Each patient stands for a positive and a negative, in the proportion of their
    probability.
    """
    p = np.array([0.02, 0.04, 0.19, 0.55])
    cases = Predictions.binary(p, 0.1, [0, 0, 0, 1])
    saving = np.minimum(p / 0.1, (1 - p) / 0.9)
    saved = [
        saving @ (1 - Policy.by_method(METHODS[name], cases, [0.5, 0.5]).kept)
        for name in ("h_tau", "h_tau_ccr")
    ]
    assert saved == pytest.approx([1.4, 1.3])


@pytest.mark.parametrize("rates", [[0.3, 0.3], [0.1, 0.5]])
def test_a_subgroup_is_a_split_of_the_one_list(rates):
    table = decisions(Assessment({"p": CASES}, rates, resamples=5))
    deferred = defer(P, TAU, rates)
    for level, rows in {"": SEX != "", "f": SEX == "f", "m": SEX == "m"}.items():
        kept = rows & ~deferred
        expected = [
            Y[kept & (P < TAU)].sum(),
            (1 - Y)[kept & (P >= TAU)].sum(),
            deferred[rows].sum(),
        ]
        found = table.loc[("h_tau_ccr", level), ["missed", "false_alarms", "reviewed"]]
        assert found.tolist() == expected
    assert abs(table.loc[("h_total", ""), "reviewed"] - deferred.sum()) <= (
        rates[0] == rates[1]
    )


def test_shares_have_exact_intervals_and_differences_a_plain_bootstraps():
    assessment = Assessment({"p": CASES}, resamples=200)
    missed = {
        m: (Y == 1) & (P < TAU) & ~defer(P, TAU, 0.3, m)
        for m in ("h_total", "h_tau_ccr")
    }

    def shares(method, among):
        return np.array(
            [(missed[method] & among)[r].sum() / (Y * among)[r].sum() for r in draws]
        )

    draws = resamples(200)
    row = decisions(assessment).loc[
        ("h_total", "f"), ["missed_share_low", "missed_share_high"]
    ]
    exact = binomtest(
        missed["h_total"][SEX == "f"].sum(), Y[SEX == "f"].sum()
    ).proportion_ci()
    assert row.tolist() == pytest.approx(list(exact))
    pair = assessment.tables.differences.query(
        "method == 'h_tau_ccr' and versus_method == 'h_total' and measure == "
        "'missed_share'"
    )
    expected = np.percentile(
        shares("h_tau_ccr", True) - shares("h_total", True), [2.5, 97.5]
    )
    assert pair[["difference_low", "difference_high"]].iloc[
        0
    ].tolist() == pytest.approx(expected)


def test_no_misses_in_a_sample_is_not_certainty():
    cases = Predictions.binary([0.9] * 10 + [0.1] * 30, 0.25, [1] * 10 + [0] * 30)
    row = decisions(Assessment({"p": cases}, resamples=50)).loc[("none", "")]
    assert row["missed_share_high"] == pytest.approx(beta.ppf(0.975, 1, 10))


def test_a_reviewer_adds_expected_errors():
    table = decisions(
        Assessment({"p": CASES}, [1, 1], reviewer=Reviewer(0.9, 0.8), resamples=5)
    )
    row = table.loc[("h_tau", ""), ["missed_share", "false_alarm_share"]]
    assert row.tolist() == pytest.approx([0.1, 0.2])


def test_net_benefit_with_no_deferral_is_the_decision_curves():
    curve = Assessment({"p": CASES}).decision_curve.query("method == 'none'")
    expected = [
        (Y[t <= P].sum() - (1 - Y)[t <= P].sum() * t / (1 - t)) / N
        for t in curve["threshold"]
    ]
    assert curve["net_benefit"].tolist() == pytest.approx(expected)


def test_models_are_compared_on_the_same_resamples():
    models = {"p": CASES, "noisy": Predictions.binary(NOISY, TAU, Y)}
    table = Assessment(models, resamples=40).accuracy.set_index(["model", "measure"])
    assert table.loc[("noisy", "auroc"), "estimate"] == pytest.approx(
        roc_auc_score(Y, NOISY)
    )
    assert table.loc[("p", "brier"), "estimate"] == pytest.approx(
        brier_score_loss(Y, P)
    )
    gaps = [
        roc_auc_score(Y[r], NOISY[r]) - roc_auc_score(Y[r], P[r]) for r in resamples(40)
    ]
    found = table.loc[("noisy", "auroc"), ["difference_low", "difference_high"]]
    assert found.tolist() == pytest.approx(np.percentile(gaps, [2.5, 97.5]))


def test_a_winner_is_named_only_where_the_interval_says_so():
    # Entropy reviews the 30 sure positives, and H_tau the 30 false alarms just past the
    # threshold.
    p = np.repeat([0.01, 0.11, 0.5], [40, 30, 30])
    y = np.repeat([0, 0, 1], [40, 30, 30])
    clear = verdicts.findings(Assessment({"p": Predictions.binary(p, 0.1, y)}), "p")
    assert "H_tau has as many misses and 30 fewer false alarms" in clear[1]
    assert clear[1].endswith("On cost, H_tau is better.")
    # At a threshold of 0.5 the two are one score.
    same = verdicts.findings(Assessment({"p": Predictions.binary(P, 0.5, Y)}), "p")
    assert same[1].endswith("On cost, neither is shown to be better.")
