"""How often the limits hold for new patients, through the real `fit`.

Usage: guarantee.py [RUNS]

The classes lie 0.5 apart, a fifth of the patients are positive, and each file is sorted
by its first feature. A rule's true shares are taken from 10,000 new patients of each
class.
"""

import sys

import numpy as np
import pandas as pd

from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.model.training import fit_model

MISSED = 0.10
FALSE_ALARM = 0.25
SEPARATION = 0.5
FEATURES = 4
NEW = 10_000
KINDS = ("sorted", "binary", "grouped")


def draw(
    kind: str, positives: int, negatives: int, rng: np.random.Generator
) -> Dataset:
    label = np.repeat([1, 0], [positives, negatives])
    values = (
        rng.normal(size=(len(label), FEATURES))
        + label[:, None] * SEPARATION / FEATURES**0.5
    )
    patient = np.arange(len(label))
    if kind == "binary":
        values = (values > 0).astype(float)
    if kind == "grouped":
        patient = patient.repeat(rng.integers(1, 5, len(label)))
        values = values[patient] + rng.normal(0, 0.2, (len(patient), FEATURES))
    order = values[:, 0].argsort(kind="stable")
    groups = patient[order] if kind == "grouped" else None
    features = pd.DataFrame(values[order]).add_prefix("x")
    return Dataset(kind, features, label[patient][order], 0.2, groups=groups)


def one_run(
    kind: str, positives: int, recipes: list[Recipe], seed: int
) -> dict[str, float]:
    rng = np.random.default_rng([seed, positives, KINDS.index(kind)])
    limits = {"missed": MISSED, "false_alarm": FALSE_ALARM}
    entry = Cohort.model_validate(
        {"name": kind, "file": "-", "outcome": "y", "limits": limits}
    )
    model = fit_model(
        CohortData(entry, draw(kind, positives, 4 * positives, rng)), recipes
    )

    new = draw(kind, NEW, NEW, rng)
    decision = model.cutoffs.decide(
        model.probabilities(new.features.to_numpy()).mean(axis=1)
    )
    patient = np.arange(2 * NEW) if new.groups is None else new.groups
    missed = len(set(patient[(new.label == 1) & (decision == "clear")])) / NEW
    flagged = len(set(patient[(new.label == 0) & (decision == "flag")])) / NEW
    return {
        "both_held": missed <= MISSED and flagged <= FALSE_ALARM,
        "exit_closed": model.cutoffs.low is None or model.cutoffs.high is None,
        "reviewed": np.average(
            decision == "review", weights=np.where(new.label, 0.2, 0.8)
        ),
    }


def simulate(kind: str, positives: int, runs: int, models: list[str]) -> pd.Series:
    recipes = [Recipe.of(resolve({}).training(), model) for model in models]
    return pd.DataFrame(
        one_run(kind, positives, recipes, seed) for seed in range(runs)
    ).mean()


def main(runs: int = 300) -> None:
    for kind in KINDS:
        for positives in (120, 300):
            found = simulate(kind, positives, runs, ["logistic", "xgboost"])
            shares = ", ".join(f"{name} {share:.1%}" for name, share in found.items())
            print(f"{kind}, {positives} positives, {runs} runs: {shares}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
