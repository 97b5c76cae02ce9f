"""The paired bootstrap, its sign test, and Holm's correction."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm import tqdm

from deferlab import checks
from deferlab.checks import MAX_RESAMPLES, Floats, Integers
from deferlab.errors import InputError
from deferlab.selective.intervals import ALPHA, effective_size
from deferlab.selective.ranking import TIE_DECIMALS

# With fewer, noise is significant too often. benchmarks/false_positives.py is the
# simulation.
FEWEST_GROUPS = 50
# With fewer, even a p of 0 may be above what Holm's correction asks of the first of
# five tests.
FEWEST_RESAMPLES = 200
# Resamples are handled in batches of about this many weights, which stay in the cache.
_BATCH_WEIGHTS = 65_536
_UNTESTED = {
    "p": np.nan,
    "p_holm": np.nan,
    "difference_low": np.nan,
    "difference_high": np.nan,
    "survives": False,
}


@dataclass(frozen=True)
class Bootstrap:
    """Unstratified resampling of rows or, if there are enough, of whole groups."""

    resamples: int = 1000
    seed: int = 42
    groups: ArrayLike | None = None

    def __post_init__(self) -> None:
        for name, value, least in (
            ("resamples", self.resamples, 1),
            ("seed", self.seed, 0),
        ):
            if not isinstance(value, int | np.integer) or value < least:
                raise InputError(
                    f"{name} must be a whole number of at least {least}, not {value}"
                )
        if self.resamples > MAX_RESAMPLES:
            raise InputError(
                f"{self.resamples:,} resamples are over the {MAX_RESAMPLES:,} limit"
            )

    def run(
        self, statistic: Callable[[Integers], Floats], label: Integers
    ) -> tuple[Floats, Floats]:
        """Give a statistic's estimate, and its value in each resample with every class.

        `statistic` maps weights (resample x row) to an array whose last axis is the
        resample.
        """
        estimate = statistic(np.ones((1, len(label)), np.int64))
        batches = [
            statistic(weights) for weights in self._weights(label) if len(weights)
        ]
        return estimate[..., 0], np.concatenate([estimate[..., :0], *batches], axis=-1)

    def skipped(self, resampled: Floats) -> int:
        """Count the resamples that lacked a class."""
        return (
            0 if too_few_groups(self.groups) else self.resamples - resampled.shape[-1]
        )

    def _weights(self, label: Integers) -> Iterator[Integers]:
        unit = checks.groups(self.groups, len(label))
        if too_few_groups(self.groups):
            return
        n_units = int(unit.max()) + 1
        rng = np.random.default_rng(self.seed)
        classes = [label == value for value in np.unique(label)]
        batch = max(1, _BATCH_WEIGHTS // len(label))
        bar = tqdm(
            total=self.resamples, desc="Resampling", delay=2, leave=False, disable=None
        )
        with bar:
            for done in range(0, self.resamples, batch):
                size = min(batch, self.resamples - done)
                draws = (rng.integers(0, n_units, n_units) for _ in range(size))
                counts = np.array(
                    [np.bincount(draw, minlength=n_units) for draw in draws]
                )
                weights = counts.take(unit, axis=1)
                drawn = weights > 0
                has_class = [(drawn & rows).any(axis=1) for rows in classes]
                yield weights[np.all(has_class, axis=0)]
                bar.update(size)


def too_few_groups(groups: ArrayLike | None) -> list[str]:
    """Say why these groups get no intervals, if so. Unequal groups count as fewer."""
    if groups is None:
        return []
    sizes = pd.Series(groups).value_counts().to_numpy(float)
    effective = int(effective_size(sizes))
    if effective >= FEWEST_GROUPS:
        return []
    unequal = (
        f", which by their sizes count as {effective}"
        if len(sizes) >= FEWEST_GROUPS
        else ""
    )
    return [
        "Resampled intervals and p-values are blank, because there are too few groups: "
        f"{len(sizes)}{unequal}, where resampling needs {FEWEST_GROUPS}. A group "
        "should be one patient's rows, not a site."
    ]


def summarise(estimate: Floats, resampled: Floats, reference: int) -> dict[str, Any]:
    """Give the columns of intervals, and of tests against the reference, for a family.

    The sign test's p is twice the share of resampled differences that have the rarer
    sign.

    `resampled` is method x resample.
    """
    n_resamples = resampled.shape[1]
    if not n_resamples:
        resampled = np.full((len(estimate), 1), np.nan)
    difference = (resampled - resampled[reference]).round(TIE_DECIMALS)
    rarer_sign = np.minimum(
        (difference <= 0).sum(axis=1), (difference >= 0).sum(axis=1)
    )
    p = np.minimum(1, 2 * rarer_sign / (n_resamples or np.nan))
    p[reference] = np.nan
    ci_low, ci_high = percentile_interval(resampled)
    low, high = percentile_interval(difference)
    return {
        "estimate": estimate,
        "bootstrap_mean": resampled.mean(axis=1),
        "ci_low": ci_low,
        "ci_high": ci_high,
        "p": p,
        "p_holm": holm(p),
        "difference": (estimate - estimate[reference]).round(TIE_DECIMALS),
        "difference_low": low,
        "difference_high": high,
        "survives": (holm(p) <= ALPHA) & ((low > 0) | (high < 0)),
        "resamples": n_resamples,
    }


def without_tests(table: pd.DataFrame) -> pd.DataFrame:
    """Blank whichever of a table's columns could claim that a difference is real."""
    return table.assign(
        **{column: blank for column, blank in _UNTESTED.items() if column in table}
    )


def percentile_interval(resampled: Floats) -> Floats:
    """Give the ends of 95% intervals, over the resamples that have a value."""
    if not resampled.shape[-1]:
        return np.full((2, *resampled.shape[:-1]), np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanpercentile(resampled, [2.5, 97.5], axis=-1)


def p_as_text(p: float, resamples: int) -> str:
    """Write a p-value. One of 0 is only below what so many resamples can show.

    >>> p_as_text(0.0, 1000), p_as_text(0.234, 1000)
    ('< 0.002', '0.234')
    """
    if np.isnan(p):
        return ""
    return f"< {2 / resamples:.2g}" if p == 0 else f"{p:.3f}"


def holm(p: Floats) -> Floats:
    """Adjust p-values by Holm's method. NaN is not part of the family.

    The i-th smallest of m is multiplied by m - i + 1, and none is left below an earlier
    one.

    >>> holm(np.array([0.04, np.nan, 0.01, 0.03])).tolist()
    [0.06, nan, 0.03, 0.06]
    """
    order = p.argsort()
    scaled = p[order] * (np.isfinite(p).sum() - np.arange(len(p)))
    return np.minimum(1, np.maximum.accumulate(scaled))[order.argsort()]
