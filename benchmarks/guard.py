"""What the guard costs on intact files, and what it catches in changed ones.

Usage: guard.py [made-up]

Each of SurvSet's cohorts is cut into random halves of its patients, three times. A
logistic model with a limit of 10% on the missed is fitted on one half, and decides for
the other. That half is then changed in one column at a time. With `made-up`, simulated
cohorts take the real ones' place.
"""

import sys
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from deferlab.config.cohort import Cohort
from deferlab.data import survset
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import InputError
from deferlab.files.reading import from_frame
from deferlab.model.fitted_model import FittedModel
from deferlab.model.training import fit_model

SMALL_FILES = 20
# A change is tried in at most this many numeric columns and as many of categories.
MOST_COLUMNS = 8
MOST_ROWS = 2000
FEWEST_OF_A_CLASS = 30


class Sample(NamedTuple):
    name: str
    table: pd.DataFrame
    categorical: list[str]


def real_cohorts() -> Iterator[Sample]:
    for name in survset.catalogue().query("n_num + n_fac < 200").index:
        table, factors = survset.load(name)
        patient = table.cells.get("pid", table.cells.index)
        had_event = table.cells["event"].groupby(patient).max()
        if min(had_event.sum(), (1 - had_event).sum()) >= FEWEST_OF_A_CLASS:
            yield Sample(name, table.cells.drop(columns="time"), factors)


def made_up_cohorts() -> Iterator[Sample]:
    for seed in range(5):
        rng = np.random.default_rng(seed)
        n = 6000
        table = pd.DataFrame(
            {
                "age": rng.normal(65, 10, n).round(),
                "lactate": rng.lognormal(0.5, 0.5, n).round(1),
                "crp": rng.lognormal(3, 0.7, n).round(),
                "albumin": rng.normal(38, 4, n).round(),
                "ward": rng.choice(
                    ["general", "surgical", "intensive"], n, p=[0.5, 0.35, 0.15]
                ),
            }
        )
        log_odds = (
            -6.2
            + 0.03 * (table["age"] - 65)
            + 3 * np.log(table["lactate"])
            + 0.5 * np.log(table["crp"])
            - 0.1 * (table["albumin"] - 38)
            + 2.5 * (table["ward"] == "intensive")
        )
        table["event"] = (rng.random(n) < expit(log_odds)).astype(int)
        yield Sample(f"made up {seed}", table, ["ward"])


def fit_on_half(sample: Sample, seed: int) -> tuple[FittedModel, pd.DataFrame]:
    """Give a model of half of the patients, and the other half's rows."""
    table = sample.table
    patient = pd.factorize(table["pid"])[0] if "pid" in table else np.arange(len(table))
    is_new = (np.random.default_rng(seed).random(patient.max() + 1) < 0.5)[patient]
    keys = {
        "name": sample.name,
        "file": "-",
        "outcome": "event",
        "categorical": sample.categorical,
        # The guard is on trial here, and not the choice of features.
        "keep": list(table.columns),
        "group": "pid" if "pid" in table else None,
        "limits": {"missed": 0.1},
    }
    entry = Cohort.model_validate(keys)
    cohort = CohortData.of(from_frame(sample.name, table[~is_new]), entry)
    model = fit_model(cohort, [Recipe("logistic", {"max_iter": 1000})])
    new = table[is_new].dropna(
        how="all", subset=[feature.name for feature in model.schema]
    )
    return model, new


def listed(model: FittedModel, table: pd.DataFrame) -> pd.DataFrame | None:
    """Give the list, or None if the file is refused."""
    try:
        return model.predict(table)
    except InputError:
        return None


def on_intact_files(
    model: FittedModel, new: pd.DataFrame, seed: int
) -> dict[str, float]:
    accepted = model.predict(new, accept=[feature.name for feature in model.schema])
    unguarded = (model.cutoffs.decide(accepted["probability"]) == "clear").sum()
    cleared = (accepted["decision"] == "clear").sum()
    small = (
        new.sample(min(20, len(new)), random_state=100 * seed + k)
        for k in range(SMALL_FILES)
    )
    return {
        "clears lost": 1 - cleared / unguarded if unguarded else np.nan,
        "half refused": listed(model, new) is None,
        "20 rows refused": np.mean([listed(model, file) is None for file in small]),
    }


def changes(
    model: FittedModel, new: pd.DataFrame
) -> Iterator[tuple[str, str, pd.Series]]:
    """Yield each change's name, its column, and the column's new values."""
    lot = np.random.default_rng(0).random(len(new))
    measured = [
        f.name for f in model.schema if f.levels is None and new[f.name].nunique() > 10
    ]
    for name in measured[:MOST_COLUMNS]:
        values = new[name].astype(float)
        for factor in (6, 1 / 6):
            yield "another unit, in all rows", name, values * factor
            yield "another unit, in half", name, values.mask(lot < 0.5, values * factor)
        for code in (0, 99):
            yield "a code for unknown, in 30%", name, values.mask(lot < 0.3, code)
            yield "a code for unknown, in 5%", name, values.mask(lot < 0.05, code)
        yield "left blank", name, values * np.nan
    for name in [feature.name for feature in model.schema if feature.levels][
        :MOST_COLUMNS
    ]:
        values = new[name].astype(object)
        yield "left blank", name, values.mask(lot >= 0)
        for level in values.value_counts().index[:2]:
            yield "a renamed level", name, values.mask(values == level, "renamed")


def on_changed_files(
    model: FittedModel, new: pd.DataFrame
) -> Iterator[dict[str, object]]:
    def share_missed(table: pd.DataFrame) -> float:
        found = listed(model, table)
        if found is None:
            return np.nan
        return (found["decision"][table["event"] == 1] == "clear").mean()

    intact = share_missed(new)
    if np.isnan(intact):
        return
    for change, name, values in changes(model, new):
        added = share_missed(new.assign(**{name: values})) - intact
        yield {"change": change, "column": name, "points added": 100 * added}


def main(kind: str = "real") -> None:
    warnings.simplefilter("ignore")
    intact = []
    changed = []
    for sample in made_up_cohorts() if kind == "made-up" else real_cohorts():
        for seed in range(3):
            try:
                model, new = fit_on_half(sample, seed)
            except InputError as error:
                print(f"{sample.name} is left out: {error}")
                break
            if model.cutoffs.low is None:
                continue
            intact.append({"cohort": sample.name} | on_intact_files(model, new, seed))
            if seed == 0:
                rows = on_changed_files(
                    model, new.sample(frac=1, random_state=0)[:MOST_ROWS]
                )
                changed += [{"cohort": sample.name} | row for row in rows]

    by_cohort = pd.DataFrame(intact).groupby("cohort").mean()
    print(
        "\n"
        f"{len(intact)} intact halves of {len(by_cohort)} cohorts that can clear "
        "someone"
    )
    print(f"Median share of the clears lost: {by_cohort['clears lost'].median():.2%}")
    print(
        pd.DataFrame(intact)
        .filter(like="refused")
        .mean()
        .map("{:.2%}".format)
        .to_string()
    )
    print(by_cohort.nlargest(5, "clears lost").round(3).to_string())

    table = pd.DataFrame(changed)
    added = table["points added"]
    outcomes = {
        "refused": added.isna(),
        "harmless": added <= 1,
        "slips through": added > 1,
    }
    print(f"\n{len(table)} changed files")
    print(pd.DataFrame(outcomes).groupby(table["change"]).sum().to_string())
    print(table.nlargest(12, "points added").round(1).to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
