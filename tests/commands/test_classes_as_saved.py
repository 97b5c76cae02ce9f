"""Tables of classes and of answers, as other programs write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from deferlab import InputError, Method, Predictions, compare_methods, decompose, defer

CLASSES = "evaluate t.csv --outcome grade --resamples 5 --out out --classes"
ANSWERS = "evaluate t.csv --correct right --resamples 5 --out out"


def outputs(n_classes=4, n=400, gap=2.5):
    rng = np.random.default_rng(0)
    label = rng.integers(n_classes, size=n)
    return rng.normal(size=(n, n_classes)) + gap * np.eye(n_classes)[label], label


def save(p, label, headers=None, **more):
    table = pd.DataFrame(p, columns=headers or [f"p_{k}" for k in range(p.shape[1])])
    table.assign(grade=label, **more).to_csv("t.csv", index=False)


def augrc(method):
    areas = pd.read_csv("out/areas.csv").set_index(["metric", "method"])
    return areas.loc[("augrc", method), "estimate"]


def augrc_by_hand(is_wrong, uncertainty):
    """The area under the errors so far, with the most certain answers first and no
    ties.
    """
    errors = np.r_[0, is_wrong[np.argsort(uncertainty)].cumsum()]
    return np.trapezoid(errors) / len(is_wrong) ** 2


@pytest.mark.parametrize(
    "shown", [np.exp, lambda x: 1 + np.exp(x / 20) * 1e-11, lambda x: x]
)
def test_a_users_column_ties_only_where_it_is_equal(run, shown):
    rng = np.random.default_rng(0)
    log_chance = -rng.permutation(60).astype(float)
    right = rng.random(60) < expit(log_chance / 10 + 3)
    pd.DataFrame({"right": right, "sure": shown(log_chance)}).to_csv(
        "t.csv", index=False
    )
    run(f"{ANSWERS} --confidence sure")
    assert augrc("sure") == pytest.approx(augrc_by_hand(~right, -log_chance))
    deferred = defer(np.full(60, 0.3), 0.5, 0.75, Method("mine", shown(log_chance)))
    assert deferred.tolist() == (log_chance > -45).tolist()


def test_a_very_sure_network_keeps_its_ranking(run):
    logits, label = outputs()
    save(softmax(logits * 60, axis=1), label)
    run(f"{CLASSES} p_*")
    ordered = np.sort(logits * 60, axis=1)
    others = np.exp(ordered[:, :-1] - ordered[:, -1:]).sum(axis=1)
    assert (others < 1e-17).mean() > 0.5
    assert augrc("neg_msp") == pytest.approx(
        augrc_by_hand(logits.argmax(axis=1) != label, others)
    )
    scores = decompose([softmax(logits * 60, axis=1)] * 3)
    np.testing.assert_allclose(scores["neg_msp"], others / (1 + others), rtol=1e-9)
    assert not scores["mi"].any()


@pytest.mark.parametrize("order", [sorted(range(12), key=str), [1, 2, 0], [1, 0, 2, 3]])
def test_columns_in_another_order_are_refused_wherever_classes_are_read(run, order):
    logits, label = outputs(len(order), gap=4)
    p = softmax(logits, axis=1)[:, order]
    save(p, label)
    cause = f"if they are the classes {', '.join(map(str, order))}, in that order"
    assert cause in run(f"{CLASSES} p_*")[0]
    setting = (
        "cutoffs t.csv --outcome grade --classes p_* --positive 1 --missed 0.2 --out "
        "c.json"
    )
    assert cause in run(setting)[0]
    with pytest.raises(InputError, match=cause):
        decompose([p, p], labels=label)
    with pytest.raises(InputError, match=cause):
        compare_methods(Predictions(p, label=label))


@pytest.mark.parametrize(
    ("names", "header", "answer", "flags"),
    [
        (["mild", "moderate", "most"], ".pred_{}", ".pred_class", ".pred_*"),
        (["0", "1", "2"], "p{}", "predict", "p*"),
        (["low", "mid", "top"], "Prob[{}]", "Most likely", "Prob[*]"),
        (
            ["mild", "more", "most"],
            "p_{}",
            "answer",
            "p_mild --classes p_more --classes p_most",
        ),
        (
            ["a", "b", "c"],
            "{}_prob",
            "answer",
            "a_prob --classes b_prob --classes c_prob",
        ),
    ],
)
def test_the_columns_of_other_programs_can_be_named(run, names, header, answer, flags):
    logits, label = outputs(3)
    p = softmax(logits, axis=1)
    names = np.array(names)
    save(
        p,
        names[label],
        list(map(header.format, names)),
        **{answer: names[p.argmax(axis=1)]},
    )
    assert run(f"{CLASSES} {flags}")[0] == 0
    expected = augrc_by_hand(p.argmax(axis=1) != label, -p.max(axis=1))
    assert augrc("neg_msp") == pytest.approx(expected)


def test_sums_may_be_off_by_the_decimals_that_were_written_and_no_more(run):
    logits, label = outputs(5)
    p = softmax(logits, axis=1)
    save(p.round(2), label)
    assert run(f"{CLASSES} p_*")[0] == 0
    expected = augrc_by_hand(p.argmax(axis=1) != label, -p.max(axis=1))
    assert augrc("neg_msp") == pytest.approx(expected, abs=0.002)
    rounded = p.round(2).astype(np.float32)
    np.testing.assert_allclose(
        Predictions(rounded).probabilities.sum(axis=1), 1, atol=1e-6
    )
    means = decompose([rounded, rounded]).filter(like="mean_")
    np.testing.assert_allclose(means.sum(axis=1), 1, atol=1e-6)

    save((p * 0.99).round(4), label)
    assert "sum to 0.99" in run(f"{CLASSES} p_*")[0]
    with pytest.raises(InputError, match="sum to 1"):
        Predictions((p * 0.99).round(4))


def test_logits_are_told_to_take_a_softmax(run):
    logits, label = outputs()
    for values in (logits, expit(logits)):
        save(values, label)
        assert "softmax" in run(f"{CLASSES} p_*")[0]


def test_a_score_works_alone_and_a_backward_one_leads_the_report(run):
    rng = np.random.default_rng(0)
    entropy = rng.random(300)
    right = rng.random(300) > entropy
    pd.DataFrame({"right": right, "entropy": entropy}).to_csv("t.csv", index=False)
    assert "worse than chance" not in run(f"{ANSWERS} --score entropy")[1]
    assert augrc("entropy") == pytest.approx(augrc_by_hand(~right, entropy))
    lead = "entropy ranks clearly worse than chance"
    assert run(f"{ANSWERS} --confidence entropy")[1].startswith(lead)
    assert lead in Path("out/report.html").read_text().split("<section")[1]
    assert (
        "two scores would be named"
        in run(f"{ANSWERS} --confidence entropy --score entropy")[0]
    )


def test_a_score_named_like_anothers_queues_is_refused(run):
    logits, label = outputs()
    save(softmax(logits, axis=1), label, u=logits[:, 0], u_ccr=logits[:, 1])
    assert (
        "two scores would be named 'u_ccr'"
        in run(f"{CLASSES} p_* --score u --score u_ccr")[0]
    )


@pytest.mark.parametrize("flags", ["--critical a,b,c", "--positive a,b --positive c"])
def test_a_class_with_a_comma_can_be_critical(run, flags):
    logits, label = outputs(3)
    names = np.array(["none", "a,b", "c"])
    save(softmax(logits, axis=1), names[label], [f"p_{name}" for name in names])
    run(f"{CLASSES} p_* {flags}")
    assert (
        f"The {(label > 0).sum()} critical cases" in Path("out/report.html").read_text()
    )
