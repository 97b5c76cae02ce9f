"""A user's program, written against release 33e4afe.

It writes its results to the folder `out`.

`expected/` holds what that release wrote. Neither this file nor those may change.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab import (
    SelectiveClassifier,
    compare_methods,
    decompose,
    defer,
    entropy,
    h_tau,
    rejection_curves,
)

COMMANDS = [
    "evaluate cohort.csv --outcome outcome --positive relapse --negative stable "
    "--probability risk "
    "--tau 0.25 --group family --resamples 40 --seed 3 --out out/evaluate",
    "triage cohort.csv --probability risk --tau 0.25 --rate 0.2,0.5 --seed 1 "
    "--out out/rates.csv",
    "triage cohort.csv --probability risk --tau 0.25 --capacity 31 "
    "--out out/capacity.csv",
    "decompose members.npy --labels labels.npy --critical 2 --resamples 10 --seed 5 "
    "--out out/decompose",
]


def save(table, name):
    pd.DataFrame(table).to_csv(f"out/{name}.csv", index=False)


Path("out").mkdir()
cohort = pd.read_csv("cohort.csv")
y, p = cohort["outcome"] == "relapse", cohort["risk"]

patients = {
    "entropy": entropy(p),
    "h_tau": h_tau(p, tau=0.25),
    "ccr": defer(p, 0.25, 0.3),
    "pair": defer(p=p, tau=0.25, rate=(0.1, 0.6), method="margin_ccr", seed=7),
    "random": defer(p, 0.25, 0.3, "random_ccr", 2),
}
save(patients, "patients")
save(
    rejection_curves(y, p, 0.25, rates=[0, 0.3], methods=["margin", "h_total_ccr"]),
    "curves",
)
save(
    compare_methods(y=y, p=p, tau=0.25, resamples=30, seed=1, rates=[0, 0.2, 0.5]),
    "areas",
)

model = SelectiveClassifier(
    rate=(0.2, 0.4), tau=0.3, cv=3, pos_label="relapse", random_state=1
)
features = cohort[["age", "marker"]]
model.fit(features, cohort["outcome"], groups=cohort["family"])
save(
    {"predicted": model.predict(features), "deferred": model.defer(features)},
    "classifier",
)

scores = decompose(np.load("members.npy"), critical=[1, 2], ddof=1)
save(scores.assign(policy=scores.advice.policy, reason=scores.advice.reason), "scores")

for command in COMMANDS:
    subprocess.run(
        [Path(sys.executable).with_name("deferlab"), *command.split()], check=True
    )
