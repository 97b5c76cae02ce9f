"""The command `fit`, its page, and the lists that its model makes."""

import html
import json
import re
import warnings
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

import deferlab
from deferlab.commands import fit as command
from deferlab.ensemble.recipe import Recipe

LIMITS = "--missed 10% --false-alarm 25%"
FIT = f"fit c.csv --outcome died --id patient {LIMITS} --out c.model"
HEART = Path(__file__).parents[3] / "shared/data/heart_disease.csv"


def patients(n=1200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient": [f"P{seed}{k:04}" for k in range(n)],
            "age": rng.normal(65, 10, n).round(),
            "lactate": rng.lognormal(0.5, 0.5, n).round(1),
            "ward": rng.choice(["general", "intensive"], n, p=[0.8, 0.2]),
            "site": rng.choice(["east", "north", "west"], n),
        }
    )
    log_odds = -2.7 + 0.04 * (table["age"] - 65) + 2.5 * np.log(table["lactate"])
    return table.assign(
        died=1 * (rng.random(n) < expit(log_odds + (table["ward"] == "intensive")))
    )


@pytest.fixture(autouse=True)
def _cohort(run):
    patients().to_csv("c.csv", index=False)


@pytest.fixture
def quickly(monkeypatch):
    """One logistic regression stands in for the ensemble."""
    monkeypatch.setattr(
        command, "default_recipes", lambda search: [Recipe("logistic", {})]
    )


@pytest.fixture
def never_trains(monkeypatch):
    monkeypatch.setattr(
        command, "fit_model", lambda *a, **k: pytest.fail("it began to train")
    )


def words_of(page):
    text = re.sub(
        r"<style>.*?</style>|<[^>]+>", " ", Path(page).read_text(), flags=re.S
    )
    return " ".join(html.unescape(text).split())


def test_two_commands_take_a_cohort_to_a_list(run):
    status, printed = run(FIT)
    assert status == 0
    assert "With 95% confidence, at most 10% of the positives are cleared" in printed
    assert {path.name for path in Path().iterdir()} == {
        "c.csv",
        "c.model",
        "c.patients",
        "c.html",
    }
    patients(200, seed=1).drop(columns="died").to_csv("new.csv", index=False)
    assert run("predict c.model new.csv --out list.csv")[0] == 0
    assert set(pd.read_csv("list.csv")["decision"]) == {"clear", "review", "flag"}

    page = Path("c.html").read_text()
    assert re.findall(r"<h2>(.*?)</h2>", page)[:4] == [
        "Did the limits hold, and on whom?",
        "What happens to 1,000 patients?",
        "Who is missed most?",
        "What does the model go by?",
    ]
    assert page.count("base64,iVBOR") == 3
    words = words_of("c.html")
    assert "The limits are not yet tested." in words
    assert "A patient has the outcome if died is '1'." in words
    assert f"{date.today():%B %Y}" in words
    assert "The model goes most by lactate." in words
    assert not re.search(r"entropy|CCR|threshold|\btau\b|P0\d{4}", words, re.I)


def test_the_command_and_python_give_one_model_in_any_order_of_rows(run):
    run(f"{FIT} --external site=west --by ward --missing age=65")
    stored = deferlab.load_model("c.model")
    model = deferlab.fit(
        patients().sample(frac=1, random_state=0),
        outcome="died",
        id="patient",
        missed=0.1,
        false_alarm=0.25,
        by="ward",
        missing={"age": 65},
        external={"site": "west"},
    )
    assert (model.id, model.cutoffs.id) == (stored.id, stored.cutoffs.id)


def check_against_a_count(status, external, is_positive):
    """Other cut-offs let even a broken rule give its probabilities."""
    model = deferlab.load_model("c.model")
    bare = deferlab.find_cutoffs([0, 1] * 50, [0.2, 0.7] * 50, missed=0.1)
    names = [feature.name for feature in model.schema]
    with warnings.catch_warnings(action="ignore"):
        listed = model.predict(external, bare, accept=names)
    p = listed["probability"]
    is_cleared = (p < model.cutoffs.low * (1 - 1e-6)) & (
        listed["deferlab_unfamiliar"] == ""
    )
    is_flagged = p > model.cutoffs.high * (1 + 1e-6)
    words = words_of("c.html")
    is_broken = False
    for wrong, at_risk, limit in (
        (is_cleared, is_positive, 0.1),
        (is_flagged, ~is_positive, 0.25),
    ):
        k = (wrong & at_risk).sum()
        assert f": {k} of {at_risk.sum()}, or " in words
        is_broken |= binomtest(k, at_risk.sum()).proportion_ci().low > limit
    assert status == (3 if is_broken else 0)
    for decided, rows in (("cleared", is_cleared), ("flagged", is_flagged)):
        if rows.any():
            assert (
                f"Of the {decided}, {is_positive[rows].mean():.1%} have the outcome"
                in words
            )
    return is_broken


@pytest.mark.parametrize(("factor", "is_broken"), [(1, False), (0.5, True)])
def test_the_page_and_the_status_agree_with_a_count(run, quickly, factor, is_broken):
    table = patients(3000)
    is_west = table["site"] == "west"
    table.loc[is_west, "lactate"] *= factor
    table.to_csv("c.csv", index=False)
    status, printed = run(f"{FIT} --external site=west")
    west = table[is_west]
    assert check_against_a_count(status, west, west["died"] == 1) == is_broken
    assert ("it makes no list" in printed) == is_broken
    assert ("may leave the site" in printed) != is_broken


@pytest.mark.skipif(
    not HEART.exists(), reason="the heart-disease file is not part of the project"
)
@pytest.mark.parametrize("place", range(4))
def test_each_heart_disease_site_agrees_with_a_count(run, place):
    table = pd.read_csv(HEART, dtype=str)
    site = sorted(table["site"].unique())[place]
    positive = "--positive 1 --positive 2 --positive 3 --positive 4"
    flags = f"{positive} {LIMITS} --missing chol=0 --external site={site}"
    status, _ = run(f"fit {HEART} --outcome num {flags} --out c.model")
    external = table[table["site"] == site]
    check_against_a_count(status, external, external["num"] != "0")


def test_a_second_file_can_hold_the_external_patients(run, quickly):
    patients(400, seed=1).to_csv("later=2027.csv", index=False)
    status, printed = run(f"{FIT} --external later=2027.csv")
    assert status == 0
    assert "They were tested on the external patients of later=2027.csv." in printed


def test_the_page_shows_the_young_whom_the_limit_does_not_protect(run, quickly):
    table = patients(4000)
    risk = 0.04 + expit(-3.5 + 0.3 * (table["age"] - 65))
    table.assign(died=1 * (np.random.default_rng(1).random(4000) < risk)).to_csv(
        "c.csv", index=False
    )
    run(FIT)
    first_quartile = table["age"].quantile(0.25)
    assert f"95% interval age: up to {first_quartile:g} " in words_of("c.html")


def test_a_dry_run_says_what_it_would_do_and_writes_nothing(run, never_trains):
    status, printed = run(f"{FIT} --dry-run")
    positives = patients()["died"].sum()
    assert status == 0
    assert f"of whom {round(0.33 * positives)} have the outcome" in printed
    assert "Features that are categories (2): 'ward', 'site'." in printed
    assert [path.name for path in Path().iterdir()] == ["c.csv"]


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        ({}, "--drop lactat", "has no column 'lactat' (did you mean 'lactate'?)"),
        ({"died": 0}, "", "needs 2 to 50 classes with cases"),
        ({"died": 1 * (np.arange(1200) < 3)}, "", "too few positive patients"),
        ({}, "--missed 10", "for 10 percent, write 10%"),
        ({}, "--out c.csv/m.model", "c.csv is a file, where a folder is needed"),
        ({}, "--out /proc/m.model", "cannot write /proc/m.model"),
        ({}, "--out c.csv", "is the input, and would be overwritten"),
        ({}, "--out c.html", "end it in .model"),
        ({}, "--external site=wes", "has no 'wes' (did you mean 'west'?)"),
        ({}, "--external site=west --external ward=general", "values of one column"),
        ({}, "--keep age --drop age", "'age' is under both --keep and --drop"),
        ({"AdmissionYear": np.arange(1200) % 5 + 2020}, "", "List it under --drop"),
    ],
)
def test_a_fault_is_named_before_any_training(run, never_trains, change, flags, cause):
    patients().assign(**change).to_csv("c.csv", index=False)
    assert cause in run(f"{FIT} {flags}")[0]


def test_too_few_positives_to_clear_anyone_is_said_before_and_after(run, quickly):
    patients(300).to_csv("c.csv", index=False)
    status, printed = run(FIT)
    assert status == 0
    assert "raise --share or the limit" in printed
    assert "Clear no one" in printed
    assert "No one is cleared." in words_of("c.html")


def test_a_page_that_is_not_ours_is_not_overwritten(run, never_trains):
    Path("c.html").write_text("<p>Our minutes</p>")
    assert "c.html is not deferlab's" in run(FIT)[0]


def test_an_earlier_model_is_kept_with_its_page_and_its_patients(run, quickly):
    run(FIT)
    earlier = {suffix: Path(f"c.{suffix}").read_bytes() for suffix in ("model", "html")}
    known_as = deferlab.load_model("c.model").id
    assert "is kept as" not in run(FIT)[1]
    assert f"kept as c.{known_as}.model" in run(f"{FIT} --drop age")[1]
    assert {
        suffix: Path(f"c.{known_as}.{suffix}").read_bytes() for suffix in earlier
    } == earlier
    assert deferlab.load_model(f"c.{known_as}.model").training_rows.values


def test_ctrl_c_ends_in_a_line_and_leaves_the_earlier_model(run, quickly, monkeypatch):
    run(FIT)
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "fit_model", interrupt)
    status, printed = run(f"{FIT} --drop age")
    assert status == 130
    assert "Interrupted by Ctrl-C" in printed
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_codes_for_all_columns_and_for_one_add_up(run, quickly):
    run(f"{FIT} --missing 999 --missing lactate=0")
    missing = {
        each.name: each.missing for each in deferlab.load_model("c.model").schema
    }
    assert missing == {
        "age": ["999"],
        "lactate": ["0", "999"],
        "ward": ["999"],
        "site": ["999"],
    }


def test_a_users_text_stays_text_on_the_page(run, quickly):
    patients().rename(columns={"lactate": "<b>$x_1$"}).to_csv("c.csv", index=False)
    run(FIT)
    assert "<b>$" not in Path("c.html").read_text()
    assert "goes most by <b>$x_1$" in words_of("c.html")


def test_reasons_are_those_of_a_hand_calculation(run, quickly):
    table = patients()
    run(f"{FIT} --drop site")
    new = patients(300, seed=1)
    new.loc[:4, ["age", "lactate", "ward"]] = 50, 0.5, "day clinic"
    new.to_csv("new.csv", index=False)
    assert (
        "are not causes" in run("predict c.model new.csv --reasons --out list.csv")[1]
    )
    listed = pd.read_csv("list.csv", keep_default_na=False)

    with zipfile.ZipFile("c.model") as file:
        n_folds = json.loads(file.read("model.json"))["learners"]["logistic"]["folds"]
        names = ("centre", "scale", "weights", "bias", "slope", "intercept")
        folds = [
            {n: np.load(file.open(f"logistic/{k}/{n}.npy")) for n in names}
            for k in range(n_folds)
        ]

    def probability(age, lactate, ward):
        wards = [ward == "general", ward == "intensive"]
        scores = (
            np.r_[([age, lactate] - f["centre"]) / f["scale"], wards] @ f["weights"]
            + f["bias"]
            for f in folds
        )
        return np.mean(
            [
                expit(f["slope"] * z + f["intercept"])
                for f, z in zip(folds, scores, strict=True)
            ]
        )

    typical = {
        "age": table["age"].median(),
        "lactate": table["lactate"].median(),
        "ward": "general",
    }
    assert set(listed["deferlab_reasons"][:5]) == {"ward is unseen"}
    for row in listed[5:].to_dict("records"):
        own = {name: row[name] for name in typical}
        rise = {
            name: probability(**own) - probability(**own | {name: typical[name]})
            for name in own
        }
        raising = sorted(
            (name for name in rise if rise[name] > 0), key=rise.get, reverse=True
        )
        expected = "; ".join(
            f"{name} {own[name]}".removesuffix(".0") for name in raising
        )
        assert row["deferlab_reasons"] == (
            "" if row["decision"] == "clear" else expected
        )
    assert listed["deferlab_reasons"].str.count(";").max() == 2
