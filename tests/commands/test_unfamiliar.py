"""Files that differ from the cohort, through `predict` and all that decides from its
list.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from deferlab import InputError, load_cutoffs, load_model
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.model.model_file import save_model
from deferlab.model.training import fit_model

PREDICT = "predict rule.model new.csv --out list.csv"


def patients(n, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.normal(65, 10, n).round(),
            "lactate": rng.lognormal(0.5, 0.5, n).round(2),
            "albumin": rng.normal(38, 4, n).round(1),
            "ward": rng.choice(
                ["general", "surgical", "intensive"], n, p=[0.5, 0.35, 0.15]
            ),
        }
    )
    log_odds = -4.5 + 0.04 * (table["age"] - 65) + 3 * np.log(table["lactate"])
    log_odds += 2.5 * (table["ward"] == "intensive") - 0.15 * (table["albumin"] - 38)
    return table.assign(died=(rng.random(n) < expit(log_odds)).astype(int))


NEW = patients(3000, 1)
pytestmark = pytest.mark.filterwarnings("ignore:The model does not know")


def fit(folder, name, table, **keys):
    table.to_csv(folder / "past.csv", index=False)
    entry = Cohort.model_validate(
        {"name": "c", "file": str(folder / "past.csv"), "outcome": "died"} | keys
    )
    model = fit_model(CohortData.read(entry), [Recipe("logistic", {})])
    save_model(model, folder / name)
    return model


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unfamiliar")
    fit(
        folder,
        "rule.model",
        patients(3000, 0),
        limits={"missed": 0.1, "false_alarm": 0.25},
    )
    fit(folder, "bare.model", patients(3000, 0))
    return folder


@pytest.fixture(autouse=True)
def _files(stored, tmp_path):
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)


def share_missed():
    return (pd.read_csv("list.csv").query("died == 1")["decision"] == "clear").mean()


def in_every(step, column, change):
    return NEW.assign(**{column: NEW[column].mask(NEW.index % step == 0, change)})


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (in_every(1, "lactate", NEW["lactate"] / 6), "lactate"),
        (in_every(2, "lactate", NEW["lactate"] / 6), "lactate"),
        (in_every(2, "albumin", NEW["albumin"] * 6), "albumin"),
        (in_every(3, "lactate", -9), "lactate"),
        (in_every(1, "lactate", np.nan), "lactate"),
        (NEW.assign(age=np.nan, lactate=np.nan, albumin=np.nan), "age"),
    ],
)
def test_a_changed_column_is_refused_by_name(run, table, column):
    table.to_csv("new.csv", index=False)
    message = run(PREDICT)[0]
    assert f"column '{column}' is unlike the cohort's" in message
    assert f"--accept {column}" in message
    assert not Path("list.csv").exists()
    with pytest.raises(InputError, match=f"column '{column}' is unlike"):
        load_model("bare.model").predict(table)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (in_every(11, "lactate", 0), "lactate is out of range"),
        (in_every(11, "age", 0), "age is out of range"),
        (in_every(11, "albumin", 99), "albumin is out of range"),
        (in_every(5, "lactate", np.nan), "lactate is blank"),
        (NEW.replace("intensive", "ICU"), "ward is unseen"),
    ],
)
def test_some_changed_cells_send_those_patients_to_review(run, table, reason):
    NEW.to_csv("new.csv", index=False)
    run(PREDICT)
    intact = share_missed()
    table.to_csv("new.csv", index=False)
    assert run(PREDICT)[0] == 0
    assert share_missed() <= intact
    changed = pd.read_csv("list.csv")[(table != NEW).any(axis=1)]
    assert changed["deferlab_unfamiliar"].str.contains(reason).all()
    assert "clear" not in set(changed["decision"])
    is_high = changed["probability"] > load_cutoffs("rule.model").high
    assert (changed["decision"] == "flag").tolist() == is_high.tolist()


HEALTHY = {"age": 50, "lactate": 0.8, "albumin": 42, "ward": "general", "died": 1}


@pytest.mark.parametrize(
    "change",
    [{"lactate": 0.8 / 6}, {"age": 0}, {"albumin": 99}, {"age": None}, {"ward": "ICU"}],
)
def test_a_file_of_one_such_patient_is_not_cleared(run, change):
    for row, decision in ((HEALTHY, "clear"), (HEALTHY | change, "review")):
        pd.DataFrame([row]).to_csv("new.csv", index=False)
        run(PREDICT)
        assert pd.read_csv("list.csv")["decision"].tolist() == [decision]


def test_an_accepted_column_makes_a_list_that_never_gets_a_guarantee(run):
    in_every(2, "lactate", 0).to_csv("new.csv", index=False)
    assert (
        "cannot accept 'lactat' (did you mean 'lactate'?)"
        in run(f"{PREDICT} --accept lactat")[0]
    )
    assert "column 'lactate' is unlike" in run(f"{PREDICT} --accept age")[0]
    again = (
        "triage list.csv --probability probability --cutoffs rule.model --out list2.csv"
    )
    for command, name in (
        (f"{PREDICT} --accept Lactate", "list.csv"),
        (again, "list2.csv"),
    ):
        status, printed = run(command)
        assert status == 0
        assert "no guarantee, because a column was accepted" in printed
        assert "95% confidence" not in printed
        listed = pd.read_csv(name)
        assert listed["deferlab_rule"].str.contains("no guarantee").all()
        assert (
            "clear"
            not in listed.query("lactate == 0").filter(like="decision").to_numpy()
        )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_whatever_decides_from_a_list_keeps_the_reviews(run, suffix):
    table = in_every(11, "lactate", 0)[:1000]
    table.to_csv("new.csv", index=False)
    run(f"predict bare.model new.csv --out scored.{suffix}")
    scored = f"scored.{suffix} --probability probability"
    run(f"cutoffs {scored} --outcome died --missed 0.3 --false-alarm 0.05 --out c.json")
    run(f"triage {scored} --cutoffs c.json --out list.csv")
    listed = pd.read_csv("list.csv")
    assert set(listed.query("lactate == 0")["decision"]) == {"review"}
    cleared = (listed["decision"] == "clear").mean()
    assert json.loads(Path("c.json").read_text())["cleared"] == pytest.approx(cleared)
    assert listed.query("decision == 'clear'")["predicted"].eq(0).all()

    run(f"evaluate {scored} --outcome died --cutoffs c.json --resamples 5 --out out")
    counted = pd.read_csv("out/decisions.csv").set_index("method").loc["cutoffs"]
    assert counted["reviewed"] == (listed["decision"] == "review").sum()

    run(f"triage {scored} --tau 0.15 --capacity 5 --out quota.csv")
    by_quota = pd.read_csv("quota.csv").query("lactate == 0 and probability < 0.15")
    assert len(by_quota) > 5
    assert by_quota["deferlab_deferred"].all()


def test_the_stored_shares_are_counted_after_the_guard(tmp_path):
    table = patients(3000, 0)
    table.loc[::60, "age"] = np.nan
    model = fit(tmp_path, "m.model", table, limits={"missed": 0.1})
    with pytest.warns(UserWarning, match="does not know|Missing|no guarantee"):
        listed = model.predict(table)
    held = listed[~listed["deferlab_note"].str.startswith("training row")]
    assert model.cutoffs.basis.cleared == pytest.approx(
        (held["decision"] == "clear").mean()
    )
    assert (
        model.cutoffs.basis.cleared < (held["probability"] < model.cutoffs.low).mean()
    )


@pytest.mark.parametrize("limits", [{"missed": 0.5}, {"false_alarm": 0.7}])
def test_predicted_agrees_with_the_decision(tmp_path, limits):
    model = fit(tmp_path, "m.model", patients(3000, 0), limits=limits)
    listed = model.predict(NEW)
    at_tau = listed["probability"] >= model.tau
    expected = at_tau.mask(listed["decision"] != "review", listed["decision"] == "flag")
    assert (expected != at_tau).any()
    assert listed["predicted"].tolist() == expected.astype(int).tolist()


def with_west(table):
    return pd.concat([patients(3000, 0).assign(site="east"), table.assign(site="west")])


WEST = {"limits": {"missed": 0.1}, "external": {"column": "site", "values": "west"}}


def test_a_rule_that_broke_its_limit_decides_for_no_one(run, tmp_path):
    fit(
        tmp_path,
        "rule.model",
        with_west(NEW.assign(lactate=NEW["lactate"] / 2)),
        **WEST,
    )
    NEW.assign(risk=0.01).to_csv("new.csv", index=False)
    cause = "broke its limit on the missed for the external patients"
    assert cause in run(PREDICT)[0]
    assert (
        cause
        in run("triage new.csv --probability risk --cutoffs rule.model --out list.csv")[
            0
        ]
    )
    assert not Path("list.csv").exists()
    with pytest.raises(InputError, match=cause):
        load_model("rule.model").predict(NEW)
    with pytest.raises(InputError, match=cause):
        load_cutoffs("rule.model").decide([0.01])


def test_external_rows_are_guarded_and_never_refused(tmp_path):
    west = NEW.assign(ward="renamed", lactate=NEW["lactate"] / 6)
    model = fit(tmp_path, "rule.model", with_west(west), **WEST)
    assert model.cutoffs.provenance.verdicts == {"missed": "kept"}


def test_only_a_limit_that_was_promised_counts(tmp_path):
    # Those with a low lactate are cleared far more often than the limit allows, and are
    # few.
    west = NEW.assign(band=np.where(NEW["lactate"] < 1.3, "low", "high"))
    table = with_west(west).fillna({"band": "high"})
    model = fit(tmp_path, "rule.model", table, by=["band"], drop=["band"], **WEST)
    listed = model.predict(NEW)[(west["band"] == "low") & (west["died"] == 1)]
    assert (
        stats.binomtest(
            int((listed["decision"] == "clear").sum()), len(listed), 0.1
        ).pvalue
        < 0.01
    )
    assert model.cutoffs.provenance.verdicts["missed"] != "broken"
