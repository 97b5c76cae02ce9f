"""Choosing the patients who set the cut-offs, and whom the model must therefore never
see.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.checks import Flags, Integers
from deferlab.selective.levels import level_keys


def held_back(
    label: Integers, patient: Integers, *, share: float, level: ArrayLike | None = None
) -> Flags:
    """Mark the rows of the first patients of each outcome, within each level.

    Parameters
    ----------
    label : array of 0 and 1
        One positive row makes a patient positive.
    patient : array
        Each row's patient, numbered from 0. The lowest numbers are held back, so they
        must have been given at random.
    share : float
        The share of the patients of each outcome and level to hold back.
    level : array, default=None
        Each row's subgroup, for limits in every level.
    """
    keys = "" if level is None else level_keys(level, len(label))
    rows = pd.DataFrame({"label": label, "level": keys})
    patients = rows.groupby(patient).agg({"label": "max", "level": "first"})
    strata = patients.groupby(["label", "level"])
    n_held = np.round(share * strata["label"].transform("size"))
    return (strata.cumcount() < n_held).to_numpy()[patient]
