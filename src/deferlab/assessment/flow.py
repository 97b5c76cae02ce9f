"""How many patients a rule clears, reviews and flags, and how many of each have the
outcome.

As in the rule's promise, a patient with several rows counts once in each outcome that
they have, by the row that was decided worst.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs import Cutoffs, Pair
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW
from deferlab.selective.intervals import ALPHA, share_interval

DECISIONS = (CLEAR, REVIEW, FLAG)
_CLEARED = DECISIONS.index(CLEAR)
_FLAGGED = DECISIONS.index(FLAG)
_DRAWS = 20_000


class Estimate(NamedTuple):
    """A share, and the ends of its 95% interval."""

    share: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Flow:
    """Where patients go under a rule."""

    # Shares of all patients: the negatives' and then the positives', each by
    # `DECISIONS`.
    shares: Floats
    # The share who have the outcome among the cleared and the flagged, if there are
    # any.
    among_cleared: Estimate | None
    among_flagged: Estimate | None
    # How many patients these rest on.
    n_patients: int

    def per_thousand(self) -> Integers:
        """Give `shares` as whole patients who add up to 1,000, by the largest
        remainders.
        """
        exact = 1000 * self.shares.ravel()
        whole = np.floor(exact).astype(int)
        whole[np.argsort(whole - exact, kind="stable")[: 1000 - whole.sum()]] += 1
        return whole.reshape(self.shares.shape)


def counted_flow(cutoffs: Cutoffs, cases: Predictions, rows: Flags) -> Flow:
    """Count the flow of those `rows`, whose patients had no part in making the rule."""
    counts = _count(cases, cutoffs.decide_cases(cases), rows)

    def among(decision: int) -> Estimate | None:
        if not (n := counts[:, decision].sum()):
            return None
        share = counts[1, decision] / n
        return Estimate(share, *share_interval(share, n))

    return Flow(
        shares=counts / counts.sum(),
        among_cleared=among(_CLEARED),
        among_flagged=among(_FLAGGED),
        n_patients=int(counts.sum()),
    )


def expected_flow(cutoffs: Cutoffs, held: Predictions, *, n_cohort: int) -> Flow:
    """Estimate the flow of new patients from the held-back ones, who set the cut-offs.

    Their own count flatters. Where a cut-off is the k-th of their n positives, the
    share of new positives below it follows Beta(k, n + 1 - k), whose mean is k / (n +
    1). Likewise for the negatives. The intervals come from seeded draws of those
    shares, of the other shares, and of the prevalence, which all `n_cohort` patients
    measure.
    """
    decision = cutoffs.decide_cases(held)
    level = cutoffs.levels_among(held)
    strata = [(pair, rows) for _, pair, rows in cutoffs.by_level(level, len(held))]
    strata.append((Pair(None, None), cutoffs.is_unseen(level, len(held))))
    counts = _count(held, decision, np.ones(len(held), bool))
    rng = np.random.default_rng(0)
    expected = np.zeros(counts.shape)
    draws = np.zeros((_DRAWS, *counts.shape))
    for pair, rows in strata:
        for outcome, own in enumerate(_count(held, decision, rows)):
            if not own.any():
                continue
            p = held.p[rows & (held.y == outcome)]
            centre, spread = _weights(own, pair, outcome=outcome, p=p)
            expected[outcome] += own.sum() * centre / centre.sum()
            size = rng.gamma(own.sum() * n_cohort / counts.sum(), size=(_DRAWS, 1))
            draws[:, outcome] += size * rng.dirichlet(spread, _DRAWS)

    def among(decision: int) -> Estimate | None:
        if not counts[:, decision].any():
            return None
        share = expected[1, decision] / expected[:, decision].sum()
        drawn = draws[:, 1, decision] / draws[:, :, decision].sum(axis=1)
        low, high = np.quantile(drawn, [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(share, min(low, share), max(high, share))

    # A decision that none of these patients got is shown as given to no one.
    shown = np.where(counts.any(axis=0), expected, 0)
    return Flow(
        shares=shown / shown.sum(),
        among_cleared=among(_CLEARED),
        among_flagged=among(_FLAGGED),
        n_patients=int(counts.sum()),
    )


def _weights(
    counts: Integers, pair: Pair, *, outcome: int, p: Floats
) -> tuple[Floats, Floats]:
    """Give one outcome's weights for the estimate of its three shares, and for their
    Dirichlet.
    """
    wrong_decision = _CLEARED if outcome else _FLAGGED
    cutoff = pair.low if outcome else pair.high
    is_possible = np.array([pair.low is not None, True, pair.high is not None])
    if cutoff is not None and cutoff in p:
        # The patient at the cut-off was not decided wrongly, but is the k-th.
        weights = counts + (np.arange(3) == wrong_decision).astype(float)
        return weights, np.where(is_possible & (weights == 0), 0.5, weights)
    # Where the cut-offs crossed, no patient of this outcome chose one. This is
    # Jeffreys's prior.
    return counts.astype(float), counts + 0.5 * is_possible


def _count(cases: Predictions, decision: NDArray[np.str_], rows: Flags) -> Integers:
    """Count the patients of some rows, by outcome and decision."""
    place = pd.Series(pd.Index(DECISIONS).get_indexer(decision))
    patient = checks.groups(cases.groups, len(cases))
    is_negative = rows & (cases.y == 0)
    is_positive = rows & (cases.y == 1)
    worst_of_negatives = place[is_negative].groupby(patient[is_negative]).max()
    worst_of_positives = place[is_positive].groupby(patient[is_positive]).min()
    return np.array(
        [
            np.bincount(each, minlength=3)
            for each in (worst_of_negatives, worst_of_positives)
        ]
    )
