"""`deferlab.fit` with a user's pipeline: its limits, and its page's interval.

Usage: own_estimator.py [RUNS]

The model is weak: the classes lie 0.5 apart. A fifth of 1,200 patients are positive. A
rule's true shares are taken from 30,000 new patients, who count once each, by their
worst row.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import deferlab

MISSED = 0.10
FALSE_ALARM = 0.25
CASES = (
    "a weak model",
    "repeated patients, and a forest",
    "a strong model",
    "limits by ward",
)


def draw(case: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    died = rng.random(n) < 0.2
    apart = 2.2 if case == "a strong model" else 0.5
    table = pd.DataFrame(
        {
            "patient": np.arange(n),
            "marker": rng.normal(size=n) + apart * died,
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.normal(60, 10, n)),
            "ward": rng.choice(["general", "surgical"], n),
            "died": died,
        }
    )
    if not case.startswith("repeated"):
        return table
    visits = table.loc[table.index.repeat(rng.integers(1, 5, n))].reset_index(drop=True)
    return visits.assign(marker=visits["marker"] + rng.normal(0, 0.1, len(visits)))


def one_run(case: str, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, CASES.index(case)])
    encoding = make_column_transformer(
        (OneHotEncoder(), ["ward"]), remainder=SimpleImputer()
    )
    # A forest learns its patients by heart, and so shows any leak between the two
    # parts.
    learner = (
        RandomForestClassifier(10, min_samples_leaf=15)
        if "forest" in case
        else LogisticRegression()
    )
    by = "ward" if case == "limits by ward" else None
    model = deferlab.fit(
        draw(case, 2400 if by else 1200, rng),
        outcome="died",
        group="patient",
        missed=MISSED,
        false_alarm=FALSE_ALARM,
        by=by,
        estimator=make_pipeline(encoding, learner),
    )
    new = draw(case, 30_000, rng)
    values = (
        new[["marker", "age"]].assign(ward=new["ward"] == "surgical").to_numpy(float)
    )
    decision = model.cutoffs.decide(model.probability(values), new["ward"])
    rows = new.assign(cleared=decision == "clear", flagged=decision == "flag")
    patients = rows.groupby("patient").agg(
        died=("died", "first"),
        ward=("ward", "first"),
        any_cleared=("cleared", "max"),
        all_cleared=("cleared", "min"),
        any_flagged=("flagged", "max"),
    )
    died = patients["died"]
    level = patients["ward"] if by else 0 * died
    missed = patients["any_cleared"][died].groupby(level).mean().max()
    false_alarms = patients["any_flagged"][~died].groupby(level).mean().max()
    cleared = patients["any_cleared"].where(died, patients["all_cleared"])
    interval = model.examination.flow.among_cleared
    return {
        "both limits held": float(missed <= MISSED and false_alarms <= FALSE_ALARM),
        "the interval covered": (
            float(interval.low <= died[cleared].mean() <= interval.high)
            if interval
            else np.nan
        ),
        "someone is cleared": float(interval is not None),
    }


def simulate(case: str, runs: int) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.DataFrame(one_run(case, seed) for seed in range(runs)).mean()


def main(runs: int = 300) -> None:
    for case in CASES:
        shares = ", ".join(
            f"{name} {share:.1%}" for name, share in simulate(case, runs).items()
        )
        print(f"{case}, {runs} runs: {shares}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
