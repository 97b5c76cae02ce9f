"""`deferlab evaluate --by` on 100,000 rows, beside another checkout's `evaluate`
without `--by`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 100_000
COMMAND = "evaluate in.csv --outcome y --probability p --out out"


def cpu_seconds(checkout: Path, options: str, folder: str) -> float:
    process = subprocess.Popen(
        [
            sys.executable,
            "-c",
            "from deferlab.cli import main; main()",
            *options.split(),
        ],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{options} failed in {checkout}"
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{options}: {seconds:.1f} CPU seconds, {usage.ru_maxrss / 1024:.0f} MB")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="A checkout of another release.")
    other = parser.parse_args().other
    rng = np.random.default_rng(0)
    p = rng.beta(1, 7, ROWS)
    table = {
        "y": (rng.random(ROWS) < p).astype(int),
        "p": p,
        "site": rng.integers(10, size=ROWS),
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(table).to_csv(Path(folder, "in.csv"), index=False)
        theirs = cpu_seconds(other, COMMAND, folder)
        ours = cpu_seconds(Path(__file__).parents[1], f"{COMMAND} --by site", folder)
    print(f"Ratio: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
