"""What release 444db85 made from a censored cohort, with a third label that is not
assigned.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from deferlab import load_model
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.verify_archive import verify

STORED = Path(__file__).with_name("444db85_censored")


@pytest.fixture(autouse=True)
def _copy(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_its_archive_opens_with_the_config_that_made_it():
    program = Path(sys.executable).with_name("deferlab")
    words = (
        "run pooled --configfile study.yaml --config predictions=archive "
        "archive=archive"
    )
    subprocess.run([program, *words.split()], check=True)
    pooled = pd.read_parquet("results/quick-archive/pooled/Liver.parquet")
    pd.testing.assert_frame_equal(pooled, pd.read_parquet("pooled.parquet"), atol=1e-6)


def test_its_members_are_trained_again_on_the_same_rows():
    assert verify(Archive("archive"), per_model=2, seed=0)["agrees"].all()


@pytest.mark.filterwarnings("ignore")
def test_its_model_gives_the_same_probabilities_and_calls_its_limit_a_target():
    model = load_model("Liver.model")
    listed = model.predict(pd.read_csv("cohort.csv"))
    assert listed["probability"].tolist() == pytest.approx(
        pd.read_csv("list.csv")["probability"].tolist()
    )
    assert "The targets are that at most 20%" in repr(model)
