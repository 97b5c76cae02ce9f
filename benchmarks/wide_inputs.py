"""CPU time of the two jobs whose cost grows with width: many columns, and many
classes.
"""

import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab import InputError, decompose
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort

rng = np.random.default_rng(0)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    with suppress(InputError):
        work()
    return time.process_time() - started


def read(columns: int, folder: Path, **dialect: str) -> float:
    table = pd.DataFrame(rng.normal(size=(200, columns)).round(3)).add_prefix("x")
    table.assign(died=np.arange(200) % 2).to_csv(
        folder / "wide.csv", index=False, **dialect
    )
    entry = Cohort(name="wide", file=str(folder / "wide.csv"), outcome="died")
    return seconds(partial(build_cohort, entry))


def study(classes: int, folder: Path) -> float:
    members = rng.dirichlet(np.ones(classes), (10, 1000))
    labels = rng.integers(classes, size=1000)
    return seconds(
        lambda: decompose(members, critical=[0, 1], labels=labels, resamples=20).write(
            folder
        )
    )


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        read(10, folder), study(3, folder)  # for the imports
        jobs = {
            "Reading 200 rows x 2,000 columns": (partial(read, 2000, folder), 3),
            "  with decimal commas": (
                partial(read, 2000, folder, sep=";", decimal=","),
                3,
            ),
            "Refusing 2,001 columns": (partial(read, 2001, folder), 3),
            "decompose, 1,000 cases x 100 classes": (partial(study, 100, folder), 10),
        }
        print("job                                   CPU s  limit  share of the limit")
        for job, (measure, limit) in jobs.items():
            cost = measure()
            print(f"{job:36} {cost:6.2f} {limit:6} {cost / limit:8.2f}", flush=True)


if __name__ == "__main__":
    main()
