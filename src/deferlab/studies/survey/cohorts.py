"""Every SurvSet cohort and horizon that a fixed rule admits, as data sets of many
priors.

The rule was set before any model was fitted, and must not be changed to suit a result.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.config.cohort import Cohort
from deferlab.data import survset
from deferlab.data.cohorts import from_survset
from deferlab.data.dataset import Dataset

INCIDENCES = (0.05, 0.1, 0.2, 0.3, 0.5)
FEWEST_ROWS = 200
FEWEST_IN_A_CLASS = 30
MOST_COLUMNS = 200
MOST_CENSORED = 0.3

NOT_PATIENTS = ("hdfail", "divorce", "UnempDur", "Unemployment", "scania")
# These are not a cohort sample with a true time to one event.
OTHER_DESIGNS = ("acath", "follic", "zinc")
# Judged from the columns' names, and not from codebooks.
AFTER_BASELINE = {
    "flchain": ["chapter"],
    "support2": ["sfdm2", "dnr"],
    "mgus": ["pctime", "pcdx"],
    "grace": ["los", "revasc"],
    "whas500": ["los"],
    "vlbw": ["pvh", "ivh", "ipe", "pneumo", "pda", "cld"],
    "nwtco": ["in_subcohort", "study"],
}
# The date of entry predicts who is censored, and so who is excluded.
CALENDAR = (
    "year",
    "year_tx",
    "begin",
    "sdate",
    "sample_yr",
    "dxyr",
    "birth",
    "recent",
    "week",
)


class CohortAtHorizon(NamedTuple):
    """One cohort, with the outcome at the horizon where its incidence reaches the
    target.
    """

    cohort: str
    target: float
    horizon: float
    dataset: Dataset


def cells() -> Iterator[CohortAtHorizon]:
    """Yield each cohort at each horizon that the rule admits."""
    for name in _candidates():
        table, factors = survset.load(name)
        # `load` keeps this column only where a patient has several rows.
        if table.has("pid"):
            continue
        drop = [
            *AFTER_BASELINE.get(name, []),
            *(c for c in CALENDAR if c in table.cells),
        ]
        for target, horizon in horizons(
            table.cells["time"], table.cells["event"] == 1
        ).items():
            outcome = {
                "time": "time",
                "event": "event",
                "horizon": horizon,
                "censored": "drop",
            }
            entry = Cohort.model_validate(
                {"name": name, "survset": name, **outcome, "drop": drop}
            )
            yield CohortAtHorizon(
                name,
                target,
                horizon=horizon,
                dataset=from_survset(table, factors, entry),
            )


def horizons(time: pd.Series, event: pd.Series) -> dict[float, float]:
    """Give the first time at which the Kaplan-Meier incidence reaches each usable
    target.
    """
    at_each_time = event.groupby(time).agg(["sum", "size"])
    at_risk = at_each_time["size"][::-1].cumsum()[::-1]
    incidence = 1 - (1 - at_each_time["sum"] / at_risk).cumprod()

    found = {}
    earlier = np.nan
    # Where the incidence equals a target exactly, its last bit decides between two
    # adjacent times.
    for target in (target for target in INCIDENCES if incidence.max() >= target):
        horizon = float((incidence >= target).idxmax())
        censored = (~event & (time < horizon)).sum()
        positives = (event & (time <= horizon)).sum()
        rows = len(time) - censored
        enough = (
            rows >= FEWEST_ROWS
            and min(positives, rows - positives) >= FEWEST_IN_A_CLASS
        )
        if horizon != earlier and enough and censored <= MOST_CENSORED * len(time):
            found[target] = horizon
        earlier = horizon
    return found


def _candidates() -> list[str]:
    listed = survset.catalogue()
    fits = (listed["n"] >= FEWEST_ROWS) & (
        listed["n_ohe"] + listed["n_num"] <= MOST_COLUMNS
    )
    return [
        name for name in listed.index[fits] if name not in NOT_PATIENTS + OTHER_DESIGNS
    ]
