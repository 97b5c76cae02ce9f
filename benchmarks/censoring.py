"""Whether the limits hold under censoring, through `deferlab.fit`.

Usage: censoring.py [RUNS]

A cohort has 3,000 patients, of whom about a quarter have the event within 52 weeks. The
sickest have it soonest. A rule's true shares are taken from 20,000 new, uncensored
patients. `censoring.py speed` times the command `cutoffs` instead.
"""

import runpy
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import deferlab

MISSED = 0.10
FALSE_ALARM = 0.25
FEATURES = ["severity", "age", "noise"]
RANDOM = (
    "light censoring",
    "heavy censoring",
    "staggered entry",
    "a competing event",
    "patients with several rows",
)
DEPENDENT = "the sicker are censored sooner"
CASES = (*RANDOM, DEPENDENT)


def draw(case: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Give the features, what was observed, and the `truth` at the horizon."""
    severity, age = rng.normal(size=(2, n))
    censored_at = {
        "light censoring": rng.exponential(5, n),
        "heavy censoring": rng.exponential(0.75, n),
        "staggered entry": rng.uniform(0, 1.5, n),
        DEPENDENT: rng.exponential(2 * np.exp(-0.4 * severity)),
    }.get(case, rng.exponential(1.5, n))
    patient = np.arange(n)
    if case == "patients with several rows":
        patient = patient.repeat(rng.integers(1, 4, n))
        severity = severity[patient] + rng.normal(0, 0.3, len(patient))
        age = age[patient]
    event_at = rng.exponential(np.exp(1.8 - 1.3 * severity - 0.3 * age))
    competing_at = (
        rng.exponential(3 * np.exp(-age)) if case == "a competing event" else np.inf
    )
    # Whole weeks, so that many times tie. An event in the week of censoring is still
    # seen.
    ends = np.ceil(
        52 * np.array(np.broadcast_arrays(event_at, competing_at, censored_at[patient]))
    )
    return pd.DataFrame(
        {
            "patient": patient,
            "severity": severity,
            "age": age,
            "noise": rng.normal(size=len(patient)),
            "weeks": ends.min(axis=0),
            "status": np.array(["event", "competing", "censored"])[ends.argmin(axis=0)],
            "truth": (ends[0] <= 52) & (ends[0] <= ends[1]),
        }
    )


def fit(case: str, cohort: pd.DataFrame, **options: object) -> object:
    return deferlab.fit(
        cohort.drop(columns="truth"),
        outcome="status",
        positive="event",
        negative="censored",
        competing=["competing"] if case == "a competing event" else [],
        time="weeks",
        horizon=52,
        **{"group" if "rows" in case else "id": "patient"},
        missed=MISSED,
        false_alarm=FALSE_ALARM,
        **options,
    )


def one_run(case: str, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, CASES.index(case)])
    try:
        model = fit(case, draw(case, 3000, rng), estimator=LogisticRegression())
    except deferlab.InputError:
        return {"refused": 1}
    new = draw(case, 20_000, rng)
    decision = model.cutoffs.decide(model.probability(new[FEATURES].to_numpy()))
    truth = new["truth"]
    missed = pd.Series(decision == "clear")[truth].groupby(new["patient"]).max().mean()
    flagged = pd.Series(decision == "flag")[~truth].groupby(new["patient"]).max().mean()
    return {
        "refused": 0,
        "called targets": float("The targets are" in repr(model)),
        "both limits held": float(missed <= MISSED and flagged <= FALSE_ALARM),
        "someone is cleared": float((decision == "clear").any()),
    }


def simulate(case: str, runs: int) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.DataFrame(one_run(case, seed) for seed in range(runs)).mean()


def risk_error(case: str, **options: object) -> float:
    """Give the mean predicted risk less the true one, for a cohort of 30,000
    patients.
    """
    rng = np.random.default_rng([0, CASES.index(case)])
    with warnings.catch_warnings(action="ignore"):
        model = fit(case, draw(case, 30_000, rng), **options)
    new = draw(case, 30_000, rng)
    return model.probability(new[FEATURES].to_numpy()).mean() - new["truth"].mean()


def speed() -> None:
    cost = runpy.run_path(str(Path(__file__).with_name("fitted_model.py")))["cost"]
    command = (
        "cutoffs risks.csv --outcome status --positive event --time weeks --horizon 52 "
        "--probability risk --missed 10% --out c.json"
    )
    with tempfile.TemporaryDirectory() as name:
        for n in (10_000, 100_000, 1_000_000):
            table = draw("staggered entry", n, np.random.default_rng(0))
            table["risk"] = table["severity"].rank(pct=True).round(6)
            table[["patient", "weeks", "status", "risk"]].to_csv(
                f"{name}/risks.csv", index=False
            )
            program = Path(sys.executable).with_name("deferlab")
            seconds, peak = cost([program, *command.split()], Path(name))
            print(f"{n:,} rows: {seconds:.1f} s, {peak:.0f} MB", flush=True)


def main(runs: int = 300) -> None:
    for case in CASES:
        shares = ", ".join(
            f"{name} {share:.1%}" for name, share in simulate(case, runs).items()
        )
        print(f"{case}, {runs} runs: {shares}", flush=True)
    for case in RANDOM:
        print(
            f"{case}: the default model's mean risk is off by {risk_error(case):+.4f}",
            flush=True,
        )


if __name__ == "__main__":
    speed() if sys.argv[1:] == ["speed"] else main(*map(int, sys.argv[1:]))
