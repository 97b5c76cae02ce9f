import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from deferlab import InputError, Method, Predictions, compare_methods, decompose, defer
from deferlab.perclass.label_noise import redraw
from deferlab.perclass.scores import confusion
from deferlab.perclass.study import compare_rejection, profiles
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.methods import RATES
from deferlab.selective.scores import prior_entropy
from deferlab.studies.robustness.analysis import (
    SHIFT_SCORES,
    noise_response,
    shift_detection,
)

pytestmark = pytest.mark.filterwarnings("ignore:C_k is")

RNG = np.random.default_rng(0)
MEMBERS = RNG.dirichlet([3, 2, 1], (6, 80))
LABELS = RNG.integers(3, size=80)


@pytest.fixture(scope="module")
def scores():
    return decompose(MEMBERS, critical=[1, 2], labels=LABELS, resamples=20)


def test_ausc_against_a_plain_loop(scores):
    order = scores["cbec"].to_numpy().argsort()
    fnr = []
    missed = (LABELS > 0) & (scores["predicted"].to_numpy() == 0)
    for step in range(200):
        kept = order[
            : math.ceil((Fraction(1, 20) + Fraction(19 * step, 20 * 199)) * 80)
        ]
        fnr.append(missed[kept].sum() / max(1, (LABELS[kept] > 0).sum()))
    table = scores.study.policies.query(
        "rule == 'argmax' and policy == 'cbec'"
    ).set_index("metric")
    estimate = table["estimate"]
    critical_kept = (LABELS[order[:64]] > 0).sum()
    assert estimate["ausc"] == pytest.approx(
        np.trapezoid(fnr, np.linspace(0.05, 1, 200))
    )
    assert estimate["fnr_80"] == pytest.approx(missed[order[:64]].sum() / critical_kept)
    assert estimate["critical_coverage_80"] == pytest.approx(
        critical_kept / (LABELS > 0).sum()
    )
    assert estimate["missed_80"] == pytest.approx(missed[order[:64]].sum())
    curve = scores.study.policy_curves.query("rule == 'argmax' and policy == 'cbec'")
    ends = [missed[order[:4]].sum(), missed.sum()]
    assert curve["missed"].iloc[[0, -1]].tolist() == pytest.approx(ends)


def test_a_profile_is_the_mean_of_each_cases_shares():
    terms = np.array([[1.0, 3.0], [30.0, 10.0], [0.0, 0.0], [2.0, 0.0]])
    table = profiles(terms, np.array([0, 0, 0, 1]))
    assert table.to_numpy().tolist() == [[0, 2, 0.5, 0.5], [1, 1, 1, 0]]


def test_confusion_over_pools_of_two_sizes_is_the_mean_over_all_cases():
    whole = confusion([MEMBERS[:, :30], MEMBERS[:3, 30:]]).set_index(
        ["first", "second"]
    )["value"]
    terms = [
        decompose(part, critical=[1]) for part in (MEMBERS[:, :30], MEMBERS[:3, 30:])
    ]
    assert whole[0, 1] == pytest.approx(
        np.r_[terms[0]["cbec_0_1"], terms[1]["cbec_0_1"]].mean()
    )


def test_derived_frames_keep_the_advice_and_the_study(scores):
    for derived in (
        scores.head(),
        scores.copy(),
        scores.assign(x=1),
        scores[["mi", "c_sum"]],
    ):
        assert derived.advice == scores.advice
        assert derived.study.classes.equals(scores.study.classes)


def test_a_policy_that_is_worse_than_no_deferral_is_shown_as_such(tmp_path):
    # The members disagree only about the 30 critical cases that they find, and miss the
    # other 10.
    found = [[0.1, 0.9], [0.3, 0.7]]
    missed = [[0.9, 0.1]] * 2
    members = np.array([found] * 30 + [missed] * 70).transpose(1, 0, 2)
    scores = decompose(members, critical=[1], labels=np.arange(100) < 40, resamples=5)
    undeferred = scores.study.no_deferral.query("rule == 'argmax'").set_index("metric")[
        "estimate"
    ]
    assert undeferred[["ausc", "fnr_80"]].tolist() == pytest.approx([0.95 * 0.25, 0.25])
    scores.write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<td>No deferral</td>" in page
    assert "c_crit_max is worse than no deferral" in page


def test_no_winner_is_named_where_no_critical_case_is_missed(tmp_path):
    members = np.array([[[0.1, 0.9], [0.3, 0.7]]] * 20 + [[[0.9, 0.1]] * 2] * 20)
    labels = np.arange(40) < 20
    scores = decompose(members.swapaxes(0, 1), critical=[1], labels=labels, resamples=5)
    scores.write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert page.count("policies tie for the lowest AUSC") == 2
    assert "has the lowest AUSC" not in page


def test_too_many_classes_are_refused():
    with pytest.raises(InputError, match="201 classes are more than the limit of 200"):
        decompose(np.full((2, 3, 201), 1 / 201), labels=[0, 1, 2])


def test_signatures_are_means_by_true_and_predicted_class(scores):
    cell = scores[(LABELS == 2) & (scores["predicted"] == 0)]
    row = scores.study.signatures.query(
        "rule == 'argmax' and true == 2 and predicted == 0"
    )
    assert row[["cases", "c_1"]].to_numpy()[0] == pytest.approx(
        [len(cell), cell["c_1"].mean()]
    )
    assert scores.study.cbec_pairs["mean_term"].sum() == pytest.approx(
        scores["cbec"].mean()
    )


def test_three_class_areas_against_deferring_patient_by_patient():
    """With queues of one size, each rate defers whole patients; the path is straight
    between.
    """
    score = RNG.random(60)
    predicted = np.arange(60) % 3
    label = np.where(RNG.random(60) < 0.6, predicted, LABELS[:60])
    predictions = Predictions(np.eye(3)[predicted], label=label)
    table = compare_rejection(predictions, {"s": score}, RATES, Bootstrap(1))
    estimate = table.set_index(["method", "metric", "support"])["estimate"]
    method = Method("s", score, class_conditioned=True)
    kept = np.array(
        [~defer(predictions, rate=step / 20, method=method) for step in range(21)]
    )
    for k in range(3):
        coverage = kept[:, label == k].mean(axis=1)
        risk = (kept & (predicted != k))[:, label == k].mean(axis=1)
        assert estimate["s_ccr", f"ccaugrc_{k}", "full"] == pytest.approx(
            -np.trapezoid(risk, coverage)
        )
        swept = -np.trapezoid(risk[:17], coverage[:17])
        assert estimate["s_ccr", f"ccaugrc_{k}", "sweep"] == pytest.approx(swept)


@given(st.integers(0, 1000), st.integers(1, 19), st.integers(0, 20))
def test_with_two_classes_it_is_the_binary_method(seed, twentieths, step):
    rng = np.random.default_rng(seed)
    tau = twentieths / 20
    p = rng.integers(0, 41, 60) / 40
    y = np.arange(60) % 2
    predictions = Predictions(np.c_[1 - p, p], [1 - tau, tau], y)
    score = prior_entropy(predictions)
    assert (predictions.predicted == (p >= tau)).all()
    ours = defer(
        predictions, rate=step / 20, method=Method("s", score, True), seed=seed
    )
    assert (ours == defer(p, tau, step / 20, seed=seed)).all()

    general = compare_rejection(predictions, {"h_tau": score}, RATES, Bootstrap(5))
    general = general.replace(
        {"ccaugrc_0": "ccaugrc_negative", "ccaugrc_1": "ccaugrc_positive"}
    )
    ours, theirs = (
        table.query(
            "method.str.endswith('ccr') and method != 'h_total_ccr' and support != "
            "'common'"
        )
        .set_index(["method", "metric", "support"])
        .sort_index()[["estimate", "ci_low", "ci_high", "p"]]
        for table in (general, compare_methods(y, p, tau, resamples=5))
    )
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-12)


def test_label_noise_redraws_the_share_uniformly():
    changed = [
        redraw(np.zeros(10_000, int), 4, share, seed=0) != 0 for share in (0, 0.2, 0.4)
    ]
    assert [rows.mean() for rows in changed] == pytest.approx([0, 0.15, 0.3], abs=0.01)
    assert changed[2][changed[1]].all()


def test_shift_detection_by_hand():
    values = {
        "seed": [0] * 4 + [1] * 4,
        "population": ["familiar", "familiar", "coma", "coma"] * 2,
    }
    scores = pd.DataFrame(
        values | dict.fromkeys(SHIFT_SCORES, (1, 3, 2, 4, 1, 1, 2, 3))
    )
    table = shift_detection(scores).query("score == 'mi'").set_index("metric")
    assert table["estimate"].to_dict() == {"auroc": 0.875, "ratio": 2}
    assert table.loc["ratio", "ci_high"] == pytest.approx(
        stats.ttest_1samp([1.5, 2.5], 0).confidence_interval().high
    )


def test_r_rel_by_hand():
    columns = {"mi": [1, 2, 1.1, 2.6], "c_sum": 1.0, "aleatoric": [1, 1, 1.5, 1.5]}
    scores = pd.DataFrame({"noise": [0, 0, 0.3, 0.3], "seed": [0, 1, 0, 1], **columns})
    table = noise_response(scores).query("metric == 'r_rel'").set_index("score")
    assert table["estimate"].to_dict() == pytest.approx({"mi": 0.4, "c_sum": 0})
