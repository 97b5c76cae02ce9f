"""What a user's score can see of the members and the features, and what it cannot."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from deferlab import InputError, Method, Predictions, defer, rejection_curves
from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.batch import train_batch
from deferlab.ensemble.checkpoints import Member
from deferlab.ensemble.pooling import write_pooled
from deferlab.ensemble.recipe import Recipe

TRAINING = resolve({"preset": "smoke"}).training()
MODELS = ["logistic", "svc"]
DATASET = generate(Condition(120, 0.3, 1.0))
# As text, these sort in another order than the rows'.
IDS = [f"p{number}" for number in range(120)]


def pooled_file(folder, ids=IDS):
    dataset = replace(DATASET, features=DATASET.features.set_axis(ids))
    dataset.write(folder / "data/a.parquet")
    outputs = [
        Member("a", model, split).output(folder)
        for model in MODELS
        for split in range(3)
    ]
    train_batch(
        dataset, [(Recipe.of(TRAINING, model), "") for model in MODELS], outputs
    )
    path = folder / "pooled/a.parquet"
    data = folder / "data/a.parquet"
    write_pooled(data, outputs, path, decimals=None, tell_untested=False, training="")
    return path


def spread_by(key):
    return Method("sd", lambda each: each.members.groupby(key)["probability"].std())


@pytest.mark.parametrize("key", ["id", "case"])
@pytest.mark.parametrize("rate", [0.1, 0.3, 0.7])
def test_the_members_sd_defers_whom_the_variance_does(tmp_path, key, rate):
    pooled = Predictions.read(pooled_file(tmp_path))
    expected = defer(pooled, rate=rate, method=Method("variance", "variance"))
    assert (defer(pooled, rate=rate, method=spread_by(key)) == expected).all()
    assert list(pooled.members) == ["id", "model", "split", "probability"]


def test_rows_that_share_an_id_cannot_be_matched_by_it(tmp_path):
    pooled = Predictions.read(
        pooled_file(tmp_path, [f"p{row // 2}" for row in range(120)])
    )
    with pytest.raises(InputError, match="group the members by `case`"):
        defer(pooled, rate=0.3, method=spread_by("id"))
    assert spread_by("case").scores(pooled) ** 2 == pytest.approx(
        pooled.scores["variance"]
    )


def test_the_features_are_the_tested_patients_without_the_outcome(tmp_path):
    pooled = Predictions.read(pooled_file(tmp_path))
    assert pooled.untested
    expected = DATASET.features.set_axis(pd.Index(IDS, name="id")).loc[pooled.ids]
    pd.testing.assert_frame_equal(pooled.features, expected)


def test_one_scores_edit_does_not_reach_the_next(tmp_path):
    pooled = Predictions.read(pooled_file(tmp_path))
    members = pooled.members
    members["probability"] = 0
    assert pooled.members["probability"].min() > 0


def test_neither_is_read_unless_it_is_asked_for(tmp_path):
    path = pooled_file(tmp_path)
    shutil.rmtree(tmp_path / "members")
    shutil.rmtree(tmp_path / "data")
    pooled = Predictions.read(path)
    assert (
        len(rejection_curves(pooled, methods=[Method("p", lambda each: each.p)])) == 17
    )
    with pytest.raises(InputError, match=r"members.a is gone"):
        defer(pooled, rate=0.3, method=spread_by("id"))


def test_a_moved_folder_still_has_them(tmp_path):
    pooled_file(tmp_path / "here")
    (tmp_path / "here").rename(tmp_path / "there")
    pooled = Predictions.read(tmp_path / "there/pooled/a.parquet")
    assert len(pooled.members) == 6 * 24
    assert len(pooled.features) == len(pooled)


def test_sources_that_have_changed_are_refused(tmp_path):
    pooled = Predictions.read(pooled_file(tmp_path))
    shutil.copy(
        tmp_path / "members/a/svc/00.parquet",
        tmp_path / "members/a/logistic/00.parquet",
    )
    DATASET.write(tmp_path / "data/a.parquet")
    with pytest.raises(InputError, match="its members have changed"):
        len(pooled.members)
    with pytest.raises(InputError, match=r"a\.parquet has changed"):
        len(pooled.features)


@pytest.mark.parametrize("attribute", ["label", "y"])
def test_a_score_cannot_see_the_outcomes(attribute):
    peeking = Method("peeking", lambda each: getattr(each, attribute) != each.predicted)
    with pytest.raises(InputError, match="unknown when a patient is deferred"):
        rejection_curves([0, 1], [0.2, 0.7], 0.5, methods=[peeking])


def test_a_score_that_needs_members_says_that_arrays_have_none():
    with pytest.raises(InputError, match="have no members"):
        defer(np.array([0.2, 0.7]), 0.5, 0.5, spread_by("id"))
