"""The command `monitor` on outcomes that come late, or never.

Usage: late_outcomes.py [RUNS]

Each run makes a year's list of 3,650 patients under a rule that is exactly at both of
its limits, and gives it to the command. A death is known after 1 to 60 days, and a
survival after 60. Only the page is left undrawn.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from deferlab.cli import app
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Basis, Request

PATIENTS = 3650
WAIT = 60
# The classes' scores are normal, and lie this far apart for an AUROC of 0.8.
APART = 2**0.5 * ndtri(0.8)
RULE = Cutoffs(
    low=float(expit(APART + ndtri(0.1))),
    high=float(expit(ndtri(0.75))),
    asked=Request(missed=0.1, false_alarm=0.25, confidence=0.95),
    basis=Basis(positives=100, negatives=900, patients=1000),
)
# The flags that each way of recording the outcomes calls for.
CASES = {
    "late": f"--wait {WAIT}",
    "late, with no --wait": "",
    "a register of deaths": f"--wait {WAIT} --others-negative",
    "the cleared are never followed up": f"--wait {WAIT}",
    "a register that lacks the cleared": f"--wait {WAIT} --others-negative",
}


def exit_status(case: str, seed: int) -> int:
    rng = np.random.default_rng(seed)
    died = rng.random(PATIENTS) < 0.1
    decision = RULE.decide(expit(rng.normal(size=PATIENTS) + APART * died))
    day = rng.integers(365, size=PATIENTS)
    is_known = (
        day + np.where(died, rng.integers(1, WAIT + 1, PATIENTS), WAIT) <= day.max()
    )
    if "register" in case:
        is_known &= died
    if "cleared" in case:
        is_known &= decision != "clear"
    table = pd.DataFrame(
        {
            "patient": np.arange(PATIENTS),
            "seen": np.datetime64("2027-01-01") + day,
            "decision": decision,
            "deferlab_rule": f"cutoffs={RULE.id}",
        }
    )
    outcomes = table[["patient"]].assign(died=died.astype(int))[is_known]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table.to_csv("list.csv", index=False)
        outcomes.to_csv("outcomes.csv", index=False)
        RULE.save(Path("c.json"))
        command = (
            "monitor list.csv --cutoffs c.json --outcomes outcomes.csv --outcome died "
            f"--id patient --date seen --out out {CASES[case]}"
        )
        with (
            mock.patch("deferlab.report.monitor_page.write"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            return app(command.split(), standalone_mode=False)


def main(runs: int = 1000) -> None:
    for case in CASES:
        statuses = pd.Series([exit_status(case, seed) for seed in range(runs)])
        shares = statuses.value_counts(normalize=True).sort_index()
        found = ", ".join(
            f"{share:.1%} exit with {status}" for status, share in shares.items()
        )
        print(f"{case}: {found}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
