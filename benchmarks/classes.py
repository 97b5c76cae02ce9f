"""`deferlab evaluate --classes` with 200 resamples, for few classes and for many."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

COMMAND = "evaluate in.csv --outcome y --classes p_* --resamples 200 --out out"


def measure(folder: str) -> None:
    """Run the command in `folder`, and print its CPU time and its peak memory."""
    process = subprocess.Popen(
        [Path(sys.executable).with_name("deferlab"), *COMMAND.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "the command failed"
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{seconds:.1f} CPU seconds, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for rows, classes in ((10_000, 10), (50_000, 100)):
        y = rng.integers(classes, size=rows)
        p = softmax(3 * np.eye(classes)[y] + rng.normal(size=(rows, classes)), axis=1)
        with tempfile.TemporaryDirectory() as folder:
            table = pd.DataFrame(p, dtype=np.float32).add_prefix("p_").assign(y=y)
            table.to_csv(Path(folder, "in.csv"), index=False)
            print(f"{rows:,} rows of {classes} classes")
            measure(folder)
