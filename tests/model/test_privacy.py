"""A file that is deployed holds nothing for each patient."""

import json
import stat
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.impute import KNNImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from deferlab import InputError, load_cutoffs, load_model
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.model.model_file import save_model
from deferlab.model.stored_rows import find_stored_rows, forget_weights
from deferlab.model.training import fit_model

LOGISTIC = Recipe("logistic", {})


def patients(n):
    rng = np.random.default_rng(n)
    died = np.arange(n) % 4 == 0
    table = {
        "mrn": [f"P{k:05}" for k in range(n)],
        "age": rng.normal(60, 9, n),
        "died": died,
    }
    return pd.DataFrame(table).assign(marker=rng.normal(size=n) + died)


@pytest.fixture
def fit(tmp_path):
    def fit(n, recipes=(LOGISTIC,)):
        patients(n).to_csv(tmp_path / "cohort.csv", index=False)
        keys = {
            "outcome": "died",
            "id": "mrn",
            "limits": {"missed": 0.1, "false_alarm": 0.25},
        }
        entry = Cohort.model_validate(
            {"name": "c", "file": str(tmp_path / "cohort.csv"), **keys}
        )
        model = fit_model(CohortData.read(entry), recipes)
        save_model(model, tmp_path / "rule.model")
        model.cutoffs.save(tmp_path / "rule.json")
        return model

    return fit


def test_ten_times_the_patients_give_files_of_the_same_size(fit, tmp_path):
    sizes = []
    for n in (600, 6000):
        fit(n)
        sizes.append(
            [(tmp_path / name).stat().st_size for name in ("rule.model", "rule.json")]
        )
    assert np.divide(sizes[1], sizes[0]).max() <= 1.15


def lengths(value):
    if isinstance(value, dict):
        return lengths(list(value.values()))
    if isinstance(value, list):
        return [len(value), *(n for each in value for n in lengths(each))]
    return [len(value)] if isinstance(value, str) else []


def test_the_default_model_has_no_entry_for_each_patient(fit, tmp_path):
    training = resolve({}).training()
    model = fit(900, [Recipe.of(training, name) for name in training["models"]])
    assert model.left_out == ["svc"]
    assert len(model.classifiers) == 4
    with zipfile.ZipFile(tmp_path / "rule.model") as file:
        assert max(lengths(json.loads(file.read("model.json")))) < 100
    arrays = np.load(tmp_path / "rule.model")
    for name in set(arrays.files) - {"model.json"}:
        # A tree's arrays have an entry for each node, and `roots` one for each tree.
        if name.rpartition("/")[2] not in (
            "children",
            "feature",
            "threshold",
            "value",
            "roots",
        ):
            assert arrays[name].size <= 2


def test_the_private_file_is_its_owners_alone_and_serves_both_rules(fit, tmp_path):
    model = fit(600)
    assert stat.S_IMODE((tmp_path / "rule.patients").stat().st_mode) == 0o600
    assert (
        load_cutoffs(tmp_path / "rule.json").provenance.rows
        == model.cutoffs.provenance.rows
    )
    with pytest.warns(UserWarning, match="trained on 402 of these rows"):
        load_model(tmp_path / "rule.model").predict(patients(600))


def test_a_model_works_without_its_private_file_or_beside_anothers(fit, tmp_path):
    fit(700)
    anothers = (tmp_path / "rule.patients").read_bytes()
    expected = fit(600).predict(patients(50))
    (tmp_path / "rule.patients").write_bytes(anothers)
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "rule.model").predict(patients(50)), expected
    )
    (tmp_path / "rule.patients").unlink()
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "rule.model").predict(patients(50)), expected
    )


def test_a_users_file_of_that_name_is_not_overwritten(fit, tmp_path):
    (tmp_path / "rule.patients").write_text("mine")
    with pytest.raises(InputError, match="is not deferlab's file of patients"):
        fit(600)
    assert (tmp_path / "rule.patients").read_text() == "mine"


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (KNeighborsClassifier(), True),
        (GaussianProcessClassifier(), True),
        (SVC(kernel="linear"), True),
        (
            BaggingClassifier(KNeighborsClassifier(), max_samples=0.5, random_state=0),
            True,
        ),
        (make_pipeline(KNNImputer(), LogisticRegression()), True),
        (
            make_pipeline(
                Nystroem(n_components=20, random_state=0), LogisticRegression()
            ),
            True,
        ),
        (LinearSVC(), False),
        (RandomForestClassifier(120, class_weight="balanced", random_state=0), False),
        (HistGradientBoostingClassifier(max_iter=5, random_state=0), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_learner_that_keeps_rows_is_recognised(estimator, expected):
    table = patients(120)
    estimator.fit(table[["age", "marker"]].to_numpy(), table["died"])
    forget_weights(estimator)
    assert bool(find_stored_rows(estimator, 120)) == expected


def test_such_learners_are_left_out_and_alone_are_refused(fit):
    neighbours = Recipe("near", {}, classifier="sklearn.neighbors:KNeighborsClassifier")
    linear = Recipe("svc", {"kernel": "linear"})
    assert list(fit(600, [neighbours, linear]).classifiers) == ["svc"]
    with pytest.raises(InputError, match="would hold patients' rows"):
        fit(600, [neighbours, Recipe("svc", {"kernel": "rbf"})])
