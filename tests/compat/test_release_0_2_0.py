"""A model and cut-offs that version 0.2.0 stored still make the list that they made then."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

RELEASE = Path(__file__).parent / "0.2.0"
DEFERLAB = Path(sys.executable).with_name("deferlab")


def test_its_model_and_cutoffs(tmp_path):
    arguments = "predict clinic.model patients.csv --cutoffs cutoffs.json --out"
    subprocess.run([DEFERLAB, *arguments.split(), tmp_path / "list.csv"], cwd=RELEASE, check=True)
    expected = pd.read_csv(RELEASE / "list.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "list.csv"), expected, rtol=0, atol=1e-7)
