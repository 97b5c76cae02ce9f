"""The paper's claims beside our values, as one table with a verdict for each."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from deferlab.studies.imbalance.claim import (
    FAILS,
    HOLDS,
    NOT_RUN,
    STAND_INS,
    UNCLEAR,
    Claim,
)
from deferlab.studies.imbalance.cohort_claims import cohort_claims
from deferlab.studies.imbalance.grid_claims import (
    asymmetry_claims,
    phase_claims,
    scaling_claims,
)

_STAND_IN_NAMES = {
    "TRACE": "TRACE (heart attack)",
    "GBSG2": "GBSG2 (breast cancer)",
    "cost": "COST (stroke)",
}


_PRIVATE = {
    "MS": "multiple sclerosis (MS)",
    "PD": "Parkinson's disease (PD)",
    "AD": "Alzheimer's disease (AD)",
}


def claims(
    printed: pd.DataFrame,
    summary: pd.DataFrame,
    asymmetry: pd.DataFrame,
    areas: pd.DataFrame,
    curves: pd.DataFrame,
    own_generator: bool = False,
    changed: Collection[str] = (),
) -> pd.DataFrame:
    """Judge each of the paper's claims by this run's results.

    `printed` has the paper's Figs 3 and C1. `areas` and `curves` are the open cohorts'.

    `changed` has the config keys whose values are neither the paper's nor the preset's.
    """
    rows = [
        *_depending(phase_claims(summary, printed), on=("headline_rate",)),
        *scaling_claims(summary),
    ]
    if own_generator:
        # Other data than the paper's cannot test what it says of its grid.
        rows = [row._replace(ours="", agrees=None) for row in rows]
        asymmetry = asymmetry[asymmetry["dataset"].isin(STAND_INS)]
    rows += _depending(asymmetry_claims(asymmetry), on=("asymmetry_bins",))
    if len(areas):
        rows += _depending(cohort_claims(areas, curves), on=("rates",))
    table = pd.DataFrame([_unless_changed(row, changed) for row in rows]).drop(
        columns="keys"
    )
    unsettled = np.where(table["ours"] == "", NOT_RUN, UNCLEAR)
    settled = table["agrees"].map({True: HOLDS, False: FAILS})
    return table.assign(verdict=np.where(settled.isna(), unsettled, settled))


def stand_ins_note(cohorts: Sequence[str]) -> str:
    """Say which of the paper's cohorts each of these open ones stands in for.

    >>> stand_ins_note([])
    ''
    """
    pairs = [
        f"{_STAND_IN_NAMES[name]} stands in for {_PRIVATE[STAND_INS[name]]}"
        for name in cohorts
    ]
    if not pairs:
        return ""
    return (
        "The paper's cohorts are private, so open cohorts of other diseases, with a "
        f"similar prevalence, take their place: {'; '.join(pairs)}."
    )


def _depending(rows: Iterable[Claim], *, on: tuple[str, ...]) -> list[Claim]:
    return [row._replace(keys=(*row.keys, *on)) for row in rows]


def _unless_changed(row: Claim, changed: Collection[str]) -> Claim:
    keys = [key for key in changed if row.depends_on(key)]
    if not keys:
        return row
    return row._replace(
        ours="", agrees=None, reason=f"the run changed {', '.join(keys)}"
    )
