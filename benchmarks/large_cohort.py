"""The cost of large cohorts: `large_cohort.py costs`, or `large_cohort.py memory`.

`costs` times one member of each learner, from which `deferlab.launch.workload`
estimates a run. `memory` takes 100,000 rows, with a code of 1,900 levels, through
`pooled` and `fit`.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab.config import resolve
from deferlab.data.dataset import Dataset
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe

CONFIG = """
splits: 1
models: [logistic]
cohorts: [{name: large, file: large.csv, outcome: died, limits: {missed: 0.1}}]
"""


def cohort(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Thirty columns, and 5% positives."""
    rng = np.random.default_rng(0)
    label = (rng.random(rows) < 0.05).astype(int)
    values = rng.normal(size=(rows, 30)) + 0.2 * label[:, None]
    return pd.DataFrame(values.round(3)).add_prefix("x"), label


def costs() -> None:
    for preset, sizes in (("quick", (200, 5000, 20_000)), ("paper", (2500,))):
        training = resolve({"preset": preset}).training()
        for model in training["models"]:
            for rows in sizes:
                started = time.process_time()
                train_member(
                    Dataset("", *cohort(rows), 0.05), Recipe.of(training, model), 0
                )
                print(
                    f"{preset}, {model}, {rows} rows: "
                    f"{time.process_time() - started:.2f} s"
                )


def memory() -> None:
    features, label = cohort(100_000)
    features["x0"] = [
        f"D{k}" for k in np.random.default_rng(1).integers(1900, size=len(label))
    ]
    with tempfile.TemporaryDirectory() as folder:
        features.assign(died=label).to_csv(Path(folder, "large.csv"), index=False)
        Path(folder, "large.yaml").write_text(CONFIG)
        command = [Path(sys.executable).with_name("deferlab"), "run", "pooled", "fit"]
        subprocess.run([*command, "--configfile", "large.yaml"], cwd=folder, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{sum(used[:2]):.0f} CPU seconds, and {used.ru_maxrss / 1e6:.1f} GB in the "
        "largest job"
    )


if __name__ == "__main__":
    {"costs": costs, "memory": memory}[sys.argv[1]]()
