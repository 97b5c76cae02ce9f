"""`evaluate` and `cutoffs` for any number of classes, against hand values and
definitions.
"""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from deferlab import Method, Predictions, compare_methods, rejection_curves

CLASSES = "evaluate grades.csv --outcome grade --classes p_* --resamples 20 --out out"


def grades(n=400, names=("none", "mild", "bad")):
    rng = np.random.default_rng(0)
    label = rng.integers(len(names), size=n)
    p = softmax(
        1.5 * np.eye(len(names))[label] + rng.normal(size=(n, len(names))), axis=1
    )
    table = pd.DataFrame(p, columns=[f"p_{name}" for name in names])
    return table.assign(grade=np.array(names)[label], site=rng.choice(["a", "b"], n))


def areas():
    table = pd.read_csv("out/areas.csv", keep_default_na=False)
    return table.set_index(["level", "method", "metric"])["estimate"].sort_index()


def test_the_hand_values(run):
    columns = {
        "ok": [1, 0, 1, 1, 0],
        "plain": [5, 4, 3, 2, 1],
        "tied": [-1, -2, -2, -2, -3],
    }
    pd.DataFrame(columns).to_csv("a.csv", index=False)
    assert (
        run(
            "evaluate a.csv --correct ok --confidence plain --confidence tied --out out"
        )[0]
        == 0
    )
    found = areas()[""]
    # E(j) is 0, 1, 1, 1, 2, whose trapezoids sum to 4.
    assert found["plain"].tolist() == pytest.approx([4 / 25, 0.2567, 0.1632], abs=1e-4)
    assert found["tied", "aurc"] == pytest.approx(0.1678, abs=1e-4)


def test_aurc_with_ties_is_its_mean_over_tie_breaks():
    score = np.array([1, 2, 2, 2, 3, 3])
    wrong = np.array([0, 1, 0, 1, 0, 1])

    def aurc(order):
        risk = wrong[list(order)].cumsum() / np.arange(1, 7)
        return np.trapezoid(np.r_[risk[0], risk]) / 6

    orders = [o for o in permutations(range(6)) if (np.diff(score[list(o)]) >= 0).all()]
    cases = Predictions([[1.0, 0]] * 6, label=wrong)
    mine = Method("mine", score)
    table = compare_methods(
        cases, resamples=2, methods=[mine], reference=mine, aurc=True
    )
    assert table.query("metric == 'aurc'")["estimate"].item() == pytest.approx(
        np.mean(list(map(aurc, orders)))
    )


def test_aurc_under_ccr_sums_the_queues_at_equal_coverage():
    # Each queue has two patients, and its less certain one is wrong: E(j) is 0, 0, 1,
    # 2.
    table = compare_methods([0, 1, 1, 0], [0.1, 0.4, 0.9, 0.6], 0.5, 2, aurc=True)
    found = table.set_index(["method", "metric"])["estimate"].sort_index()[
        "h_tau_ccr", "aurc"
    ]
    assert found.item() == pytest.approx((1 / 3 + 1 / 2 - 1 / 4) / 4)


def test_classes_agree_with_answers_and_with_the_library_in_any_order(run):
    table = grades()
    p = table.filter(like="p_").to_numpy()
    label = table["grade"].map({"none": 0, "mild": 1, "bad": 2}).to_numpy()
    table.assign(ok=p.argmax(axis=1) == label, sure=p.max(axis=1)).to_csv(
        "grades.csv", index=False
    )
    assert run(f"{CLASSES} --critical BAD --by site")[0] == 0
    found = areas()
    page = Path("out/report.html").read_text()
    for words in ("Class mild", "entropy_ccr", "miss_risk", "False alarms", "site: b"):
        assert words in page

    ccr = Method("neg_msp_ccr", 1 - p.max(axis=1), class_conditioned=True)
    library = compare_methods(
        Predictions(p, label=label), resamples=2, methods=[ccr], reference=ccr
    )
    expected = library.query("support == 'full'").set_index("metric")["estimate"]
    ours = found["", "neg_msp_ccr"][["ccaugrc_none", "ccaugrc_bad", "augrc"]]
    assert ours.tolist() == pytest.approx(
        expected[["ccaugrc_0", "ccaugrc_2", "augrc"]].tolist()
    )
    curves = pd.read_csv("out/curves.csv").query("method == 'neg_msp' and rate == 0.3")
    kept = p.max(axis=1).argsort()[120:]
    assert curves["coverage"].tolist() == pytest.approx(
        [*np.bincount(label[kept]) / np.bincount(label), 0.7]
    )

    pd.read_csv("grades.csv").sort_values("ok").to_csv("grades.csv", index=False)
    run(
        "evaluate grades.csv --correct ok --confidence sure --by site --resamples 2 "
        "--out out"
    )
    for level in ("", "b"):
        assert areas()[level, "sure"].tolist() == pytest.approx(
            found[level, "neg_msp"][["augrc", "aurc", "eaurc"]].tolist()
        )


def test_subgroups_come_in_numerical_order(run):
    table = grades(60, ["none", "mild", "bad"])
    table.assign(ward=np.resize([10, 9, 100], 60)).to_csv("grades.csv", index=False)
    assert run(f"{CLASSES} --by ward")[0] == 0
    assert pd.read_csv("out/areas.csv")["level"].dropna().unique().tolist() == [
        9,
        10,
        100,
    ]


def test_many_classes_leave_ccr_out_and_a_rare_one_skips_no_overall_resample(run):
    grades(40, [str(k) for k in range(12)]).to_csv("grades.csv", index=False)
    assert "CCR is left out" in run(CLASSES)[1]
    table = pd.read_csv("out/areas.csv").query("metric == 'aurc'")
    assert (table["method"].tolist(), set(table["resamples"])) == (
        ["entropy", "neg_msp"],
        {20},
    )


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        (
            {"grade": "awful"},
            "",
            "row 2, column 'grade': 'awful' is none of the classes",
        ),
        ({"p_bad": 0.9}, "", "row 2: 'p_none', 'p_mild', 'p_bad' sum to"),
        ({}, "--critical worse", "'worse' is none of the classes"),
        ({}, "--tau 0.2", "Only the first takes"),
        ({}, "--confidence p_bad", "--correct with --confidence"),
    ],
)
def test_bad_classes(run, change, flags, cause):
    grades().assign(**change).to_csv("grades.csv", index=False)
    assert cause in run(f"{CLASSES} {flags}")[0]


@pytest.mark.parametrize(
    ("names", "least"), [(("is_correct", "p"), 0.05), (("y", "p"), 0.25)]
)
def test_a_confidence_passed_as_a_probability_names_the_right_flags(run, names, least):
    p = np.linspace(least, 1, 200)
    table = pd.DataFrame(
        zip(np.random.default_rng(0).random(200) < p, p, strict=True), columns=names
    )
    table.to_csv("a.csv", index=False)
    printed = run(
        f"evaluate a.csv --outcome {names[0]} --probability p --resamples 2 --aurc "
        "--out out"
    )[1]
    assert "the flags --correct and --confidence" in printed
    assert "AURC, beside the class areas" in Path("out/report.html").read_text()


def test_the_limit_for_each_critical_class_is_the_lowest_of_theirs(run):
    table = grades()
    table.to_csv("grades.csv", index=False)
    command = (
        "cutoffs grades.csv --outcome grade --classes p_* --each-positive --out c.json"
    )
    command += " --positive mild --positive bad"
    printed = run(f"{command} --missed 0.025")[1]
    assert "cleared in each of the classes 'bad', 'mild'" in printed
    # With 119 to 188 patients, a limit of 2.5% at a risk of 5% allows no error.
    score = table["p_mild"] + table["p_bad"]
    low = json.loads(Path("c.json").read_text())["low"]
    assert low == pytest.approx(score[table["grade"] != "none"].min())
    assert (
        "With 95% confidence"
        in run("triage grades.csv --cutoffs c.json --out list.csv")[1]
    )
    assert (
        (pd.read_csv("list.csv")["decision"] == "clear") == (score < low - 1e-9)
    ).all()

    table.drop(table.query("grade == 'bad'").index[20:]).to_csv(
        "grades.csv", index=False
    )
    closed = "needs 29 positive patients of the class bad, and there are 20"
    assert closed in run(f"{command} --missed 0.1")[1]


def test_python_gives_the_commands_areas_and_curves_for_three_classes(run):
    table = grades()
    table.to_csv("grades.csv", index=False)
    run(CLASSES)
    p = pd.read_csv("grades.csv").filter(like="p_").to_numpy()
    label = table["grade"].map({"none": 0, "mild": 1, "bad": 2}).to_numpy()
    cases = Predictions(p, label=label, classes=("none", "mild", "bad"))

    library = compare_methods(cases, resamples=2, aurc=True).query("support == 'full'")
    ours = library.set_index(["method", "metric"])["estimate"].sort_index()
    pd.testing.assert_series_equal(ours, areas()[""].sort_index())
    curves = pd.read_csv("out/curves.csv", keep_default_na=False).query("rate == 0.3")
    found = rejection_curves(cases, rates=[0.3])
    assert found[["method", "class"]].equals(
        curves[["method", "class"]].reset_index(drop=True)
    )
    assert found["generalised_risk"].tolist() == pytest.approx(
        curves["generalised_risk"].tolist()
    )
    named = compare_methods(label, p, resamples=2, methods=["neg_msp", "entropy"])
    assert set(named.loc[named["p"].isna(), "method"]) == {"neg_msp"}
