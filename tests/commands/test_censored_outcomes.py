"""Outcomes with censoring, through `fit`, `cutoffs`, `evaluate`, `monitor` and a
cohort's entry.
"""

import html
import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab import load_cutoffs, load_model
from deferlab.commands import fit as command
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.locations import WORKFLOW
from deferlab.model.training import fit_model

DRAW = runpy.run_path(WORKFLOW / "benchmarks/censoring.py")["draw"]
LABELS = "--outcome status --positive event --negative censored --competing competing"
TIMED = f"{LABELS} --time weeks --horizon 52"
FIT = f"fit c.csv {TIMED} --id patient --missed 10% --false-alarm 25% --out c.model"
MONITOR = "monitor list.csv --cutoffs c.model --id patient --date day --wait 0 --out w"
CIRRHOSIS = Path(__file__).parents[3] / "shared/data/cirrhosis.csv"


def patients(n=3000, seed=0, case="a competing event"):
    table = DRAW(case, n, np.random.default_rng(seed)).round(3)
    return table.assign(patient=table["patient"] + 100_000 * seed)


@pytest.fixture(autouse=True)
def _cohort(run, monkeypatch):
    monkeypatch.setattr(
        command, "default_recipes", lambda search: [Recipe("logistic", {})]
    )
    patients().drop(columns="truth").to_csv("c.csv", index=False)


def page():
    return html.unescape(Path("c.html").read_text())


def test_the_page_says_who_was_left_out_and_what_the_promise_assumes(run):
    assert run(FIT)[0] == 0
    table = patients()
    n_censored = ((table["status"] == "censored") & (table["weeks"] < 52)).sum()
    assert (
        f"Of 3,000 patients, {n_censored:,} were censored before the horizon." in page()
    )
    assert (
        "With about 95% confidence, at most 10% of the patients who have the event by "
        "the horizon are cleared, and at most 25% of the others are flagged, if the "
        "length of follow-up is unrelated to a patient's risk."
    ) in page()
    known_as = load_model("c.model").cutoffs.id
    table.drop(columns="truth").sample(frac=1, random_state=0).to_csv(
        "c.csv", index=False
    )
    run(FIT)
    assert load_model("c.model").cutoffs.id == known_as


def test_where_follow_up_depends_on_a_feature_the_limits_are_targets(run):
    table = patients(case="the sicker are censored sooner")
    table.drop(columns="truth").to_csv("c.csv", index=False)
    run(FIT.replace("--competing competing", ""))
    assert "They are no guarantee, since follow-up depends on severity" in page()
    patients(50, seed=1).to_csv("new.csv", index=False)
    assert "confidence" not in run("predict c.model new.csv --out list.csv")[1]
    assert pd.read_csv("list.csv")["deferlab_rule"][0].endswith("(no guarantee)")


def test_a_date_of_entry_is_refused_until_it_is_dropped(run):
    table = patients(case="light censoring").drop(columns="truth")
    table["entered"] = np.random.default_rng(0).integers(1, 100, 3000)
    is_cut = table["weeks"] > 100 - table["entered"]
    table["status"] = table["status"].mask(is_cut, "censored")
    table["weeks"] = table["weeks"].clip(upper=100 - table["entered"])
    table.to_csv("c.csv", index=False)
    two_labels = FIT.replace("--competing competing", "")
    refusal = run(two_labels)[0]
    assert "follow-up depends on entered" in refusal
    assert "list it under --drop" in refusal
    assert "With about 95% confidence" in run(f"{two_labels} --drop entered")[1]


@pytest.mark.parametrize(
    ("edit", "old", "new", "cause"),
    [
        ({"weeks": -1}, "", "", "row 2, column 'weeks': a time cannot be negative"),
        ({"weeks": None}, "", "", "row 2, column 'weeks': the value is missing"),
        ({"status": "Deceased"}, "", "", "nothing says what to make of 'deceased'"),
        ({}, "--competing competing", "", "nothing says what to make of 'competing'"),
        ({}, "--negative censored", "", "nothing says what to make of 'censored'"),
        (
            {},
            "--competing competing",
            "--competing competing --competing event",
            "is also the event",
        ),
        ({}, "--horizon 52", "--horizon 1826", "and no longer than "),
        ({}, "--horizon 52", "--horizon 0.5", "no event falls within the horizon"),
        ({}, "--horizon 52", "", "needed together"),
    ],
)
@pytest.mark.parametrize("kind", ["fit", "cutoffs", "evaluate"])
def test_a_fault_in_the_follow_up_is_named(run, kind, edit, old, new, cause):
    table = patients(600).assign(truth=lambda rows: expit(rows["severity"]))
    for column, value in edit.items():
        table.loc[0, column] = value
    table.to_csv("c.csv", index=False)
    commands = {
        "fit": FIT,
        "cutoffs": (
            f"cutoffs c.csv {TIMED} --probability truth --missed 0.1 --out c.json"
        ),
        "evaluate": f"evaluate c.csv {TIMED} --probability truth --out out",
    }
    assert cause in run(commands[kind].replace(old, new) if old else commands[kind])[0]


def test_a_column_of_censoring_needs_its_positive_label_and_is_not_flipped(run):
    table = patients(case="light censoring")
    table["CNSR"] = 1 * (table.pop("status") == "censored")
    table.drop(columns="truth").to_csv("c.csv", index=False)
    fit = (
        "fit c.csv --outcome CNSR --time weeks --horizon 52 --id patient --missed 10% "
        "--out c.model"
    )
    assert "'CNSR' is named for censoring" in run(fit)[0]
    run(f"{fit} --positive 0")
    assert load_model("c.model").tau == pytest.approx(table["truth"].mean(), abs=0.02)

    new = patients(600, seed=1, case="light censoring")
    new.assign(day=pd.Timestamp("2027-01-01")).to_csv("new.csv", index=False)
    run("predict c.model new.csv --out list.csv")
    run(f"{MONITOR} --outcome truth --at-horizon")
    assert (
        json.loads(Path("w/monitor.json").read_text())["missed"]["watched"]
        == new["truth"].sum()
    )


@pytest.mark.parametrize("fault", ["short follow-up", "dependent follow-up"])
def test_external_rows_that_fail_a_check_leave_the_limits_untested(run, fault):
    later = patients(1500, seed=1, case="the sicker are censored sooner")
    if fault == "short follow-up":
        later.loc[later["weeks"] > 30, ["weeks", "status"]] = 30, "censored"
    later.to_csv("later.csv", index=False)
    status, printed = run(f"{FIT} --external later.csv")
    assert status == 0
    assert (
        "The limits are not yet tested.\nThe external patients cannot test the rule"
        in printed
    )
    assert "estimated from the" in page()


def test_external_rows_get_a_draw_of_their_own(run):
    later = patients(8000, seed=1, case="heavy censoring")
    later.to_csv("later.csv", index=False)
    run(f"{FIT} --external later.csv")
    assert "The external patients have a draw of their own. Of 8,000 patients" in page()
    prevalence = float(page().split("which here is ")[1].split("%")[0]) / 100
    assert prevalence == pytest.approx(later["truth"].mean(), abs=0.03)


def test_cutoffs_and_evaluate_keep_the_same_fair_sample(run):
    table = patients(8000).assign(
        risk=lambda rows: expit(1.4 * rows["severity"] - 1.8).round(5)
    )
    table.to_csv("risks.csv", index=False)
    printed = run(
        f"cutoffs risks.csv {TIMED} --probability risk --missed 10% --out c.json"
    )[1]
    assert "With about 95% confidence" in printed
    cutoffs = load_cutoffs("c.json")
    assert cutoffs.basis.positives / cutoffs.basis.patients == pytest.approx(
        table["truth"].mean(), abs=0.015
    )

    table[::-1].to_csv("again.csv", index=False)
    evaluate = (
        "evaluate again.csv --outcome status --probability risk --cutoffs c.json --out "
        "out"
    )
    assert "Name the column of times with --time" in run(evaluate)[0]
    assert "horizon is 52" in run(f"{evaluate} --time weeks --horizon 26")[0]
    n = f"{cutoffs.basis.patients:,}"
    assert (
        f"Of the {n} rows, {n} set the cut-offs" in run(f"{evaluate} --time weeks")[1]
    )


def test_evaluate_gives_no_verdict_where_follow_up_depends_on_the_risk(run):
    run(FIT)
    patients(seed=1, case="the sicker are censored sooner").to_csv(
        "new.csv", index=False
    )
    run("predict c.model new.csv --out list.csv")
    flags = "--outcome status --time weeks --probability probability --resamples 20"
    printed = run(f"evaluate list.csv {flags} --cutoffs c.model --out out")[1]
    assert "Both limits are not yet tested." in printed
    assert "cannot test the rule, because follow-up depends on probability" in printed


@pytest.mark.parametrize("source", ["", "--outcomes later.csv --others-negative"])
def test_the_monitor_takes_the_rules_horizon_and_leaves_the_lost_blank(run, source):
    run(FIT)
    new = patients(1000, seed=1).assign(day=pd.Timestamp("2027-01-01"))
    new.to_csv("new.csv", index=False)
    new[["patient", "weeks", "status"]].to_csv("later.csv", index=False)
    run("predict c.model new.csv --out list.csv")
    monitor = f"{MONITOR} --outcome status {source}"
    assert "say so with --at-horizon" in run(monitor)[0]
    status, printed = run(f"{monitor} --time weeks")
    n_lost = ((new["status"] == "censored") & (new["weeks"] < 52)).sum()
    n_positive = ((new["status"] == "event") & (new["weeks"] <= 52)).sum()
    assert status == 4
    assert f"{n_lost} of 1,000 outcomes are still blank" in printed
    assert (
        json.loads(Path("w/monitor.json").read_text())["missed"]["watched"]
        == n_positive
    )


def test_dropping_the_censored_keeps_every_event_and_gives_targets():
    table = patients()
    keys = {"name": "c", "file": "c.csv", "id": "patient", "limits": {"missed": 0.1}}
    keys |= {"time": "weeks", "event": "status", "horizon": 52, "censored": "drop"}
    keys |= {"positive": "event", "negative": "censored", "competing": "competing"}
    cohort = CohortData.read(Cohort.model_validate(keys))
    assert (
        cohort.dataset.label.sum()
        == ((table["status"] == "event") & (table["weeks"] <= 52)).sum()
    )
    shown = repr(fit_model(cohort, [Recipe("logistic", {})]))
    assert "The targets are that" in shown
    assert "confidence" not in shown


@pytest.mark.skipif(
    not CIRRHOSIS.exists(), reason="the cirrhosis file is not part of the project"
)
def test_the_risk_of_cirrhosis_is_not_inflated():
    keys = {
        "name": "c",
        "file": str(CIRRHOSIS),
        "id": "ID",
        "time": "N_Days",
        "event": "Status",
    }
    keys |= {"horizon": 1826, "positive": "D", "negative": "C", "competing": "CL"}
    # Kaplan-Meier gives 0.297, and dropping the censored 0.369.
    assert CohortData.read(Cohort.model_validate(keys)).dataset.tau == pytest.approx(
        0.297, abs=0.025
    )
