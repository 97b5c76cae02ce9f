import json
from dataclasses import replace

import numpy as np
import pytest

from deferlab import InputError
from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble import archive
from deferlab.ensemble.batch import train_batch
from deferlab.ensemble.checkpoints import Member
from deferlab.ensemble.pooling import pool, read_members
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.verify_archive import verify
from deferlab.locations import WORKFLOW

USER_CONFIG = {"preset": "smoke", "models": ["logistic", "extra_trees"]}
CONFIG = resolve(USER_CONFIG)
CONDITION = Condition(300, 0.15, 1.0)
DATASET = generate(CONDITION)
NAME = CONDITION.name
SHIPPED = WORKFLOW / "resources/archive/paper"


@pytest.fixture
def members(tmp_path):
    recipes = [(Recipe.of(CONFIG.training(), model), "code") for model in CONFIG.models]
    outputs = [
        Member(NAME, m, split).output(tmp_path)
        for m in CONFIG.models
        for split in range(2)
    ]
    train_batch(DATASET, recipes, outputs)
    return read_members(outputs)


@pytest.fixture
def folder(members, tmp_path):
    path = tmp_path / f"archive/{NAME}.parquet"
    archive.pack(DATASET, CONDITION._asdict(), members, CONFIG.training(), path)
    archive.write_manifest([path], path.with_name("manifest.json"))
    return path.parent


def test_an_archive_gives_the_pooled_predictions_back_and_holds_no_outcomes(
    members, folder
):
    stored = archive.Archive(folder).members(NAME, DATASET)
    ours = pool(DATASET, stored)
    theirs = pool(DATASET, members.rows)
    np.testing.assert_allclose(ours.p, theirs.p, atol=1e-7)
    np.testing.assert_allclose(
        ours.scores["variance"], theirs.scores["variance"], atol=1e-7
    )
    assert set(stored) == {"model", "split", "row", "probability", "settings"}


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"splits": 3}, "splits: the archive has only 2"),
        ({"models": ["svc"]}, "models: the archive has no members of 'svc'"),
        ({"search": {"score": "hard"}}, "search.score differs"),
        (
            {"models": ["logistic"], "spaces": {"logistic": {"C": 1}}},
            "spaces.logistic.C differs",
        ),
    ],
)
def test_other_training_settings_are_refused(folder, change, key):
    archive.Archive(folder).check(
        resolve(USER_CONFIG | {"resamples": 7}).training(), {NAME: CONDITION._asdict()}
    )
    with pytest.raises(InputError, match=f"config key {key}"):
        archive.Archive(folder).check(resolve(USER_CONFIG | change).training(), {})


def test_defaults_and_descriptions_do_not_tell_an_archive_from_its_config():
    shipped = archive.Archive(SHIPPED)
    training = resolve({"preset": "paper"}).training()
    del shipped.settings["model_seed"], shipped.settings["search"]["score"]
    trace = shipped.definitions["TRACE"] | {
        "description": "Reworded",
        "drop": [],
        "tau": 0.2,
        "horizon": [0.25],
    }
    shipped.check(training, {"TRACE": trace})
    with pytest.raises(InputError, match=r"does not hold 'TRACE'.*key drop differs"):
        shipped.check(training, {"TRACE": trace | {"drop": ["age"]}})
    with pytest.raises(InputError, match="model_seed differs"):
        shipped.check(training | {"model_seed": 1}, {})


def test_verification_imports_no_code_that_only_the_archive_names(folder):
    stranger = archive.Archive(folder)
    stranger.definitions[NAME]["generator"] = "absent:draw"
    with pytest.raises(InputError, match="made with 'absent:draw'"):
        verify(stranger, 1, seed=0)


def test_other_data_is_refused(folder):
    with pytest.raises(InputError, match="does not hold 'mine'"):
        archive.Archive(folder).check(
            CONFIG.training(),
            {"mine": {"name": "mine", "survset": "cost", "outcome": "event"}},
        )
    with pytest.raises(InputError, match="other rows"):
        archive.Archive(folder).members(
            NAME, replace(DATASET, label=DATASET.label[::-1])
        )


@pytest.mark.parametrize("name", [f"{NAME}.parquet", "manifest.json"])
def test_a_damaged_archive_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"damaged.*{name}"):
        archive.Archive(folder).check(CONFIG.training(), {NAME: CONDITION._asdict()})


def test_a_newer_format_is_refused(folder):
    (folder / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="upgrade deferlab"):
        archive.Archive(folder)


def test_verification_notices_a_change_to_the_numerics(folder, monkeypatch):
    assert verify(archive.Archive(folder), 1, seed=0)["agrees"].all()
    monkeypatch.setattr(
        "deferlab.ensemble.kernels.rng.seeded", lambda _: np.ones(1, np.uint64)
    )
    table = verify(archive.Archive(folder), 1, seed=0).set_index("model")
    assert table["agrees"].to_dict() == {"extra_trees": False, "logistic": True}


def test_todays_code_gives_a_shipped_member_of_each_model():
    shipped = archive.Archive(SHIPPED)
    shipped.check(resolve({"preset": "paper"}).training(), shipped.definitions)
    table = verify(shipped, per_model=1, seed=0)
    assert len(table) == 5
    assert table["agrees"].all(), table
    assert sum(path.stat().st_size for path in SHIPPED.parent.rglob("*")) <= 15e6


def test_an_entry_without_the_key_takes_the_archives_design():
    trace = {
        "name": "TRACE",
        "survset": "TRACE",
        "time": "time",
        "event": "event",
        "horizon": 0.25,
    }
    shipped = archive.Archive(SHIPPED)
    for keys, design in (({}, "drop"), ({"censored": "draw"}, "draw")):
        config = resolve({"preset": "paper", "cohorts": [trace | keys]})
        assert shipped.complete(config).cohorts[0].definition["censored"] == design
    # A new archive stores the key, even for an entry that omits it.
    omitted = resolve({"cohorts": [trace]}).cohorts[0].definition
    assert omitted["censored"] == "draw"
    with pytest.raises(InputError, match="does not hold 'TRACE'"):
        shipped.check(config.training(), {"TRACE": omitted})
