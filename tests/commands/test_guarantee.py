"""What is promised when cut-offs meet each kind of predictions, and the verdicts on
them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab import InputError, load_cutoffs, load_model
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort
from deferlab.ensemble.members import train_member
from deferlab.ensemble.pooling import pool
from deferlab.ensemble.recipe import Recipe, describe_training
from deferlab.model.model_file import save_model
from deferlab.model.training import fit_model

GUARANTEE = "With 95% confidence"
NONE = "There is no guarantee"
TARGETS = "The targets are"
LIMITS = "--missed 0.1 --false-alarm 0.25 --out c.json"
SET = f"cutoffs past.csv --outcome died --probability risk {LIMITS}"
TRIAGE = "triage next.csv --probability risk --cutoffs c.json --out list.csv"
EVALUATE = "--outcome died --probability risk --cutoffs c.json --resamples 5 --out out"


def patients(n, seed):
    rng = np.random.default_rng(seed)
    died = (np.arange(n) % 4 == 0).astype(int)
    marker = (rng.normal(size=n) + 1.5 * died).round(3)
    age = rng.normal(60, 9, n).round(1)
    table = {
        "mrn": np.arange(n) + 1000 * seed,
        "marker": marker,
        "age": age,
        "died": died,
    }
    return pd.DataFrame(table).assign(
        risk=expit(marker - 2).round(5), old=expit(age / 30 - 3)
    )


PAST = patients(600, 1)
NEXT = patients(400, 2)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Two runs on one cohort: a.model and a.parquet, and b's, which lack a feature."""
    folder = tmp_path_factory.mktemp("runs")
    recipe = Recipe("logistic", {})
    PAST.to_csv(folder / "past.csv", index=False)
    NEXT.to_csv(folder / "next.csv", index=False)
    keys = {
        "name": "Clinic",
        "file": str(folder / "past.csv"),
        "outcome": "died",
        "id": "mrn",
    }
    for name, drop in (("a", []), ("b", ["age"])):
        limits = {"missed": 0.1, "false_alarm": 0.25}
        entry = Cohort.model_validate(
            keys | {"drop": ["risk", "old", *drop], "limits": limits}
        )
        dataset = build_cohort(entry)
        run = dataset.run_id(describe_training([recipe]))
        save_model(
            fit_model(CohortData(entry, dataset), [recipe]), folder / f"{name}.model"
        )
        members = [
            train_member(dataset, recipe, k).assign(model="m", split=k)
            for k in range(4)
        ]
        pool(dataset, pd.concat(members)).write(
            folder / f"{name}.parquet", dataset.tau, run=run
        )
    return folder


@pytest.fixture(autouse=True)
def _files(stored, tmp_path):
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)


def assert_says(result, claim, cause=""):
    status, printed = result
    assert status == 0
    assert [text for text in (GUARANTEE, NONE, TARGETS) if text in printed] == [claim]
    assert cause in printed


def test_a_model_decides_by_its_own_cutoffs(run):
    new = NEXT.assign(decision="mine")
    new.loc[0, ["marker", "age"]] = np.nan, 700
    new.to_csv("next.csv", index=False)
    status, printed = run("predict a.model next.csv --out list.csv")
    assert_says(
        (status, printed), GUARANTEE, "This rests on 50 positive and 148 negative"
    )
    assert "predicts" not in printed
    listed = pd.read_csv("list.csv")
    model = load_model("a.model")
    assert list(listed)[-4:-1] == [
        "deferlab_deferred",
        "deferlab_note",
        "deferlab_rule",
    ]
    assert listed["deferlab_note"].dropna().tolist() == [
        "marker is filled in; age is out of range"
    ]
    assert set(listed["deferlab_rule"]) == {
        f"model={model.id} run={model.run} cutoffs={model.cutoffs.id}"
    }
    assert (
        listed["deferlab_decision"][1:].tolist()
        == model.predict(new[1:])["decision"].tolist()
    )
    again = (
        "triage list.csv --probability deferlab_probability --cutoffs a.model --out "
        "again.csv"
    )
    assert_says(run(again), GUARANTEE)


def test_a_column_keeps_its_guarantee_and_another_has_none(run):
    assert_says(run(SET), GUARANTEE)
    assert_says(
        run(TRIAGE), GUARANTEE, "the column 'risk' always comes from one fixed model"
    )
    assert "guarantee" not in Path("list.csv").read_text()
    assert_says(run(TRIAGE.replace("risk", "old")), NONE, "set on the column 'risk'")
    assert pd.read_csv("list.csv")["deferlab_rule"].str.endswith("(no guarantee)").all()
    assert_says(run("predict a.model next.csv --cutoffs c.json --out list.csv"), NONE)
    assert_says(
        run(TRIAGE.replace("c.json", "a.model")), NONE, "nothing shows that the column"
    )
    with pytest.warns(UserWarning, match=NONE):
        assert (
            not load_model("a.model")
            .predict(NEXT, load_cutoffs("c.json"))
            .attrs["promise"]
        )


def test_another_models_cutoffs_are_refused_with_both_names(run):
    a = load_model("a.model")
    b = load_model("b.model")
    run("predict b.model next.csv --out b.csv")
    for command in (
        "predict b.model next.csv --cutoffs a.model --out list.csv",
        "triage b.csv --probability probability --cutoffs a.model --out list.csv",
        "evaluate b.csv --outcome died --probability probability --cutoffs a.model "
        "--out out",
    ):
        assert f"the model {a.id}" in (message := run(command)[0])
        assert f"the model {b.id}" in message
    assert not Path("list.csv").exists()
    with pytest.raises(InputError, match=f"{a.id}.*{b.id}"):
        b.predict(NEXT, a.cutoffs)


def test_pooled_predictions_give_targets_to_their_own_run_alone(run):
    assert_says(
        run(f"cutoffs a.parquet --outcome label --probability mean {LIMITS}"), TARGETS
    )
    use = "--cutoffs c.json --out list.csv"
    assert_says(
        run(f"predict a.model next.csv {use}"), TARGETS, "give the cohort `limits`"
    )
    assert_says(run(f"triage a.parquet --probability mean {use}"), TARGETS)
    for other in ("predict b.model next.csv", "triage b.parquet --probability mean"):
        assert (
            "set on the pooled predictions of Clinic (run" in run(f"{other} {use}")[0]
        )


def edit_cutoffs(change):
    Path("c.json").write_text(
        json.dumps(json.loads(Path("c.json").read_text()) | change)
    )


@pytest.mark.parametrize(
    "change",
    [{"low": 0.11}, {"missed": 0.01}, {"id": None}, {"low": 0.11, "format_version": 1}],
)
def test_edited_cutoffs_are_refused(run, change):
    run(SET)
    edit_cutoffs(change)
    assert "were edited after they were set" in run(TRIAGE)[0]
    assert not Path("list.csv").exists()


def test_cutoffs_of_version_1_make_their_list_and_no_promise(run):
    run(SET)
    edit_cutoffs({"format_version": 1})
    assert_says(run(TRIAGE), NONE, "format version 1")
    assert len(pd.read_csv("list.csv")) == 400


def test_training_rows_are_marked_and_set_no_guarantee(run):
    assert_says(
        run("predict a.model past.csv --out scored.xlsx"),
        NONE,
        "trained on 402 of these",
    )
    assert (
        pd.read_excel("scored.xlsx", engine="openpyxl")["deferlab_note"]
        == "training row"
    ).sum() == 402
    cause = "set on 402 rows that trained the model"
    command = f"cutoffs scored.xlsx --outcome died --probability probability {LIMITS}"
    assert_says(run(command), NONE, cause)
    assert_says(
        run("predict a.model next.csv --cutoffs c.json --out list.csv"), NONE, cause
    )

    run("predict a.model next.csv --out scored.xlsx")
    assert_says(run(command), GUARANTEE)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            pd.concat([PAST, PAST[:40]]),
            "'mrn' looks like an ID, and has 600 values in 640 rows",
        ),
        (pd.concat([PAST] * 2)[["died", "risk"]], "rows are copies of others"),
        (
            PAST.assign(who=[f"AB{k % 100:03}" for k in range(600)]),
            "'who' looks like an ID, and has 100 values",
        ),
    ],
)
def test_repeated_patients_get_no_guarantee_without_a_group(run, table, cause):
    table.to_csv("past.csv", index=False)
    assert_says(run(SET), NONE, cause)
    assert_says(run(TRIAGE), NONE, "--group")


def test_a_group_restores_it(run):
    pd.concat([PAST] * 3).to_csv("past.csv", index=False)
    assert_says(
        run(f"{SET} --group mrn"), GUARANTEE, "rests on 150 positive and 450 negative"
    )
    assert "10% of the positive patients have a positive row cleared" in run(TRIAGE)[1]


def test_a_users_columns_are_not_taken_for_the_workflows(run):
    table = {
        "id": PAST["mrn"],
        "label": PAST["died"],
        "mean": PAST["risk"],
        "variance": 0,
    }
    pd.DataFrame(table).assign(group=["drug", "placebo"] * 300).to_parquet(
        "trial.parquet"
    )
    result = run(f"cutoffs trial.parquet --outcome label --probability mean {LIMITS}")
    assert_says(result, GUARANTEE, "rests on 150 positive and 450 negative")


def test_a_tie_survives_single_precision(run):
    score = pd.DataFrame(
        {"died": np.repeat([1, 0], 60), "risk": np.repeat([0.1, 0.7, 0.02], 40)}
    )
    score.astype({"risk": "float32"}).to_parquet("past.parquet")
    score.to_csv("next.csv", index=False)
    run(SET.replace(".csv", ".parquet"))
    run(TRIAGE)
    assert (
        "clear" not in pd.read_csv("list.csv").query("died == 1")["decision"].tolist()
    )


def verdicts():
    return pd.read_csv("out/verdicts.csv", keep_default_na=False).set_index(
        ["level", "measure"]
    )


def test_the_rows_that_set_the_cutoffs_do_not_test_them(run):
    run(SET)
    assert run(f"evaluate past.csv {EVALUATE}")[1].startswith(
        "Both limits are not yet tested."
    )
    pd.concat([NEXT, PAST]).drop(columns="mrn").to_csv("grown.csv", index=False)
    assert (
        "Of the 1,000 rows, 600 set the cut-offs"
        in run(f"evaluate grown.csv {EVALUATE}")[1]
    )
    assert verdicts()["patients"].tolist() == [100, 300]


def test_no_file_of_an_evaluation_names_a_small_subgroup(run):
    run(SET)
    ward = ["tiny"] + ["second"] * 99 + ["large"] * 300
    NEXT.assign(ward=ward, right=NEXT["died"]).to_csv("next.csv", index=False)
    run(f"evaluate next.csv {EVALUATE} --by ward")
    run(
        "evaluate next.csv --correct right --confidence risk --by ward --resamples 5 "
        "--out answers"
    )
    for name in ("out/decisions.csv", "out/verdicts.csv", "answers/areas.csv"):
        assert set(pd.read_csv(name)["level"].dropna()) == {"large"}
    assert "tiny" not in Path("out/report.html").read_text()
    assert pd.read_csv("out/decisions.csv")["n"].max() == 400


def test_a_broken_limit_leads_the_terminal_and_the_page(run):
    run(SET)
    ward = np.where(NEXT.index < 200, "east", "west")
    NEXT.assign(ward=ward, risk=NEXT["risk"].mask(ward == "west", 0)).to_csv("next.csv")
    printed = run(f"evaluate next.csv {EVALUATE} --by ward")[1]
    lead = "The limit on the missed is broken. The limit on false alarms is kept."
    assert printed.startswith(lead)
    assert "Where ward is west, positive patients cleared: 50 of 50" in printed
    assert "Subgroups looked at: 2" in printed
    assert f'<p class="lead bad">{lead}</p>' in Path("out/report.html").read_text()
    assert verdicts().loc[("east", "missed"), "verdict"] == "not settled"
