import errno
import logging
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.batch import MembersFailedError, Task, train_batch
from deferlab.ensemble.checkpoints import discard, discarded
from deferlab.ensemble.recipe import Recipe

DATASET = generate(Condition(300, 0.15, 1.0))


def task(model, split, **settings):
    return Task(Recipe(model, settings), "code", split)


TASKS = [task("logistic", split, C=1) for split in range(3)]


@pytest.fixture
def train(tmp_path, caplog):
    def train(tasks=TASKS, dataset=DATASET, folder=tmp_path, earlier=()):
        """The names of the members that were trained, and all the predictions."""
        caplog.clear()
        outputs = [folder / f"members/d/{task.name}.parquet" for task in tasks]
        with caplog.at_level(logging.INFO):
            train_batch(dataset, [each[:2] for each in tasks], outputs, earlier=earlier)
        trained = [
            line.split()[1] for line in caplog.messages if line.startswith("trained")
        ]
        return trained, pd.concat(
            pd.read_parquet(path)["probability"] for path in outputs
        ).tolist()

    return train


def test_only_what_is_new_is_trained(train):
    train(TASKS[:2])
    assert train([*TASKS, task("svc", 0)])[0] == ["svc/00", "logistic/02"]
    assert train(dataset=replace(DATASET, tau=0.4))[0] == []


def test_a_members_bytes_are_stored_once(train, tmp_path):
    train()
    train()
    assert len(list(tmp_path.glob("members/d/logistic/*"))) == 3
    for path in tmp_path.glob("members/d/logistic/*"):
        assert path.samefile(tmp_path / "checkpoints/d/logistic" / path.name)


def test_members_are_copied_where_there_are_no_hard_links(train, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    linked = train(folder=tmp_path / "linked")
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert train() == linked


def test_only_a_matching_checkpoint_is_borrowed_and_a_mark_forbids_it(train, tmp_path):
    old = tmp_path / "old"
    train(TASKS[:2], folder=old)
    train([task("logistic", 2, C=5)], folder=old)
    before = {path: path.stat().st_mtime_ns for path in old.rglob("*")}
    discard(tmp_path / "checkpoints/d/logistic/01.parquet")
    assert train(earlier=[tmp_path / "absent", old])[0] == [
        "logistic/01",
        "logistic/02",
    ]
    assert discarded(tmp_path) == []
    assert {path: path.stat().st_mtime_ns for path in old.rglob("*")} == before


def flip_a_bit(content):
    return content[:400] + bytes([content[400] ^ 1]) + content[401:]


@pytest.mark.parametrize(
    "damage", [lambda content: content[:-20], lambda _: b"", flip_a_bit]
)
def test_a_damaged_checkpoint_is_trained_again(train, tmp_path, damage):
    _, before = train()
    path = tmp_path / "checkpoints/d/logistic/01.parquet"
    path.write_bytes(damage(path.read_bytes()))
    assert train() == (["logistic/01"], before)


def test_a_stale_checkpoint_is_trained_again(train, tmp_path):
    _, before = train()
    folder = tmp_path / "checkpoints/d/logistic"
    (folder / "01.parquet").write_bytes((folder / "00.parquet").read_bytes())
    assert train() == (["logistic/01"], before)
    assert train([task("logistic", 0, C=2)])[0] == ["logistic/00"]
    assert (
        len(train(TASKS[1:], replace(DATASET, features=DATASET.features + 1e-9))[0])
        == 2
    )


def test_one_failing_member_does_not_cost_the_others(train, caplog):
    with pytest.raises(
        MembersFailedError, match="svc/00 failed with InvalidParameterError"
    ):
        train([task("svc", 0, kernel="none"), *TASKS])
    assert "Traceback" in caplog.text
    assert train()[0] == []


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=12k", "tmpfs", tmp_path]
    if os.geteuid() or subprocess.run(mount, check=False).returncode:
        pytest.skip("mounting a small file system needs root")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_a_full_disk_gives_a_clear_error_and_no_half_written_file(train, small_disk):
    with pytest.raises(
        OSError, match=r"cannot write .*01\.parquet: No space left"
    ) as raised:
        train(folder=small_disk)
    assert raised.value.errno == errno.ENOSPC
    (whole,) = (path for path in small_disk.rglob("*") if path.is_file())
    assert len(pd.read_parquet(whole)) == 60


@pytest.mark.parametrize(
    ("model", "needed"),
    [("logistic", "sklearn.linear_model"), ("extra_trees", "numba")],
)
def test_a_member_imports_only_its_own_learner(model, needed):
    learners = [
        "numba",
        "xgboost",
        "sklearn.ensemble",
        "sklearn.linear_model",
        "sklearn.svm",
    ]
    program = f"""
import sys
from deferlab.data.synthetic import Condition
from deferlab.data.synthetic import generate
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe

train_member(generate(Condition(60, 0.5, 1.0)), Recipe({model!r}, {{}}), 0)
print(*(name for name in {learners} if name in sys.modules))
"""
    imported = subprocess.check_output(
        [sys.executable, "-c", program], text=True
    ).split()
    # scikit-learn's logistic regression imports its SVM module.
    assert set(imported) - {"sklearn.svm"} == {needed}


@pytest.mark.slow
def test_a_damaged_cache_of_kernels_is_made_again(tmp_path):
    program = """
import numpy as np
from deferlab.ensemble.kernels.boosting import _log_odds
print(f"{_log_odds(np.float32(0.2)):.4f}")
"""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def run():
        return float(
            subprocess.check_output([sys.executable, "-c", program], env=variables)
        )

    # The logarithm of 0.2 / 0.8.
    assert run() == -1.3863
    for suffix in ("nbc", "nbi"):
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:50])
        assert run() == -1.3863
        assert path.stat().st_size > 50
