"""The CPU time to save TRACE's model under `paper`, and to score patients with it.

Usage: fitted_model.py [OTHER_CHECKOUT], where that is an installed clone of release c45b3f3.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from deferlab.config import WORKFLOW, resolve
from deferlab.data.cohorts import build_cohort

# Each checkout opens the model that its own workflow fitted, and saves it again.
SAVE = """
import sys, time
from deferlab.model.model_file import load_model, save_model
model, started = load_model(sys.argv[1]), time.process_time()
save_model(model, "again.model")
print(time.process_time() - started)
"""
MODEL = "results/paper/models/TRACE.model"


def cost(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """CPU seconds, and the peak memory in MB."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(checkout: Path, folder: Path, sizes: list[int]) -> list[float]:
    """The seconds to save, and to score each number of patients."""
    deferlab, python = checkout / ".venv/bin/deferlab", checkout / ".venv/bin/python"
    cost([deferlab, "run", MODEL, "--config", "preset=paper"], folder)
    seconds = [float(subprocess.check_output([python, "-c", SAVE, MODEL], cwd=folder))]
    megabytes = (folder / MODEL).stat().st_size / 1e6
    print(f"{checkout}: the file has {megabytes:.1f} MB, and saving takes {seconds[0]:.1f} s")
    features = build_cohort(resolve({}).cohorts[0]).features
    for n in sizes:
        features.sample(n, replace=True, random_state=0).to_csv(folder / "new.csv", index=False)
        used, peak = cost([deferlab, "predict", MODEL, "new.csv", "--out", "list.csv"], folder)
        print(f"predict for {n:,} patients: {used:.1f} s, {peak:.0f} MB", flush=True)
        seconds.append(used)
    return seconds


def main(other: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as here, tempfile.TemporaryDirectory() as there:
        ours = measure(WORKFLOW, Path(here), [1000, 100_000])
        if other:
            theirs = measure(Path(other).resolve(), Path(there), [1000])
            saving, scoring = theirs[0] / ours[0], theirs[1] / ours[1]
            print(f"Saving is {saving:.1f} times as fast, and predict {scoring:.1f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
