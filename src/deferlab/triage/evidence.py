"""The evidence that a share is above its limit, by a test that may be repeated at any
time.

It is an e-detector (Shin, Ramdas and Rinaldo). Each of several bets is on the odds of a
hit being some ratio above the limit's. For a limit a, a watched row multiplies a bet's
wealth by

    1 + size * (is_hit - a) * scale / (a * chance)

where `chance` is that of the row being followed up. While the limit holds, this
factor's mean is at most 1. The evidence is the bets' mean wealth, plus the stake not
yet spent, and by Ville's inequality it ever reaches 1 / risk with a chance of at most
`risk`.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Flags, Floats, Integers
from deferlab.selective.curves import ratio
from deferlab.selective.cutoffs_parts import CLEAR

_ODDS_RATIOS = (1.5, 2, 3, 6)
# Half of the stake is bet within this many rows.
_HALF_STAKE = 1000
_LARGEST = 1e300


class Visits(NamedTuple):
    """The rows of some lists, each of which is one decision about one patient."""

    decision: NDArray[np.str_]
    # 1, 0, and NaN for a blank.
    y: Floats
    # The number of each row's batch, in order of time.
    batch: Integers
    # The share of the cleared that was drawn to be followed up, and who is followed up.
    audit_share: Floats
    is_followed: Flags
    # Each patient's first row, and their first with each outcome.
    is_first: Flags
    is_first_of_outcome: Flags

    def take(self, rows: Flags) -> "Visits":
        """Keep some of the rows."""
        return Visits._make(values[rows] for values in self)


class Watch(NamedTuple):
    """A share that has a limit, and what each row adds to it."""

    measure: str
    limit: float
    alarm_at: float
    # Whether the row's decision would count against the limit, if the row is watched.
    is_hit: Flags
    is_watched: Flags
    # Whether its outcome, once known, may make it a watched row.
    is_blank: Flags


def history_of(watch: Watch, visits: Visits) -> pd.DataFrame:
    """Give the counts and the evidence so far, after each batch.

    `evidence` is from first rows, and takes each blank as kindly as it can.
    `second_evidence` leaves the blanks out, and takes each patient's first row of each
    outcome.
    """
    batches, place = np.unique(visits.batch, return_inverse=True)
    chance = np.where(visits.decision == CLEAR, visits.audit_share, 1)
    is_watched = watch.is_watched & visits.is_first
    is_blank = watch.is_blank & visits.is_first
    is_counted = is_watched & watch.is_hit
    is_seen_again = watch.is_watched & visits.is_first_of_outcome

    def so_far(values: Floats | Flags) -> Floats:
        return np.bincount(place, values).cumsum()

    first_look: list[NDArray[Any]] = []
    second_look: list[NDArray[Any]] = []
    for log_factor in _log_factors(watch, visits.audit_share, chance):
        # A blank takes the smaller of its two factors, so filling it can only raise the
        # evidence.
        kindly = log_factor * is_watched + log_factor.clip(max=0) * is_blank
        first_look.append(np.bincount(place, kindly))
        second_look.append(np.bincount(place, log_factor * is_seen_again))
    columns = {
        "limit": watch.limit,
        "alarm_at": watch.alarm_at,
        "patients": so_far(visits.is_first).astype(int),
        "followed": so_far(visits.is_followed & visits.is_first).astype(int),
        "blank": so_far(is_blank).astype(int),
        "watched": so_far(is_watched).astype(int),
        "counted": so_far(is_counted).astype(int),
        "share": ratio(so_far(is_counted / chance), so_far(is_watched / chance)),
        "evidence": _evidence(first_look, so_far(visits.is_first)),
        "second_evidence": _evidence(
            second_look, so_far(visits.is_first | visits.is_first_of_outcome)
        ),
    }
    return pd.DataFrame(columns, batches)


def _log_factors(watch: Watch, audit_share: Floats, chance: Floats) -> list[Floats]:
    """Give, for each bet, the log of the factor that each row would bring if it were
    watched.
    """
    limit = watch.limit
    if watch.measure == "missed":
        # The errors are among the cleared, so an audit hides errors.
        observed_odds = audit_share * limit / (1 - limit)
        scale = np.ones_like(audit_share)
    else:
        # The cleared are decided rightly, so an audit hides successes.
        observed_odds = limit / (audit_share * (1 - limit))
        scale = audit_share
    surprise = (watch.is_hit - limit) * scale / (limit * chance)
    sizes = (
        1 - (1 + observed_odds) / (1 + each * observed_odds) for each in _ODDS_RATIOS
    )
    return [np.log1p(size * surprise) for size in sizes]


def _evidence(log_factors_by_bet: list[Floats], rows_so_far: Floats) -> Floats:
    unspent = _HALF_STAKE / (np.r_[0, rows_so_far] + _HALF_STAKE)
    stakes = -np.diff(unspent)
    return (
        np.mean([_wealth(each, stakes) for each in log_factors_by_bet], axis=0)
        + unspent[1:]
    )


def _wealth(log_factors: Floats, stakes: Floats) -> Floats:
    """Follow one bet, which takes a new stake at every batch."""
    with np.errstate(over="ignore"):
        factors = np.exp(log_factors)
    wealth = 0.0
    after_each = []
    for stake, factor in zip(stakes.tolist(), factors.tolist(), strict=True):
        wealth = min((wealth + stake) * factor, _LARGEST)
        after_each.append(wealth)
    return np.array(after_each)
