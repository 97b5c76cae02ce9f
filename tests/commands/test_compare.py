"""`deferlab compare`, on folders that are laid out as the workflow leaves them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab import Predictions
from deferlab.data.synthetic import Condition, generate
from deferlab.storage import write_json

COHORT = replace(generate(Condition(200, 0.3, 1.0)), name="Ours")
RATES = [0, 0.25, 0.5]


def results(
    folder, dataset=COHORT, *, name="ours", feature=0, tested=slice(None), **settings
):
    """Its model is a logistic curve of one feature."""
    dataset.write(f"{folder}/data/{name}.parquet")
    p = expit(dataset.features.iloc[tested, feature].to_numpy() - 1)
    ids = dataset.features.index[tested].to_numpy()
    pooled = Predictions.binary(p, dataset.tau, dataset.label[tested], ids=ids)
    pooled.write(f"{folder}/pooled/{name}.parquet", dataset.tau)
    write_json(
        {"rates": RATES, "search": {"folds": 3}} | settings, f"{folder}/settings.json"
    )
    made = {"commit": "abc", "versions": {}, "datasets": {name: dataset.name}}
    write_json(made, f"{folder}/provenance.json")
    return pooled


def differences():
    return pd.read_csv("out/differences.csv").set_index(["support", "method", "metric"])


def augrc_under_entropy(y, p, tau):
    """Trapezoids under the errors that are kept, as a share of everyone."""
    errors = ((p >= tau) != y)[np.argsort(np.abs(p - 0.5))]
    deferred = [int(rate * len(y)) for rate in RATES]
    risk = [errors[count:].sum() / len(y) for count in deferred]
    return np.trapezoid(risk, np.array(deferred) / len(y))


def test_a_run_does_not_differ_from_itself(run):
    results("a")
    status, output = run("compare a a --out out --resamples 20")
    assert status == 0
    assert "Every difference in the risk areas is 0" in output
    assert len(differences()) == 2 * 6 * 3
    assert not differences().filter(like="difference").to_numpy().any()
    assert Path("out/figures/curves_1.png").stat().st_size > 10_000


def test_a_data_set_with_few_positives_gets_no_intervals(run):
    rare = replace(generate(Condition(200, 0.05, 1.0)), name="Rare")
    results("a", rare)
    results("b", rare, feature=1)
    _, output = run("compare a b --out out --resamples 200")
    assert "better in 0 and worse in 0" in " ".join(output.split())
    assert "No intervals are given for Rare" in output
    assert differences()["difference"].any()
    assert differences()[["difference_low", "difference_high"]].isna().all(axis=None)
    assert "nan" not in Path("out/report.html").read_text().split("<table>")[-1]


def test_the_intervals_equal_a_plain_paired_bootstrap(run):
    first = results("a")
    second = results("b", feature=1, search={"folds": 5})
    run("compare a b --out out --resamples 200 --seed 3")

    def difference(rows):
        before, after = (
            augrc_under_entropy(r.y[rows], r.p[rows], 0.3) for r in (first, second)
        )
        return after - before

    rng = np.random.default_rng(3)
    resampled = [difference(rng.integers(0, 200, 200)) for _ in range(200)]
    expected = [difference(np.arange(200)), *np.percentile(resampled, [2.5, 97.5])]
    found = differences().loc["sweep", "h_total", "augrc"].filter(like="difference")
    assert found.tolist() == pytest.approx(expected, abs=1e-9)
    assert pd.read_csv("out/settings.csv").to_numpy().tolist() == [
        ["search.folds", 3, 5]
    ]


def test_patients_are_matched_by_id_among_those_whom_both_runs_tested(run):
    results("a", tested=slice(20, None))
    backwards = replace(
        COHORT, features=COHORT.features[::-1], label=COHORT.label[::-1]
    )
    results("b", backwards, tested=slice(30, None))
    run("compare a b --out out --resamples 20")
    assert set(differences()["patients"]) == {150}
    assert not differences().filter(like="difference").to_numpy().any()


def test_a_run_without_some_features_has_the_same_patients(run):
    results("a")
    results("b", replace(COHORT, features=COHORT.features.iloc[:, :3]))
    run("compare a b --out out --resamples 20")
    assert len(differences())


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"label": COHORT.label[::-1]}, "the outcomes differ"),
        ({"features": COHORT.features + 1}, "most of the features differ"),
        (
            {"features": COHORT.features.rename(index=lambda row: f"x{row}")},
            "the IDs differ",
        ),
        (
            {"features": COHORT.features[1:], "label": COHORT.label[1:]},
            "and the other 199",
        ),
    ],
)
def test_other_patients_get_curves_and_no_differences(run, changes, reason):
    results("a")
    results("b", replace(COHORT, **changes))
    status, output = run("compare a b --out out")
    assert status == 0
    assert "No differences are given for Ours" in output
    assert reason in Path("out/report.html").read_text()
    assert differences().empty
    assert set(pd.read_csv("out/curves.csv")["run"]) == {"first", "second"}


@pytest.mark.parametrize(
    ("removed", "words"),
    [
        ("provenance.json", "b holds no finished study"),
        ("pooled/ours.parquet", "b lacks pooled/ours.parquet"),
        ("settings.json", "b is not a folder of results"),
    ],
)
def test_unfinished_results_are_refused(run, removed, words):
    results("a")
    results("b")
    Path("b", removed).unlink()
    assert words in run("compare a b --out out")[0]
    assert not Path("out").exists()


def test_a_file_from_an_earlier_run_is_not_shared(run):
    results("a")
    results("b")
    results("b", name="theirs")
    assert "no data set in common" in run("compare a b --out out")[0]


def test_no_other_report_is_replaced(run):
    results("a")
    assert "whose report would be lost" in run("compare a a --out a")[0]
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    assert "holds another report.html" in run("compare a a --out out")[0]
