"""A test of whether some patients are censored sooner than others, which no method
mends.

It is a log-rank test of each stratum of the cohort against the whole. Of D censorings
before the horizon, a stratum has O where E are expected, and z = (O - E) / sqrt(E (1 -
E / D)).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from deferlab.checks import Flags
from deferlab.follow_up.times import FollowUp

_SMALLEST_STRATUM = 0.1
# The chance of finding any stratum that differs, where none does.
_BY_CHANCE = 0.01
# A smaller gap between two shares followed to the horizon does no harm.
_LEAST_GAP = 0.02


class Stratum(NamedTuple):
    """A level of a category, or the rows at one end of a number."""

    column: str
    # Such as "is 'male'" or "is 70 or more".
    condition: str
    rows: Flags


class DifferingStratum(NamedTuple):
    """A stratum whose follow-up is unlike the cohort's, and its own G(h-)."""

    column: str
    condition: str
    share_followed: float


def find_differing_strata(
    follow_up: FollowUp, columns: pd.DataFrame
) -> list[DifferingStratum]:
    """List the strata whose follow-up differs, the furthest from the cohort's first."""
    is_lost = follow_up.is_lost
    if not (n_lost := is_lost.sum()):
        return []
    strata = [
        stratum
        for name, column in columns.items()
        for stratum in _strata(str(name), column)
    ]
    expected_of_row = follow_up.expected_censorings()
    overall = follow_up.share_followed
    found = []
    for stratum in strata:
        expected = expected_of_row[stratum.rows].sum()
        variance = expected * (1 - expected / n_lost)
        if variance <= 0:
            continue
        z = (is_lost[stratum.rows].sum() - expected) / np.sqrt(variance)
        if 2 * ndtr(-abs(z)) * len(strata) >= _BY_CHANCE:
            continue
        own = follow_up.take(stratum.rows).share_followed
        if abs(own - overall) > _LEAST_GAP:
            found.append(DifferingStratum(stratum.column, stratum.condition, own))
    return sorted(found, key=lambda stratum: -abs(stratum.share_followed - overall))


def _strata(name: str, column: pd.Series) -> Iterator[Stratum]:
    """Yield the strata of a column that hold from 10% to 90% of the rows."""
    candidates = {}
    if column.dtype.kind in "fiu":
        lower, upper = column.quantile([0.25, 0.75])
        candidates[f"is {lower:g} or less"] = column <= lower
        candidates[f"is {upper:g} or more"] = column >= upper
    else:
        counts = column.value_counts().sort_index()
        for level in counts.index[counts >= _SMALLEST_STRATUM * len(column)]:
            candidates[f"is {str(level)!r}"] = column == level
    for condition, rows in candidates.items():
        is_member = rows.to_numpy(bool, na_value=False)
        if _SMALLEST_STRATUM <= is_member.mean() <= 1 - _SMALLEST_STRATUM:
            yield Stratum(name, condition, is_member)
