"""What was written against release 33e4afe, or stored by it, still works and gives the
same.
"""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow
RELEASE = Path(__file__).parent / "33e4afe"
DEFERLAB = Path(sys.executable).with_name("deferlab")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "copy")


def call(folder, *command):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-4000:]


def assert_same_tables(expected, found):
    paths = list(expected.rglob("*.csv"))
    assert paths
    for path in paths:
        ours = pd.read_csv(found / path.relative_to(expected))
        if path.name == "policies.csv":
            # That release had no rows for this metric.
            ours = ours[ours["metric"] != "missed_80"].reset_index(drop=True)
        pd.testing.assert_frame_equal(
            ours, pd.read_csv(path), rtol=1e-9, atol=1e-12, obj=path.name
        )


def test_its_exports_and_command_lines(folder):
    call(folder, sys.executable, "program.py")
    assert_same_tables(RELEASE / "expected", folder / "out")


def test_its_pickled_classifier():
    model = pickle.loads((RELEASE / "classifier.pkl").read_bytes())
    features = pd.read_csv(RELEASE / "cohort.csv")[["age", "marker"]]
    expected = pd.read_csv(RELEASE / "expected/classifier.csv")
    assert model.predict(features).tolist() == expected["predicted"].tolist()
    assert model.defer(features).tolist() == expected["deferred"].tolist()


def test_its_config_and_archive(folder):
    targets = ["curves", "areas", "asymmetry", "verify"]
    config = [
        "--configfile",
        "study.yaml",
        "--config",
        "predictions=archive",
        "archive=archive",
    ]
    call(folder, DEFERLAB, "run", *targets, *config)
    results = folder / "results/smoke-archive"
    assert pd.read_csv(results / "verify.csv")["agrees"].all()

    # An archive holds float32, so the predictions are those of the run to 7 digits.
    ours = pd.read_parquet(results / "pooled/Our_clinic.parquet")
    theirs = pd.read_parquet(RELEASE / "pooled.parquet")
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-7)
    assert ours.attrs.items() >= theirs.attrs.items()
    assert (results / "metrics/Our_clinic/areas.csv").exists()


def test_its_pooled_file(folder):
    pooled = folder / "results/smoke/pooled/Our_clinic.parquet"
    pooled.parent.mkdir(parents=True)
    shutil.copy(RELEASE / "pooled.parquet", pooled)
    os.utime(pooled)
    targets = [
        f"results/smoke/metrics/Our_clinic/{t}.csv"
        for t in ("curves", "areas", "asymmetry")
    ]
    rules = ["--allowed-rules", "measure", "measure_cohort"]
    call(folder, DEFERLAB, "run", *targets, *rules, "--configfile", "study.yaml")
    assert_same_tables(
        RELEASE / "metrics/Our_clinic", folder / "results/smoke/metrics/Our_clinic"
    )
