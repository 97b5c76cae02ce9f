"""The CPU time to score patients with TRACE's model under `paper`.

Usage: fitted_model.py [OTHER_CHECKOUT]

With an installed clone of an earlier release, that clone fits the model, and both
checkouts score with the same file.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort
from deferlab.locations import WORKFLOW

MODEL = "results/paper/models/TRACE.model"
SET_CHILD_SUBREAPER = 36


def cost(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """Give the CPU seconds of a command and of all that it starts, and the peak memory
    in MB.
    """
    # On Linux, this makes a job that outlives its parent a child of this process.
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, first = os.wait4(process.pid, 0)
    assert status == 0, command
    usages = [first]
    with contextlib.suppress(ChildProcessError):
        while True:
            usages.append(os.wait3(0)[2])
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return seconds, max(usage.ru_maxrss for usage in usages) / 1024


def main(other: str | None = None) -> None:
    checkouts = [WORKFLOW, Path(other).resolve()] if other else [WORKFLOW]
    programs = [checkout / ".venv/bin/deferlab" for checkout in checkouts]
    features = build_cohort(resolve({}).cohorts[0]).features
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cost([programs[-1], "run", MODEL, "--config", "preset=paper"], folder)
        print(f"The file has {(folder / MODEL).stat().st_size / 1e6:.1f} MB")
        for n in (1000, 100_000):
            patients = features.sample(n, replace=True, random_state=0)
            patients.to_csv(folder / "new.csv", index=False)
            seconds = []
            for program in programs:
                used, peak = cost(
                    [program, "predict", MODEL, "new.csv", "--out", "l.csv"], folder
                )
                print(
                    f"{program}, {n:,} patients: {used:.1f} s, {peak:.0f} MB",
                    flush=True,
                )
                seconds.append(used)
            if other:
                print(
                    f"That is {seconds[0] / seconds[1]:.2f} times the other checkout's "
                    "CPU"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
