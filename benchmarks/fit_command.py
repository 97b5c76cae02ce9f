"""The CPU time and memory of `deferlab fit`. Usage: fit_command.py [OTHER_CHECKOUT]

The cohort has 30 columns, of which 5 are categories. With an installed clone of an
earlier release, its `deferlab run fit` gets the same 5,000 rows. Each command runs
twice, and the second run counts, so that nothing is being compiled.
"""

import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

cost = runpy.run_path(str(Path(__file__).with_name("fitted_model.py")))["cost"]
FIT = "fit cohort.csv --outcome died --missed 10% --false-alarm 25% --out cohort.model"
ENTRY = {"name": "c", "file": "cohort.csv", "outcome": "died"}


def write_cohort(n: int, folder: Path) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n, 25)).round(3)).add_prefix("x")
    table["died"] = 1 * (rng.random(n) < expit(table.iloc[:, :6].sum(axis=1) / 2 - 2.5))
    for place in range(5):
        table[f"code{place}"] = rng.choice(["a", "b", "c"], n)
    table.to_csv(folder / "cohort.csv", index=False)


def main(other: str | None = None) -> None:
    program = Path(sys.executable).with_name("deferlab")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cohort(5000, folder)
        small, peak = [cost([program, *FIT.split()], folder) for _ in range(2)][1]
        print(f"5,000 rows: {small:.1f} s, {peak:.0f} MB", flush=True)
        if other:
            limits = {"limits": {"missed": 0.1, "false_alarm": 0.25}}
            (folder / "c.yaml").write_text(json.dumps({"cohorts": [ENTRY | limits]}))
            command = [Path(other).resolve() / ".venv/bin/deferlab"]
            for _ in range(2):
                shutil.rmtree(folder / "results", ignore_errors=True)
                theirs, peak = cost(
                    [*command, "run", "fit", "--configfile", "c.yaml"], folder
                )
            print(
                f"Other checkout: {theirs:.1f} s, {peak:.0f} MB, ratio "
                f"{small / theirs:.2f}"
            )
        write_cohort(50_000, folder)
        large, peak = cost([program, *FIT.split()], folder)
        print(
            f"50,000 rows: {large:.1f} s, {peak:.0f} MB, which is {large / small:.1f} "
            "times as much"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
