"""Times to an event, and the chance of being followed for so long.

G(t-) is the chance of not being censored before t. It is the product, over the distinct
times s < t at which c > 0 rows are censored, of L / (L + c), where L rows have a time
above s. So an event at s is not at risk of censoring at s.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab.checks import Flags, Floats, Integers


class Status(IntEnum):
    """How a row's follow-up ended."""

    CENSORED = 0
    EVENT = 1
    # Another event, after which the first cannot happen.
    COMPETING = 2


class _Steps(NamedTuple):
    """The distinct times of censoring before the horizon, and c / (L + c) at each."""

    time: Floats
    hazard: Floats


@dataclass(frozen=True)
class FollowUp:
    """Each row's time and `Status`, and the horizon by which an event counts."""

    time: Floats
    status: Integers
    horizon: float

    def take(self, rows: Flags | NDArray[np.intp]) -> "FollowUp":
        """Give these rows alone."""
        return FollowUp(self.time[rows], self.status[rows], self.horizon)

    @property
    def is_lost(self) -> Flags:
        """Who was censored before the horizon."""
        return (self.status == Status.CENSORED) & (self.time < self.horizon)

    @property
    def outcome(self) -> Floats:
        """1 for the event by the horizon, NaN for the lost, and otherwise 0."""
        is_positive = (self.status == Status.EVENT) & (self.time <= self.horizon)
        return np.where(self.is_lost, np.nan, is_positive)

    @property
    def share_followed(self) -> float:
        """G(h-), the share who would be followed to the horizon if no one had an
        event.
        """
        return float(self._followed_until(self.horizon))

    def chance_of_being_kept(self) -> Floats:
        """Give the chance that each row would have been followed to the horizon.

        It is 1 from the horizon on, 0 for the lost, and G(h-) / G(t-) for an earlier
        event.
        """
        is_early_event = (self.time < self.horizon) & ~self.is_lost
        chance = np.where(self.is_lost, 0.0, 1.0)
        until_event = self._followed_until(self.time[is_early_event])
        chance[is_early_event] = self.share_followed / until_event
        return chance

    def expected_censorings(self) -> Floats:
        """Give each row's sum of c / (L + c), over the times at which it could be
        censored.
        """
        steps = self._steps
        n_steps = steps.time.searchsorted(self.time) + self.is_lost
        return np.r_[0, steps.hazard.cumsum()][n_steps]

    def longest_horizon(self, least_followed: float) -> float:
        """Give the longest horizon, up to this one, whose G(h-) is at least
        `least_followed`.
        """
        steps = self._steps
        is_too_few = (1 - steps.hazard).cumprod().round(12) < least_followed
        return (
            float(steps.time[is_too_few.argmax()]) if is_too_few.any() else self.horizon
        )

    def by_patient(self, patient: Integers) -> "FollowUp":
        """Join each patient's rows, so that whole patients are kept or left out.

        One with any row lost is censored at the earliest such time. Any other has an
        event at their latest time, or at the horizon if that comes first.
        """
        first_lost = self._first_lost(patient)
        latest = pd.Series(self.time).groupby(patient).max().to_numpy()
        is_lost = np.isfinite(first_lost)
        time = np.where(is_lost, first_lost, np.minimum(latest, self.horizon))
        return FollowUp(
            time, np.where(is_lost, Status.CENSORED, Status.EVENT), self.horizon
        )

    def has_repeated_visits(self, patient: Integers) -> Flags:
        """Mark the patients with a row that was followed for longer than another that
        was lost.
        """
        return pd.Series(self.time).groupby(
            patient
        ).max().to_numpy() > self._first_lost(patient)

    def _first_lost(self, patient: Integers) -> Floats:
        return (
            pd.Series(np.where(self.is_lost, self.time, np.inf))
            .groupby(patient)
            .min()
            .to_numpy()
        )

    def _followed_until(self, time: ArrayLike) -> Floats:
        steps = self._steps
        before_each_step = np.r_[1, (1 - steps.hazard).cumprod()]
        return before_each_step[steps.time.searchsorted(np.asarray(time))]

    @cached_property
    def _steps(self) -> _Steps:
        times, n_censored = np.unique(self.time[self.is_lost], return_counts=True)
        n_later = len(self.time) - np.sort(self.time).searchsorted(times, "right")
        return _Steps(times, n_censored / (n_later + n_censored))
