"""Patients in order of deferral, sorted once, so that a resample is only a vector of
weights.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from deferlab.checks import Floats, Integers
from deferlab.selective.queues import Queue, WeightedQueue

TIE_DECIMALS = 12
# Each true class has two cells: first its right predictions, and then its errors.
CORRECT = slice(0, None, 2)
ERRORS = slice(1, None, 2)


def quotas(rates: Sequence[float], size: Any) -> Integers:
    """Give floor(rate * size) in exact arithmetic, with the rates on the last axis.

    >>> quotas([0.7], 90).tolist(), int(0.7 * 90)
    ([63], 62)
    """
    numerator, denominator = np.array([_exact(rate) for rate in rates]).T
    return np.asarray(size, dtype=np.int64)[..., None] * numerator // denominator


@lru_cache
def _exact(rate: float) -> tuple[int, int]:
    return Fraction(rate).limit_denominator(10**9).as_integer_ratio()


def tie_groups(score: Floats) -> Integers:
    """Number the distinct scores from 0, starting with the highest."""
    return np.unique(-score, return_inverse=True)[1]


def without_noise(score: Floats) -> Floats:
    """Round a computed score to 12 significant digits, so that equal ones tie at any
    size.

    >>> np.unique(without_noise(np.array([0.1 + 0.2, 0.3, 1e-20, 2e-20]))).size
    3
    """
    mantissa, exponent = np.frexp(np.asarray(score, float))
    return np.ldexp(mantissa.round(TIE_DECIMALS), exponent)


class Ranking:
    """Queues ordered by score, whose patients are counted in cells of the caller's
    choosing.
    """

    def __init__(
        self, score: Floats, queue: Integers, cell: Integers, n_cells: int
    ) -> None:
        self.n_rows = len(score)
        self.n_cells = n_cells
        members = (np.flatnonzero(queue == value) for value in np.unique(queue))
        self.queues = [
            Queue(rows, tie_groups(score[rows]), cell[rows]) for rows in members
        ]

    def weighted(self, weights: Integers | None = None) -> list[WeightedQueue]:
        """Give the queues under resamples, or else with each row counted once.

        `weights` is resample x row.
        """
        weights = np.ones((1, self.n_rows), np.int64) if weights is None else weights
        return [WeightedQueue(queue, weights, self.n_cells) for queue in self.queues]

    def kept_share(self, rate: float) -> Floats:
        """Give each row's chance of being kept."""
        share = np.empty(self.n_rows)
        for queue in self.queues:
            (quota,) = quotas([rate], len(queue.rows))
            by_group = (queue.starts[1:] - quota) / np.diff(queue.starts)
            share[queue.rows] = np.clip(by_group, 0, 1)[queue.group]
        return share


def kept_at_rates(queues: Sequence[WeightedQueue], rates: Sequence[float]) -> Floats:
    """Count the kept, as cell x resample x rate."""
    return np.sum([queue.kept(quotas(rates, queue.size)) for queue in queues], axis=0)
