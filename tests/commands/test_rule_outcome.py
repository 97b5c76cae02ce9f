"""A rule stores what its outcome means, and `evaluate` and `monitor` read labels by
that.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab import load_model
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.model.model_file import save_model
from deferlab.model.training import fit_model


def patients(seed, labels):
    """A quarter are positive, and `labels` has the negatives' and then the
    positives'.
    """
    is_sick = np.arange(400) % 4 == 0
    risk = expit(np.random.default_rng(seed).normal(size=400) + 2 * is_sick - 2).round(
        5
    )
    return pd.DataFrame(
        {"risk": risk, "status": np.where(is_sick, labels[1], labels[0])}
    )


@pytest.fixture(params=["evaluate", "monitor"])
def positives(request, run):
    def positives(past, setting, new, flags="", column="status"):
        """How many positives the command counts, or else its error."""
        patients(0, past).to_csv("past.csv", index=False)
        options = "--probability risk --cutoffs c.json"
        setting = f"--outcome status --probability risk --missed 0.2 {setting}"
        run(f"cutoffs past.csv {setting} --out c.json")
        patients(1, new).rename(columns={"status": column}).to_csv(
            "new.csv", index=False
        )
        run(f"triage new.csv {options} --out list.csv")
        if request.param == "monitor":
            status, _ = run(
                f"monitor list.csv --cutoffs c.json --outcome {column} {flags} --out "
                "out"
            )
            return (
                status
                or json.loads(Path("out/monitor.json").read_text())["missed"]["watched"]
            )
        status, _ = run(
            f"evaluate list.csv {options} --outcome {column} {flags} --resamples 5 "
            "--out out"
        )
        return status or pd.read_csv("out/verdicts.csv")["patients"][0]

    return positives


@pytest.mark.parametrize(
    ("past", "setting", "new", "flags", "column"),
    [
        ((1, 0), "--positive 0", (1, 0), "", "status"),
        ((1, 0), "--positive 0", ("yes", "no"), "", "status"),
        (("alive", "dead"), "--positive dead", ("Alive", "DEAD"), "", "status"),
        (("alive", "dead"), "--positive dead", (0, 1), "--positive 1", "status"),
        (("alive", "dead"), "--positive dead", ("no", "yes"), "--positive 1", "status"),
        ((0, 1), "", ("well", "deceased"), "--positive deceased", "status"),
        ((1, 0), "--positive 0", (0, 1), "--positive 1", "died"),
    ],
)
def test_the_stored_labels_apply_and_flags_rename_them(
    positives, past, setting, new, flags, column
):
    assert positives(past, setting, new, flags, column) == 100


@pytest.mark.parametrize(
    ("past", "setting", "new", "flags", "cause"),
    [
        (
            ("alive", "dead"),
            "--positive dead",
            (0, 1),
            "",
            "set with 'dead' as positive",
        ),
        ((1, 2), "--positive 2", (0, 1), "", "'0' is not a known label"),
        ((0, 1), "", (0, 1), "--positive deceased", "'1' is not a known label"),
        ((1, 0), "--positive 0", (1, 0), "--positive 1", "these flags turn that round"),
    ],
)
def test_labels_that_do_not_fit_are_refused(
    positives, past, setting, new, flags, cause
):
    assert cause in positives(past, setting, new, flags)


def test_the_critical_classes_are_the_positives(run):
    grade = np.arange(400) % 4
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 4, 400)).add_prefix(
        "p_"
    )
    table.assign(grade=grade).to_csv("past.csv", index=False)
    setting = "--outcome grade --classes p_* --positive 2 --positive 3 --missed 0.2"
    run(f"cutoffs past.csv {setting} --out c.json")
    run("triage past.csv --cutoffs c.json --out list.csv")
    run("monitor list.csv --cutoffs c.json --outcome grade --out out")
    assert json.loads(Path("out/monitor.json").read_text())["missed"]["watched"] == 200


def test_a_horizon_is_stored_and_a_later_event_does_not_fit_it(run):
    table = patients(0, ("C", "D")).assign(days=np.tile([10, 90, 90, 90], 100))
    table.to_csv("past.csv", index=False)
    keys = {"time": "days", "event": "status", "positive": "D", "horizon": 30}
    entry = Cohort.model_validate(
        {"name": "c", "file": "past.csv", "limits": {"missed": 0.2}} | keys
    )
    save_model(fit_model(CohortData.read(entry), [Recipe("logistic", {})]), "c.model")
    assert load_model("c.model").outcome.horizon == 30

    patients(1, ("C", "D")).assign(days=90).to_csv("new.csv", index=False)
    run("predict c.model new.csv --out list.csv")
    command = (
        "evaluate list.csv --outcome status --probability probability --cutoffs c.model"
    )
    refusal = run(f"{command} --at-horizon --out out")[0]
    assert "this row had it later or was not followed that long" in refusal
