"""Why the lack of an alarm may mean nothing.

Each cause is a sentence with its remedy.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import bdtr

from deferlab.checks import Flags, Integers
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR
from deferlab.selective.verdicts import LIMIT_NAMES
from deferlab.triage.evidence import Visits

NONE_DUE = (
    "No patient was seen long enough before the latest date for their outcome to be "
    "certain. Monitor again when there are later lists."
)
_LATEST_CLEARED = 200
_MOST_BLANK = 0.2
_BY_CHANCE = 0.001
# So many positives are expected among the patients in whom none may be found.
_EXPECTED_POSITIVES = 20
_POSITIVES_IN_A_REGISTER = 100


def find_blind_spot(
    cutoffs: Cutoffs,
    visits: Visits,
    *,
    rows_by_level: dict[str, Flags],
    summary: pd.DataFrame,
    others_negative: bool,
) -> str | None:
    """Give the first reason why these due rows could hide a broken limit, if there is
    one.
    """
    patients = visits.take(visits.is_first)
    for level, rows in rows_by_level.items():
        of_level = visits.take(rows & visits.is_first & (visits.decision == CLEAR))
        where = _where(cutoffs, level)
        cause = _cleared_are_blank(of_level, where) or _too_few_drawn(of_level, where)
        if cause:
            return cause
    return (
        _second_look_alarms(cutoffs, summary)
        or _no_positives(cutoffs, patients)
        or (_register_lacks_the_cleared(cutoffs, patients) if others_negative else None)
    )


def _cleared_are_blank(cleared: Visits, where: str) -> str | None:
    followed = cleared.take(cleared.is_followed)
    y = followed.y[_latest(followed.batch, _LATEST_CLEARED)]
    n_blank = np.isnan(y).sum()
    if not n_blank or n_blank / len(y) <= _MOST_BLANK:
        return None
    return (
        f"Of the latest {len(y):,} cleared patients{where} who should be followed up, "
        f"{n_blank:,} have no outcome, and any misses would be among those. Follow "
        "them up. If outcomes take time to come, give --wait, and if only the "
        "positives are recorded, add --others-negative."
    )


def _too_few_drawn(cleared: Visits, where: str) -> str | None:
    """Find an audit that lost patients, who leave no blank if no draw was recorded."""
    if not len(cleared.y):
        return None
    share = cleared.audit_share.mean()
    latest = _latest(cleared.batch, math.ceil(_LATEST_CLEARED / share))
    is_drawn = cleared.is_followed[latest]
    if bdtr(is_drawn.sum(), len(is_drawn), (1 - _MOST_BLANK) * share) >= _BY_CHANCE:
        return None
    return (
        f"Of the latest {len(is_drawn):,} cleared patients{where}, only "
        f"{is_drawn.sum():,} were followed up, where the audit should draw "
        f"{share:.0%}. Follow up the rest of the draw, or correct --audit."
    )


def _second_look_alarms(cutoffs: Cutoffs, summary: pd.DataFrame) -> str | None:
    alarms = summary.dropna(subset="second_alarm_row").sort_values("second_alarm_row")
    if alarms.empty:
        return None
    limits = " and ".join(
        f"on {LIMIT_NAMES[row.measure]}{_where(cutoffs, row.level)}"
        for row in alarms.itertuples()
    )
    return (
        f"The limit {limits} may be broken: the evidence reaches the alarm once blank "
        "outcomes are left out, and patients who came back count again with their new "
        "outcome. Fill in the blanks, and look at the patients who came back. If each "
        "list numbers its patients afresh, leave out --id."
    )


def _no_positives(cutoffs: Cutoffs, patients: Visits) -> str | None:
    if not cutoffs.basis.positives:
        return None
    n_latest = math.ceil(
        _EXPECTED_POSITIVES * cutoffs.basis.patients / cutoffs.basis.positives
    )
    y = patients.y[_latest(patients.batch, n_latest)]
    if len(y) < n_latest or (y == 1).any():
        return None
    expected = len(y) * cutoffs.basis.positives / cutoffs.basis.patients
    return (
        f"None of the latest {len(y):,} patients is positive, where about "
        f"{expected:,.0f} were expected. Check that the outcomes are up to date, and "
        "that the positive label is right."
    )


def _register_lacks_the_cleared(cutoffs: Cutoffs, patients: Visits) -> str | None:
    decisions = patients.decision[patients.y == 1]
    if (
        not cutoffs.can_clear
        or len(decisions) < _POSITIVES_IN_A_REGISTER
        or (decisions == CLEAR).any()
    ):
        return None
    return (
        f"None of the {len(decisions):,} positives was a cleared patient. A cautious "
        "rule can do that, but so does a register that stops at the hospital's door. "
        "Check that the outcomes cover the patients who were cleared."
    )


def _latest(batch: Integers, n: int) -> Flags:
    """Mark whole batches, back from the last, until they hold `n` rows or there are no
    more.
    """
    if len(batch) <= n:
        return np.ones(len(batch), bool)
    return batch >= np.partition(batch, -n)[-n]


def _where(cutoffs: Cutoffs, level: str) -> str:
    return f" where {cutoffs.by} is {level}" if level else ""
