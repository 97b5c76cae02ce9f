"""Limits from the other side: how many patients they need, and which a budget of
reviews keeps.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaincinv, ndtr, ndtri

from deferlab import checks
from deferlab.checks import MAX_PREDICTIONS, Floats, Integers
from deferlab.config.cohort import HELD_BACK
from deferlab.errors import InputError
from deferlab.files.table import MAX_SUBGROUPS
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Basis, Request
from deferlab.selective.ranking import quotas
from deferlab.selective.umbrella import umbrella_rank

_ERRORS = (0, 1, 2, 5, 10)
_POSITIVES = (100, 300, 1000, 3000, 10_000)
# The number of positives in a cohort is random.
_CHANCE_OF_ENOUGH = 0.9
# Each cut-off's distribution is integrated over these quantiles.
_QUANTILES = (np.arange(500) + 0.5) / 500


class Plan(NamedTuple):
    """The two tables that `plan` describes."""

    patients: pd.DataFrame
    reviews: pd.DataFrame


def plan(
    missed: float | None,
    false_alarm: float | None,
    prevalence: float,
    auroc: float = 0.8,
    confidence: float = 0.95,
    *,
    subgroups: int = 1,
) -> Plan:
    """Say how many patients some limits need, and how many new ones will be reviewed.

    Parameters
    ----------
    missed, false_alarm, confidence : float
        As in `find_cutoffs`.
    prevalence : float
        The share of the patients who are positive.
    auroc : float, default=0.8
        The model's. Only the reviews depend on it, and they assume normal scores of
        equal spread.
    subgroups : int, default=1
        In how many subgroups the limits must hold at once. Every size is then for each
        of them.

    Returns
    -------
    Plan
        `patients` has the fewest `positives` and `negatives` among whom some `errors`
        are allowed. `reviews` has the mean share `reviewed`, with its 10th and 90th
        percentiles, for some sizes. Its `cohort` is the size that gives those positives
        in nine studies of ten.

    Raises
    ------
    InputError
        If no limit is given, if a value is no share, or if over ten million are needed.

    Examples
    --------
    >>> plan(0.1, 0.25, prevalence=0.1).patients["positives"].tolist()
    [36, 54, 70, 114, 180]
    """
    asked = Request.checked(
        missed=missed, false_alarm=false_alarm, confidence=confidence
    )
    checks.share(prevalence, "the prevalence")
    if checks.share(auroc, "the AUROC") < 0.5:
        raise InputError(
            f"an AUROC of {auroc} is worse than chance: give one of at least 0.5"
        )
    if subgroups not in range(1, MAX_SUBGROUPS + 1):
        raise InputError(f"subgroups must be a whole number from 1 to {MAX_SUBGROUPS}")
    risk = asked.risk / subgroups
    needed = {
        kind: [_fewest(errors, limit, risk) for errors in _ERRORS]
        for kind, limit in (("positives", missed), ("negatives", false_alarm))
        if limit
    }
    fewest_positives = needed["positives"][0] if missed else 1
    fewest_negatives = needed["negatives"][0] if false_alarm else 0
    odds = prevalence / (1 - prevalence)
    least = max(fewest_positives, math.ceil(fewest_negatives * odds))
    if least / prevalence > MAX_PREDICTIONS:
        raise InputError(f"these limits need more than {MAX_PREDICTIONS:,} patients")

    larger = [n for n in _POSITIVES if least < n <= MAX_PREDICTIONS * odds]
    rows = []
    for positives in [least, *larger[:3]]:
        negatives = round(positives / odds)
        reviewed = _share_reviewed(
            missed=_error_shares(positives, missed, risk),
            false_alarms=_error_shares(negatives, false_alarm, risk),
            prevalence=prevalence,
            auroc=auroc,
        )
        low, high = np.percentile(reviewed, [10, 90])
        rows.append(
            {
                "positives": positives,
                "negatives": negatives,
                "cohort": _cohort_for(positives, fewest_negatives, prevalence),
                "reviewed": reviewed.mean(),
                "reviewed_low": low,
                "reviewed_high": high,
            }
        )
    return Plan(pd.DataFrame({"errors": _ERRORS, **needed}), pd.DataFrame(rows))


def _error_shares(n: int, limit: float | None, risk: float) -> Floats:
    """Give quantiles of the true share of errors, for a cut-off that n patients set.

    If the cut-off is the k-th score and none tie, that share is Beta(k, n + 1 - k).
    """
    rank = umbrella_rank(n, limit, risk) if limit else 0
    return betaincinv(rank, n + 1 - rank, _QUANTILES) if rank else np.zeros(1)


def _share_reviewed(
    *, missed: Floats, false_alarms: Floats, prevalence: float, auroc: float
) -> Floats:
    """Give the share between the cut-offs, for each pair of shares of errors.

    The negatives' scores are N(0, 1), and the positives' are N(sqrt(2) z(auroc), 1).
    """
    apart = math.sqrt(2) * ndtri(auroc)
    low = apart + ndtri(missed)[:, None]
    high = np.maximum(low, -ndtri(false_alarms))
    of_positives = ndtr(high - apart) - ndtr(low - apart)
    of_negatives = ndtr(high) - ndtr(low)
    return prevalence * of_positives + (1 - prevalence) * of_negatives


def _cohort_for(positives: int, negatives: int, prevalence: float) -> int:
    """Give the smallest cohort that holds back so many, in nine studies of ten."""

    def in_cohort(held_back: int) -> int:
        # A share of each outcome is held back, to the nearest whole patient.
        return bisect_left(
            range(100 * MAX_PREDICTIONS), held_back, key=lambda n: round(HELD_BACK * n)
        )

    fewest = in_cohort(positives)
    fewest_negatives = in_cohort(negatives)

    def is_enough(n: int) -> bool:
        chance = bdtr(n - fewest_negatives, n, prevalence) - bdtr(
            fewest - 1, n, prevalence
        )
        return bool(chance >= _CHANCE_OF_ENOUGH)

    sizes = range(fewest + fewest_negatives, 100 * MAX_PREDICTIONS)
    return sizes.start + bisect_left(sizes, True, key=is_enough)


def _fewest(errors: int, limit: float, risk: float) -> int:
    """Give the fewest patients among whom so many errors keep a limit."""
    sizes = range(errors + 1, 100 * MAX_PREDICTIONS)
    return sizes.start + bisect_left(
        sizes, True, key=lambda n: bdtr(errors, n, limit) <= risk
    )


def within_budget(
    y: Integers, p: Floats, *, review: float, flag: float, confidence: float
) -> Cutoffs:
    """Set cut-offs that review and flag these shares, and find the limits they keep.

    A budget with no review, or with shares that sum to over 1, is refused.
    """
    reviews, flags = quotas([review, flag], len(p)).tolist()
    if review + flag > 1 + 1e-9 or not 0 < reviews < len(p):
        raise InputError(
            f"reviewing {review:g} and flagging {flag:g} of {len(p):,} patients is no "
            "budget: it needs at least one review, and shares that sum to at most 1"
        )
    clears = len(p) - reviews - flags
    risk = (1 - confidence) / (2 if clears and flags else 1)
    low, missed = _cutoff_and_limit(p, is_wrong=y, n_decided=clears, risk=risk)
    mirrored, false_alarm = _cutoff_and_limit(
        -p, is_wrong=1 - y, n_decided=flags, risk=risk
    )
    found = Cutoffs(
        low=low,
        high=None if mirrored is None else -mirrored,
        asked=Request(
            missed=missed,
            false_alarm=false_alarm,
            confidence=confidence,
            budget=(review, flag),
        ),
        basis=Basis.of(y, np.arange(len(p))),
    )
    return found.with_shares(p)


def _cutoff_and_limit(
    score: Floats, *, is_wrong: Integers, n_decided: int, risk: float
) -> tuple[float, float] | tuple[None, None]:
    """Give the score with `n_decided` rows below it, and the limit that it keeps.

    The limit is Clopper and Pearson's upper bound on the share of errors below it.
    """
    if not n_decided:
        return None, None
    # Among ties the errors come first, which errs on the safe side.
    order = np.lexsort((-is_wrong, score))
    errors = is_wrong[order[:n_decided]].sum()
    n_at_risk = is_wrong.sum()
    limit = (
        betaincinv(errors + 1, n_at_risk - errors, 1 - risk)
        if errors < n_at_risk
        else 1
    )
    return float(score[order[n_decided]]), float(limit)
