"""A cohort's networks under label noise and with external rows."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.data.shifted_rows import read_shifted
from deferlab.data.synthetic import Condition, generate
from deferlab.errors import InputError
from deferlab.neural import cohorts, posteriors


@pytest.fixture
def trainings(monkeypatch):
    """What each network is given, with no training."""
    given = []

    def record(train, tests, recipe, seed):
        given.append((train, tests))
        return [np.full((2, len(test.values), 2), 0.5) for test in tests]

    monkeypatch.setattr(posteriors, "train_and_predict", record)
    return given


def test_noise_changes_only_the_training_labels(trainings):
    dataset = generate(Condition(1000, 0.3, 1.0))
    clean = cohorts.held_out_members(dataset, {}, seed=0)
    noisy = cohorts.held_out_members(dataset, {}, seed=0, noise=0.4)
    pd.testing.assert_frame_equal(clean.cases, noisy.cases)
    assert (noisy.cases["label"] == dataset.label).all()
    for (before, tested), (after, tested_again) in zip(
        trainings[:5], trainings[5:], strict=True
    ):
        assert np.array_equal(before.values, after.values)
        assert np.array_equal(tested[0].values, tested_again[0].values)
        # Half of the redrawn labels are drawn as they were.
        assert (before.labels != after.labels).mean() == pytest.approx(0.2, abs=0.04)


def test_external_rows_are_scaled_as_each_folds_training_rows_were(trainings):
    dataset = generate(Condition(100, 0.3, 1.0))
    everyone = dataset.features.to_numpy()
    fold = cohorts.held_out_members(dataset, {}, seed=0, external=everyone).cases[
        "fold"
    ]
    for k, (_, (held_out, external)) in enumerate(trainings):
        assert np.array_equal(external.values[fold == k], held_out.values)


def entry(folder, **keys):
    usual = {
        "name": "a",
        "file": str(folder / "a.csv"),
        "outcome": "died",
        "network": {},
    }
    return Cohort.model_validate(usual | keys)


def patients():
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.normal(60, 9, 40).round(1),
        "ward": ["a", "b"] * 20,
        "died": [0, 0, 1, 1] * 10,
    }
    return pd.DataFrame(columns)


def test_a_second_file_needs_no_outcome_and_its_new_category_is_named(tmp_path):
    patients().to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text("ward,age\nb,50\nc,70\n")
    cohort = entry(tmp_path, external=str(tmp_path / "b.csv"))
    shifted = read_shifted(cohort, build_cohort(cohort))
    assert shifted.features.to_numpy().tolist() == [[50, 1], [70, -1]]
    assert "ward holds 'c', which training never saw" in shifted.warnings[0]


def test_a_patient_on_both_sides_is_refused(tmp_path):
    table = patients().assign(patient=np.arange(40) // 2, site=["x"] * 35 + ["y"] * 5)
    table.to_csv(tmp_path / "a.csv", index=False)
    cohort = entry(
        tmp_path, group="patient", external={"column": "site", "values": ["y"]}
    )
    with pytest.raises(InputError, match="1 of the external rows have a patient"):
        read_shifted(cohort, build_cohort(cohort))


def test_an_image_on_both_sides_is_refused(tmp_path):
    for k in range(4):
        Image.new("L", (8, 8), k).save(tmp_path / f"{k}.png")
    (tmp_path / "a.csv").write_text("file,died\n0.png,0\n1.png,1\n2.png,1\n")
    (tmp_path / "b.csv").write_text("file\n3.png\n1.png\n")
    images = {"column": "file", "folder": str(tmp_path)}
    cohort = entry(tmp_path, images=images, external=str(tmp_path / "b.csv"))
    with pytest.raises(InputError, match=r"1 images, such as .*1\.png"):
        read_shifted(cohort, build_cohort(cohort))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"network": None, "critical": [1], "external": "b.csv"},
            "`external` needs `network`",
        ),
        ({"network": {"rank": 3}}, "`rank` needs `posterior: low_rank`"),
        ({"limits": {"missed": 0.1}}, "which has no `limits`"),
        ({"network": {"noise": [1.5]}}, "less than 1"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(tmp_path, keys, cause):
    with pytest.raises(ValueError, match=cause):
        entry(tmp_path, **keys)
