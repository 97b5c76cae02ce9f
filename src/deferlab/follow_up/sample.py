"""Keeping only the patients who would have been followed to the horizon.

To drop the censored and keep every early event would inflate every risk. Whether
someone with an early event would have been followed is unknown, so it is drawn. What is
kept is then a fair sample, which needs no weights.
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.errors import InputError
from deferlab.follow_up.dependence import DifferingStratum, find_differing_strata
from deferlab.follow_up.times import FollowUp, Status
from deferlab.rows import Hashes, order_by_content, row_hashes

_LEAST_FOLLOWED = 0.10
_MOST_REPEATED_VISITS = 0.05


class FollowUpError(InputError):
    """Some patients' follow-up cannot give a fair sample at the horizon."""


@dataclass(frozen=True, kw_only=True)
class Censoring:
    """What a fair sample left out, in patients."""

    n_patients: int
    n_censored: int
    # Those who had an early event, and lost the draw.
    n_not_drawn: int
    # Why the sample may not be fair after all.
    bias: str | None = None

    @classmethod
    def from_record(cls, record: Mapping[str, Any] | None) -> Self | None:
        """Read one that was stored as JSON, if one was."""
        return None if record is None else cls(**record)

    def as_record(self) -> dict[str, Any]:
        """Give it as it is stored. These keys and their order are part of the cut-offs'
        ID.
        """
        return {
            "n_patients": self.n_patients,
            "n_censored": self.n_censored,
            "n_not_drawn": self.n_not_drawn,
            "bias": self.bias,
        }

    def __str__(self) -> str:
        if not self.n_censored:
            return (
                f"None of the {self.n_patients:,} patients was censored before the "
                "horizon."
            )
        n_kept = self.n_patients - self.n_censored - self.n_not_drawn
        return (
            f"Of {self.n_patients:,} patients, {self.n_censored:,} were censored "
            f"before the horizon. They are left out, and so are {self.n_not_drawn:,} "
            "who had an early event, by a draw that keeps the risk among the other "
            f"{n_kept:,} from being inflated."
        )


class FairSample(NamedTuple):
    """Which rows are kept, and the account of the others."""

    is_kept: Flags
    censoring: Censoring


def draw_fair_sample(
    follow_up: FollowUp,
    columns: pd.DataFrame,
    *,
    groups: Integers | None = None,
    content: pd.DataFrame | None = None,
    ties: Hashes | None = None,
) -> FairSample:
    """Draw the rows to keep. The order of the rows changes nothing.

    Parameters
    ----------
    follow_up : FollowUp
    columns : DataFrame
        What is known of each row, on which the length of follow-up must not depend.
    groups : array, default=None
        Each row's patient, counted from 0. Whole patients are kept or left out.
    content : DataFrame, default=None
        What orders the patients and seeds the draw, besides their times. If None,
        `columns`.
    ties : array of hashes, default=None
        Settles the order among rows of the same content.

    Raises
    ------
    FollowUpError
        If under a tenth of the patients, or of a part whose follow-up differs, would be
        followed to the horizon, or if a patient's rows are repeated visits.
    """
    hashes = _content_hashes(follow_up, columns if content is None else content)
    patient = np.arange(len(hashes)) if groups is None else groups
    if groups is not None:
        _refuse_repeated_visits(follow_up, patient)
        follow_up = follow_up.by_patient(patient)
        # The test takes its rows to be independent, so the content chooses one for each
        # patient.
        by_hash = hashes.argsort()
        first_of_patient = np.unique(patient[by_hash], return_index=True)[1]
        columns = columns.iloc[by_hash[first_of_patient]]
    _refuse_short_follow_up(follow_up)
    bias = _judge(find_differing_strata(follow_up, columns), follow_up)

    order, rng = order_by_content(hashes, patient, ties=ties, seed=0)
    lot = np.empty(len(order))
    lot[order] = rng.random(len(order))
    is_kept = lot < follow_up.chance_of_being_kept()
    n_censored = int(follow_up.is_lost.sum())
    censoring = Censoring(
        n_patients=len(is_kept),
        n_censored=n_censored,
        n_not_drawn=int((~is_kept).sum()) - n_censored,
        bias=bias,
    )
    return FairSample(is_kept[patient], censoring)


def at_horizon(
    time: ArrayLike,
    event: ArrayLike,
    horizon: float,
    *,
    competing: ArrayLike | None = None,
    features: pd.DataFrame | ArrayLike,
    groups: ArrayLike | None = None,
) -> Floats:
    """Turn censored times into outcomes at a horizon, for a fair sample of the
    patients.

    Those who were censored before the horizon are left out. So are some who had an
    early event, by a seeded draw, or every risk would be inflated.

    Parameters
    ----------
    time : array
        The time of the event, or of the last follow-up.
    event : array of 0 and 1
        Whether the follow-up ended in the event.
    horizon : float
        The time by which the event counts.
    competing : array of 0 and 1, default=None
        Whether it ended in a competing event, which makes the patient a known negative.
    features : DataFrame or array
        What is known of the patients, such as their predicted risks. The length of
        follow-up is tested against each column.
    groups : array, default=None
        Joins one patient's rows, which are kept or left out together.

    Returns
    -------
    array
        1 for the event by the horizon, 0 for none, and NaN for a row that is left out.

    Warns
    -----
    UserWarning
        If follow-up depends on a feature, so that limits set on these rows are only
        targets.

    Raises
    ------
    InputError
        For a negative or missing time, for repeated visits, and if under a tenth of the
        patients, or of a part whose follow-up differs, would be followed to the
        horizon.

    Examples
    --------
    >>> risk = [0.9, 0.7, 0.4, 0.1]
    >>> at_horizon([1, 2, 6, 7], [1, 1, 1, 0], 5, features=risk).tolist()
    [1.0, 1.0, 0.0, 0.0]
    """
    time = checks.numbers(time, "time")
    if time.ndim != 1 or not len(time):
        raise InputError(
            f"time must have one number for each row, but has shape {time.shape}"
        )
    if (is_bad := ~(np.isfinite(time) & (time >= 0))).any():
        raise InputError(f"time is negative or missing in row {is_bad.argmax()}")
    if not 0 < horizon < np.inf:
        raise InputError(f"the horizon must be above 0, but is {horizon}")
    status = checks.outcomes(event, len(time))
    if competing is not None:
        is_competing = checks.outcomes(competing, len(time)) == 1
        if (is_both := is_competing & (status == Status.EVENT)).any():
            raise InputError(
                f"row {is_both.argmax()} has both the event and a competing one"
            )
        status = np.where(is_competing, Status.COMPETING, status)
    columns = pd.DataFrame(features)
    if len(columns) != len(time):
        raise InputError(
            f"features has {len(columns):,} rows, and time has {len(time):,}"
        )
    follow_up = FollowUp(time, status, float(horizon))
    patient = None if groups is None else checks.groups(groups, len(time))
    sample = draw_fair_sample(follow_up, columns, groups=patient)
    if sample.censoring.bias:
        warnings.warn(as_warning(sample.censoring.bias), stacklevel=2)
    return np.where(sample.is_kept, follow_up.outcome, np.nan)


def as_warning(bias: str) -> str:
    """Put a sample's bias in a sentence."""
    return f"The risks may be biased, and any limits are only targets, because {bias}."


def _content_hashes(follow_up: FollowUp, content: pd.DataFrame) -> Hashes:
    """Hash each row, so that neither a level's spelling nor a number's type matters."""
    parts: list[Any] = [follow_up.time + 0.0, follow_up.status + 0.0]
    for _, column in content.items():
        if column.dtype == "category":
            parts.append(column.cat.codes.to_numpy(float))
        elif column.dtype.kind in "fiub":
            values = column.to_numpy(float, na_value=np.nan)
            parts.append(np.where(np.isnan(values), np.nan, values + 0.0))
        else:
            parts.append(column.astype(str).to_numpy())
    return row_hashes(pd.DataFrame(dict(enumerate(parts))))


def _refuse_repeated_visits(follow_up: FollowUp, patient: Integers) -> None:
    if (share := follow_up.has_repeated_visits(patient).mean()) > _MOST_REPEATED_VISITS:
        raise FollowUpError(
            f"{share:.0%} of the patients have a row that was followed for longer than "
            "another that is censored before the horizon, so these are repeated "
            "visits: give one row for each patient, such as their first"
        )


def _refuse_short_follow_up(follow_up: FollowUp) -> None:
    longest = follow_up.longest_horizon(_LEAST_FOLLOWED)
    if longest < follow_up.horizon:
        raise FollowUpError(
            f"only {follow_up.share_followed:.1%} of the patients would be followed to "
            f"the horizon of {follow_up.horizon:g}, and {_LEAST_FOLLOWED:.0%} are "
            "needed: give the horizon in the unit of the time, and no longer than "
            f"{longest:.15g}"
        )


def _judge(differing: list[DifferingStratum], follow_up: FollowUp) -> str | None:
    """Say how follow-up depends on the patient, and refuse a part that is hardly
    followed.
    """
    if not differing:
        return None
    shortest = min(differing, key=lambda part: part.share_followed)
    is_grave = shortest.share_followed < _LEAST_FOLLOWED
    part = shortest if is_grave else differing[0]
    finding = (
        f"follow-up depends on {part.column}: where it {part.condition}, "
        f"{part.share_followed:.0%} would be followed to the horizon, against "
        f"{follow_up.share_followed:.0%} of everyone"
    )
    if is_grave:
        raise FollowUpError(
            f"{finding}. Choose a shorter horizon or, if that is a feature that stands "
            "for the date of entry, list it under `drop`"
        )
    return finding
