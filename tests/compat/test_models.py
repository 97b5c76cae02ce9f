"""Stored models and cut-offs of each format version still make the lists that they made
then.
"""

import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from deferlab import InputError, load_cutoffs, load_model

pytestmark = pytest.mark.filterwarnings("ignore:.*has an earlier format")

FIRST = Path(__file__).parent / "0.2.0"
SECOND = Path(__file__).parent / "format_2"
THIRD = Path(__file__).parent / "format_3"
DEFERLAB = Path(sys.executable).with_name("deferlab")


@pytest.mark.parametrize(
    ("folder", "options", "stored", "claim"),
    [
        (FIRST, "--cutoffs cutoffs.json", "list.csv", "no guarantee"),
        (SECOND, "", "list.csv", "With 95% confidence"),
        (SECOND, "--cutoffs cutoffs.json", "other_list.csv", "With 95% confidence"),
        (THIRD, "", "list.csv", "With 95% confidence"),
    ],
)
def test_a_model_and_its_cutoffs(folder, options, stored, claim, tmp_path):
    arguments = f"predict clinic.model patients.csv {options} --out".split()
    command = [DEFERLAB, *arguments, tmp_path / "list.csv"]
    assert claim in subprocess.check_output(
        command, cwd=folder, stderr=subprocess.STDOUT, text=True
    )
    expected = pd.read_csv(folder / stored)
    found = pd.read_csv(tmp_path / "list.csv").iloc[:, : expected.shape[1]]
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("path", "known_as"),
    [
        (FIRST / "cutoffs.json", "2cf8d8ff2cf5"),
        (SECOND / "cutoffs.json", "5203cb541e58"),
        (SECOND / "by_sex.json", "01cc129c2095"),
        (THIRD / "cutoffs.json", "5c66753775e6"),
        (THIRD / "clinic.model", "855031332e12"),
    ],
)
def test_stored_cutoffs_keep_the_id_that_their_lists_carry(path, known_as):
    assert load_cutoffs(path).id == known_as


@pytest.mark.parametrize(
    ("load", "name", "remedy"),
    [
        (load_model, "clinic.model", "fit the model again"),
        (load_cutoffs, "cutoffs.json", "again"),
    ],
)
def test_a_file_that_holds_its_patients_says_so(load, name, remedy):
    with pytest.warns(UserWarning, match=f"treat it as patient data.*{remedy}"):
        load(SECOND / name)


@pytest.mark.parametrize("folder", [FIRST, SECOND])
def test_an_earlier_model_clears_no_one_with_a_blank_or_a_far_number(folder):
    model = load_model(folder / "clinic.model")
    cutoffs = load_cutoffs(folder / "cutoffs.json")
    listed = pd.read_csv(folder / "list.csv").dropna(subset=["age", "marker", "stage"])
    low = listed.nsmallest(1, "probability")[["age", "marker", "stage"]]
    patients = pd.concat(
        [low, low.assign(age=None), low.assign(age=0)], ignore_index=True
    )
    with pytest.warns(
        UserWarning, match="does not know|Missing|guarantee|earlier"
    ) as said:
        found = model.predict(patients, cutoffs)
    assert (found["probability"] < cutoffs.low).all()
    assert found["decision"].tolist() == ["clear", "review", "review"]
    assert any(
        "Fitting it again lets the usual blanks through" in str(w.message) for w in said
    )


@pytest.mark.parametrize(
    ("rule", "name"), [("clinic.model", "list.csv"), ("cutoffs.json", "other_list.csv")]
)
def test_a_list_of_version_3_is_monitored_by_the_labels_that_its_rule_stores(
    rule, name, tmp_path
):
    arguments = f"monitor {name} --cutoffs {rule} --outcome status --out".split()
    printed = subprocess.check_output(
        [DEFERLAB, *arguments, tmp_path], cwd=THIRD, text=True
    )
    assert "There are 30 patients. 0 of 30 outcomes are still blank." in printed
    assert load_cutoffs(THIRD / rule).provenance.rows.values


def test_a_model_still_knows_its_training_rows():
    cohort = pd.read_csv(
        FIRST.with_name("33e4afe") / "cohort.csv", dtype={"patient": str}
    )
    model = load_model(SECOND / "clinic.model")
    with pytest.warns(
        UserWarning, match=f"trained on {model.trained_on.patients} of these rows"
    ):
        model.predict(cohort)


def test_a_pickled_classifier_with_limits_decides_as_before_and_promises_no_more():
    classifier = pickle.loads((FIRST / "classifier.pkl").read_bytes())
    patients = pd.read_csv(FIRST / "patients.csv")[["age", "marker"]]
    expected = pd.read_csv(FIRST / "classifier.csv")["decision"]
    assert classifier.decide(patients).tolist() == expected.tolist()
    assert classifier.band_.provenance.is_pooled


def test_version_1_under_other_libraries_names_those_that_made_it(tmp_path):
    with (
        zipfile.ZipFile(FIRST / "clinic.model") as old,
        zipfile.ZipFile(tmp_path / "m", "w") as new,
    ):
        new.writestr("model.json", old.read("model.json"))
        new.writestr("classifiers.skops", b"what this skops cannot build")
    with pytest.raises(InputError, match=r"install what made it: .*scikit-learn 1\.9"):
        load_model(tmp_path / "m")
