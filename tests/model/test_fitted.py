"""The fitted model, its file, and the external rows that it scores."""

import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from deferlab import InputError, load_model
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample
from deferlab.model.division import _shuffled
from deferlab.model.external_rows import predict_external
from deferlab.model.model_file import save_model, types_to_trust
from deferlab.model.training import fit_model

RNG = np.random.default_rng(0)
PATIENTS = pd.DataFrame(
    {
        "age": RNG.normal(60, 10, 200).round(),
        "group": RNG.choice(["b", "a", "c"], 200),
        "receptor": RNG.choice(["+", "-"], 200),
        "code": RNG.choice(["1.1", "1.10", "2"], 200),
        "site": np.repeat(["Here", "There"], [150, 50]),
    }
)
RISK = 0.1 + 0.3 * (PATIENTS["group"] == "c") + 0.3 * (PATIENTS["receptor"] == "-")
# Grade 2 occurs only in the development rows.
PATIENTS["grade"] = (
    RNG.random(200) < RISK + 0.2 * (PATIENTS["code"] == "1.10")
) * np.r_[RNG.integers(1, 3, 150), np.ones(50, int)]
TRAINING = resolve({"preset": "smoke"}).training()


def entry(folder, **changes):
    PATIENTS.to_csv(folder / "cohort.csv", index=False)
    keys = {
        "name": "clinic",
        "file": str(folder / "cohort.csv"),
        "outcome": "grade",
        "positive": [1, 2],
        "categorical": ["code"],
        "missing": {"age": 999},
        "by": ["group", "site"],
        "external": {"column": "site", "values": "there"},
    }
    return Cohort.model_validate(keys | changes)


def fitted(cohort, recipes):
    return fit_model(CohortData.read(cohort), recipes)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    recipes = [Recipe.of(TRAINING, name) for name in TRAINING["models"]]
    save_model(fitted(entry(folder), recipes), folder / "clinic.model")
    return folder / "clinic.model"


@pytest.fixture(scope="module")
def model(path):
    return load_model(path)


def rewritten(path, target, change, arrays=None):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in set(old.namelist()) - {"model.json", *(arrays or ())}:
            new.writestr(name, old.read(name))
        for name, array in (arrays or {}).items():
            with new.open(name, "w") as member:
                np.save(member, array)
        new.writestr(
            "model.json", json.dumps(json.loads(old.read("model.json")) | change)
        )
    return target


def test_external_rows_are_scored_as_plain_scikit_learn_would(tmp_path):
    cohort = entry(tmp_path)
    # The folds are drawn at random, so the reference is given the same ones.
    order, _ = _shuffled(Sample.of(build_cohort(cohort)), None, None, 42)
    external = predict_external(
        fitted(cohort, [Recipe("logistic", {"C": 1})]), CohortData.read(cohort)
    )
    encode = make_column_transformer(
        (StandardScaler(), ["age"]), (OneHotEncoder(), ["group", "receptor", "code"])
    )
    train = PATIENTS[:150]
    y = PATIENTS["grade"] > 0
    reference = CalibratedClassifierCV(make_pipeline(encode, LogisticRegression())).fit(
        train.iloc[order], y[order]
    )
    assert external.p == pytest.approx(
        reference.predict_proba(PATIENTS[150:])[:, 1], abs=1e-6
    )
    assert external.tau == y[:150].mean()
    assert external.y.tolist() == y[150:].tolist()
    assert (
        external.subgroups["group (subgroup)"].tolist()
        == PATIENTS["group"][150:].tolist()
    )


def test_a_second_file_gives_the_same_as_rows_of_the_first(model, tmp_path):
    expected = predict_external(model, CohortData.read(entry(tmp_path)))
    PATIENTS[150:].iloc[:, ::-1].to_excel(tmp_path / "there.xlsx", index=False)
    second = entry(tmp_path, external=str(tmp_path / "there.xlsx"))
    assert (
        predict_external(model, CohortData.read(second)).p.tolist()
        == expected.p.tolist()
    )


def test_a_data_set_keeps_its_subgroups_and_no_external_row(tmp_path):
    build_cohort(entry(tmp_path)).write(tmp_path / "data.parquet")
    dataset = Dataset.read(tmp_path / "data.parquet")
    assert list(dataset.features) == ["age", "group (feature)", "receptor", "code"]
    assert dataset.subgroups["site"].tolist() == ["Here"] * 150


def test_patients_on_both_sides_draw_a_warning(tmp_path):
    cohort = entry(tmp_path, group="age")
    assert "also in the development rows" in CohortData.read(cohort).warnings[-1]


@pytest.mark.parametrize(
    ("external", "cause"),
    [
        ({"column": "site", "values": "Their"}, "has no 'their'"),
        ({"column": "site", "values": ["Here", "There"]}, "leaves none to train on"),
        ({"column": "site"}, "give either a file, or both"),
    ],
)
def test_a_bad_choice_of_external_rows_is_named(external, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        build_cohort(entry(tmp_path, external=external))


def test_a_probability_does_not_depend_on_the_batch(model):
    together = model.predict(PATIENTS)
    shuffled = model.predict(PATIENTS.sample(frac=0.5, random_state=0).iloc[:, ::-1])
    alone = pd.concat(model.predict(PATIENTS[k : k + 1]) for k in range(12))
    for part in (shuffled, alone):
        pd.testing.assert_frame_equal(part, together.loc[part.index], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"group": "d"}, "group holds 'd', which training never saw, in row 0"),
        ({"age": 730}, "age is out of range"),
        ({"age": 999}, r"filled in: age \(1\)"),
    ],
)
def test_an_odd_value_is_named(model, change, warning):
    with pytest.warns(UserWarning, match=warning):
        model.predict(PATIENTS[:1].assign(**change))


def test_a_missing_column_is_refused_by_name(model):
    with pytest.raises(InputError, match="lacks the model's columns 'age', 'code'"):
        model.predict(PATIENTS.drop(columns=["age", "code"]))


def test_a_damaged_or_newer_file_is_refused(path, tmp_path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    for damaged in (content, path.read_bytes()[:-100], b""):
        (tmp_path / "bad").write_bytes(damaged)
        with pytest.raises(InputError, match="is damaged, or is not a deferlab model"):
            load_model(tmp_path / "bad")
    with pytest.raises(InputError, match="upgrade deferlab"):
        load_model(rewritten(path, tmp_path / "bad", {"format_version": 4}))
    with pytest.raises(InputError, match="no longer gives the probabilities"):
        load_model(rewritten(path, tmp_path / "bad", {"probabilities": 0.5}))


@pytest.mark.parametrize(
    ("array", "edit", "cause"),
    [
        ("children", lambda children: children[::-1], "a tree's indices"),
        ("children", lambda children: children + 10**6, "a tree's indices"),
        ("feature", lambda feature: feature - 1, "a tree's indices"),
        ("roots", lambda roots: roots + 10**6, "a tree's indices"),
        ("threshold", lambda threshold: threshold + 1, "does not match its ID"),
    ],
)
def test_an_edited_tree_is_refused_in_a_line(path, tmp_path, array, edit, cause):
    name = f"random_forest/0/{array}"
    edited = rewritten(
        path, tmp_path / "bad", {}, {f"{name}.npy": edit(np.load(path)[name])}
    )
    with pytest.raises(InputError, match=f"^[^\n]*{cause}[^\n]*$"):
        load_model(edited)


def test_prediction_needs_none_of_the_libraries(path, model, tmp_path):
    PATIENTS.to_csv(tmp_path / "new.csv", index=False)
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'xgboost', 'skops', "
        "'numba']));from deferlab.cli import main; main()"
    )
    arguments = ["predict", path, "new.csv", "--out", "list.csv"]
    subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=tmp_path, check=True
    )
    listed = pd.read_csv(tmp_path / "list.csv")["probability"]
    assert listed.tolist() == pytest.approx(
        model.predict(PATIENTS)["probability"].tolist()
    )


def test_a_pickle_is_never_run(path, tmp_path):
    class Tripwire:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "bad").write_bytes(pickle.dumps(Tripwire()))
    with pytest.raises(InputError, match="not a deferlab model"):
        load_model(tmp_path / "bad")
    with pytest.raises(InputError, match="not a deferlab model"):
        load_model(
            rewritten(path, tmp_path / "bad", {}, {"logistic/0/bias.npy": [Tripwire()]})
        )
    assert not (tmp_path / "ran").exists()


def test_a_users_learner_needs_their_trust(tmp_path):
    recipe = Recipe("mine", {"n_estimators": 5}, classifier="lightgbm:LGBMClassifier")
    model = fitted(entry(tmp_path), [recipe])
    save_model(model, tmp_path / "mine.model")
    with pytest.raises(
        InputError, match=r"does not trust: .*lightgbm\.sklearn\.LGBMClassifier"
    ):
        load_model(tmp_path / "mine.model")
    loaded = load_model(
        tmp_path / "mine.model", types_to_trust(tmp_path / "mine.model")
    )
    pd.testing.assert_frame_equal(loaded.predict(PATIENTS), model.predict(PATIENTS))


def test_a_row_with_no_features_is_not_scored(model):
    with pytest.raises(
        InputError, match="row 1: every one of the model's columns is empty"
    ):
        model.predict(PATIENTS.reindex([0, -1]))
