"""`cutoffs`, and the options of `triage` and `evaluate` that go with it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deferlab import Predictions

TEN = {"y": [1] * 5 + [0] * 5, "p": [0.3, 0.5, 0.6, 0.8, 0.9, 0.1, 0.2, 0.4, 0.6, 0.7]}
CUTOFFS = (
    "cutoffs in.csv --outcome y --probability p --missed 50% --false-alarm 0.5 --out "
    "c.json"
)
TRIAGE = "triage in.csv --probability p --out list.csv"


@pytest.fixture(autouse=True)
def _ten_patients(tmp_path):
    pd.DataFrame(TEN).to_csv(tmp_path / "in.csv", index=False)


def test_from_cutoffs_to_a_list_and_its_evaluation(run):
    printed = run(f"{CUTOFFS} --confidence 0.9")[1]
    assert (
        "Clear below 0.300, flag above 0.700. That leaves 60 in 100 for review "
        "(95% interval 26 to 88)" in printed
    )
    assert "With 90% confidence, at most 50% of the positives are cleared" in printed
    stored = json.loads(Path("c.json").read_text())
    assert (stored["low"], stored["high"], stored["format_version"]) == (0.3, 0.7, 3)

    assert run(f"{TRIAGE} --cutoffs c.json")[0] == 0
    listed = pd.read_csv("list.csv")
    assert "".join(listed["decision"].str[0]) == "rrrffccrrr"
    assert listed["deferred"].tolist() == (listed["decision"] == "review").tolist()

    assert (
        run("evaluate in.csv --outcome y --probability p --cutoffs c.json --out out")[0]
        == 0
    )
    table = pd.read_csv("out/decisions.csv").set_index("method")
    assert table.loc["cutoffs", ["missed", "false_alarms", "reviewed"]].tolist() == [
        0,
        0,
        6,
    ]
    assert table.loc["h_tau", "reviewed"] == 6


def test_too_few_patients_close_an_exit(run):
    assert (
        "No one is cleared: a limit of 50% needs 6 positive patients" in run(CUTOFFS)[1]
    )
    assert json.loads(Path("c.json").read_text())["low"] is None


def test_pooled_predictions_give_targets_and_keep_their_groups(run):
    scores = {"variance": np.zeros(10), "n_predictions": np.full(10, 5)}
    pooled = Predictions.binary(
        TEN["p"], 0.5, TEN["y"], scores=scores, groups=list("aabcdefghh")
    )
    pooled.write("in.parquet", 0.5)
    options = (
        "--outcome label --probability mean --missed 0.5 --false-alarm 0.5 "
        "--confidence 0.6"
    )
    printed = run(f"cutoffs in.parquet {options} --out c.json")[1]
    assert "Clear below 0.300, flag above 0.700" in printed
    assert "They are no guarantee" in printed


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format_version": 4}', "upgrade deferlab"),
        ('{"low": 0.1, "high": 0.2}', "format_version: Field required"),
        ('{"format_version": 1, "low": 0.1}', "high: Field required"),
        (
            '{"format_version": 1, "low": 0.3, "high": 0.2}',
            "must be probabilities, in that order",
        ),
        (
            '{"format_version": 1, "low": NaN, "high": 0.2}',
            "must be probabilities, in that order",
        ),
        ('{"format_version": 1, "low": 0.1', "damaged"),
    ],
)
def test_a_bad_file_of_cutoffs_is_refused(run, content, cause):
    Path("c.json").write_text(content)
    assert cause in run(f"{TRIAGE} --cutoffs c.json")[0]


def test_triage_by_another_method_prints_its_band(run):
    printed = run(f"{TRIAGE} --tau 0.2 --rate 0.4 --method h_total")[1]
    assert "runs from 0.4 to 0.6." in printed
    assert pd.read_csv("list.csv").query("deferred")["p"].tolist() == [
        0.5,
        0.6,
        0.4,
        0.6,
    ]


def test_triage_warns_when_rounding_defers_no_one(run):
    printed = run(f"{TRIAGE} --tau 0.25 --rate 0.3")[1]
    assert (
        "None of the predicted negatives is deferred, because 0.3 of 2 rounds down"
        in printed
    )


def test_models_members_scores_and_subgroups_in_one_page(run):
    rng = np.random.default_rng(0)
    p = rng.beta(2, 5, 200)
    y = (rng.random(200) < p).astype(int)
    sd = rng.random(200) * np.minimum(p, 1 - p)
    ward = ["=1+1"] * 100 + ["<b>$x"] * 90 + [None] * 9 + ["one_patient"]
    table = {
        "y": y,
        "a": p,
        "b": p**2,
        "seed0": p - sd,
        "seed1": p + sd,
        "sd": sd,
        "ward": ward,
    }
    pd.DataFrame(table).to_csv("in.csv", index=False)
    options = "--probability a --probability b --members seed* --score sd --by ward"
    assert (
        run(f"evaluate in.csv --outcome y {options} --resamples 20 --out out")[0] == 0
    )

    decisions = pd.read_csv("out/decisions.csv", keep_default_na=False)
    assert set(decisions["level"]) == {"", "'=1+1", "<b>$x"}
    everyone = decisions[decisions["by"] == ""].set_index(["model", "method"])
    kept = sd.argsort()[:140]
    for model, probability in (("a", p), ("b", p**2)):
        missed = (y * (probability < y.mean()))[kept].sum()
        assert everyone.loc[model].loc[["sd", "variance"], "missed"].tolist() == [
            missed,
            missed,
        ]
    assert set(pd.read_csv("out/areas.csv")["model"]) == {"a", "b"}
    page = Path("out/report.html").read_text()
    assert "&lt;b&gt;$x" in page
    assert "one_patient" not in page
