"""`deferlab evaluate --classes` with 200 resamples, for few classes and for many."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from evaluate import cpu_seconds
from scipy.special import softmax

COMMAND = "evaluate in.csv --outcome y --classes p_* --resamples 200 --out out"

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for rows, classes in ((10_000, 10), (50_000, 100)):
        y = rng.integers(classes, size=rows)
        p = softmax(3 * np.eye(classes)[y] + rng.normal(size=(rows, classes)), axis=1)
        with tempfile.TemporaryDirectory() as folder:
            table = pd.DataFrame(p, dtype=np.float32).add_prefix("p_").assign(y=y)
            table.to_csv(Path(folder, "in.csv"), index=False)
            print(f"{rows:,} rows of {classes} classes")
            cpu_seconds(Path(__file__).parents[1], COMMAND, folder)
