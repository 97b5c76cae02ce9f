"""One claim of the paper, and when our value is near enough to bear it out.

Tolerances come from the size of the test sets, not from our results: where a prior of
0.10 leaves about ten kept positives, one patient moves a sensitivity by 0.10, and a
slope over half the rates by twice that. Specificity rests on hundreds of patients.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

# The tolerances.
SENSITIVITY = 0.10
SLOPE = 0.20
SPECIFICITY = 0.05
MEAN_ERROR = 0.05
# Each open cohort, and the paper's cohort whose prior it shares.
STAND_INS = {"TRACE": "MS", "GBSG2": "PD", "cost": "AD"}
# The kinds of row. Only a rerun has the authors' data, and so can contradict their
# numbers.
RERUN = "rerun"
STARRED = "starred trial"
TRIAL = "trial"
OURS = "ours"
KINDS = {
    RERUN: "Reruns of the authors' synthetic data",
    STARRED: "Table 2's starred comparisons, on other cohorts",
    TRIAL: "Other claims about its cohorts, on other cohorts",
    OURS: "Our own questions",
}
# Every claim depends on the keys of training, but only some on each of these.
_KEYS_OF_EVALUATION = {
    "headline_rate",
    "rates",
    "resamples",
    "bootstrap_seed",
    "asymmetry_bins",
}
NOT_PRINTED = "not in the paper"
HOLDS = "holds"
UNCLEAR = "unclear"
FAILS = "does not hold"
NOT_RUN = "not run"
VERDICTS = (HOLDS, UNCLEAR, FAILS, NOT_RUN)


class Claim(NamedTuple):
    """What the paper says, beside what this run found.

    `agrees` is None if `ours` settles nothing, or is blank because the run lacks it.
    """

    claim: str
    paper: str
    ours: str = ""
    agrees: bool | None = None
    tolerance: str = ""
    kind: str = RERUN
    # Why it was not judged, if the run changed a setting that it depends on.
    reason: str = ""
    # The config's keys of evaluation that it depends on.
    keys: tuple[str, ...] = ()

    def depends_on(self, key: str) -> bool:
        """Say whether another value of this config key makes it another claim."""
        return key in self.keys or key not in _KEYS_OF_EVALUATION


def near(claim: str, paper: float, ours: float | None, tolerance: float) -> Claim:
    """Judge a value by its distance from the paper's. An undefined one does not agree.

    `ours` is None if the run lacks the condition.
    """
    if ours is None:
        return Claim(claim, f"{paper:.2f}", tolerance=f"{tolerance:.2f}")
    shown = "undefined" if np.isnan(ours) else f"{ours:z.3f}"
    agrees = bool(abs(ours - paper) <= tolerance)
    return Claim(
        claim, f"{paper:.2f}", ours=shown, agrees=agrees, tolerance=f"{tolerance:.2f}"
    )


def mean_at(values: pd.Series, *cells: tuple[object, ...]) -> float | None:
    """Average over some cells, or give None unless every one of them ran."""
    ran = all(cell in values.index for cell in cells)
    return float(values.loc[list(cells)].mean()) if ran else None


def all_near(
    claim: str, paper: Sequence[float], ours: Sequence[float | None], tolerance: float
) -> Claim:
    """Judge a claim of several values, which holds only if each does."""
    each = [near(claim, *pair, tolerance) for pair in zip(paper, ours, strict=True)]
    joined = Claim(
        claim, ", ".join(one.paper for one in each), tolerance=each[0].tolerance
    )
    if any(one.agrees is None for one in each):
        return joined
    agrees = all(one.agrees for one in each)
    return joined._replace(ours=", ".join(one.ours for one in each), agrees=agrees)


def place(cohort: str, title: str | None = None) -> str:
    """Name an open cohort with the private one that it stands in for."""
    return f"{title or cohort} (for {STAND_INS[cohort]})"
