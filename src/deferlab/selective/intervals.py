"""Intervals of shares. With few positives, a bootstrap's are too narrow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from deferlab.checks import Floats

ALPHA = 0.05


def effective_size(rows_per_patient: ArrayLike) -> float:
    """Give how many independent patients these are worth, if each one's rows agree.

    This is Kish's effective size: the square of the sum, over the sum of the squares.

    >>> effective_size([2, 2, 2]), effective_size([3, 1])
    (3.0, 1.6)
    """
    rows = np.asarray(rows_per_patient, float)
    return float(rows.sum() ** 2 / (rows**2).sum()) if rows.any() else 0.0


def share_interval(share: ArrayLike, n: ArrayLike) -> Floats:
    """Give the ends of Clopper and Pearson's 95% interval, for a share of n patients.

    >>> share_interval(1 / 40, 40).round(4).tolist()
    [0.0006, 0.1316]
    """
    share = np.asarray(share).round(12)
    n = np.asarray(n)
    x = share * n
    low = np.where(share == 0, 0, betaincinv(x, n - x + 1, ALPHA / 2))
    return np.array(
        [low, np.where(share == 1, 1, betaincinv(x + 1, n - x, 1 - ALPHA / 2))]
    )


def interval_of_sum(
    terms: Sequence[Floats], intervals: Sequence[Floats], correlation: ArrayLike = 0.0
) -> Floats:
    """Give the interval of two terms' sum, by Zou and Donner's recovery of variances.

    The terms' distances to each end of their own intervals add as standard errors do.

    >>> interval_of_sum([0.1, 0.2], [(0.07, 0.16), (0.16, 0.28)]).round(2).tolist()
    [0.25, 0.4]
    """
    first, second = (
        np.subtract(ends, term) for term, ends in zip(terms, intervals, strict=True)
    )
    below, above = np.sqrt(first**2 + second**2 + 2 * first * second * correlation)
    return np.array([sum(terms) - below, sum(terms) + above])
