"""Limits from the other side: how many patients they need, and which a budget of reviews keeps."""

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
from deferlab.selective.cutoffs import Cutoffs, check_limits, risk_per_limit, umbrella_rank
from deferlab.selective.ranking import quotas

_ERRORS = (0, 1, 2, 5, 10)
_POSITIVES = (100, 300, 1000, 3000, 10_000)
# The number of positives in a cohort is random.
_CHANCE_OF_ENOUGH = 0.9
# Each cut-off's distribution is integrated over these quantiles.
_QUANTILES = (np.arange(500) + 0.5) / 500


class Plan(NamedTuple):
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
    """How many patients it takes to set cut-offs, and how many of the new ones they will review.

    Parameters
    ----------
    missed, false_alarm, confidence : float
        As in `find_cutoffs`.
    prevalence : float
    auroc : float, default=0.8
        The model's. Only the reviews depend on it, and they assume normal scores of equal spread.
    subgroups : int, default=1
        In how many subgroups the limits must hold at once. Every size is then for each of them.

    Returns
    -------
    Plan
        `patients` has the fewest `positives` and `negatives` among whom some `errors` are allowed.
        `reviews` has the mean share `reviewed`, with its 10th and 90th percentiles, for some sizes.
        Its `cohort` is the size that gives those positives in nine studies of ten.

    Examples
    --------
    >>> plan(0.1, 0.25, prevalence=0.1).patients["positives"].tolist()
    [36, 54, 70, 114, 180]
    """
    check_limits(missed, false_alarm, confidence)
    checks.share(prevalence, "the prevalence")
    if checks.share(auroc, "the AUROC") < 0.5:
        raise InputError(f"an AUROC of {auroc} is worse than chance: give one of at least 0.5")
    if subgroups not in range(1, MAX_SUBGROUPS + 1):
        raise InputError(f"subgroups must be a whole number from 1 to {MAX_SUBGROUPS}")
    risk = risk_per_limit(confidence, missed, false_alarm) / subgroups
    odds = prevalence / (1 - prevalence)
    limits = {"positives": missed, "negatives": false_alarm}
    needed = {k: [_fewest(e, limit, risk) for e in _ERRORS] for k, limit in limits.items() if limit}
    least = max(needed.get("positives", [1])[0], math.ceil(needed.get("negatives", [0])[0] * odds))
    if least / prevalence > MAX_PREDICTIONS:
        raise InputError(f"these limits need more than {MAX_PREDICTIONS:,} patients")

    def error_shares(n: int, limit: float | None) -> Floats:
        """With no ties, a cut-off's true share of errors is Beta(k, n + 1 - k)."""
        k = umbrella_rank(n, limit, risk) if limit else 0
        return betaincinv(k, n + 1 - k, _QUANTILES) if k else np.zeros(1)

    rows, apart = [], math.sqrt(2) * ndtri(auroc)
    for positives in [least, *(n for n in _POSITIVES if least < n <= MAX_PREDICTIONS * odds)][:4]:
        negatives = round(positives / odds)
        low = apart + ndtri(error_shares(positives, missed))[:, None]
        high = np.maximum(low, -ndtri(error_shares(negatives, false_alarm)))
        of_positives, of_negatives = ndtr(high - apart) - ndtr(low - apart), ndtr(high) - ndtr(low)
        reviewed = prevalence * of_positives + (1 - prevalence) * of_negatives
        cohort = _cohort_for(positives, needed.get("negatives", [0])[0], prevalence)
        rows.append(
            (positives, negatives, cohort, reviewed.mean(), *np.percentile(reviewed, [10, 90]))
        )
    columns = ["positives", "negatives", "cohort", "reviewed", "reviewed_low", "reviewed_high"]
    return Plan(pd.DataFrame({"errors": _ERRORS, **needed}), pd.DataFrame(rows, columns=columns))


def _cohort_for(positives: int, negatives: int, prevalence: float) -> int:
    """The smallest cohort that holds back at least these patients, in nine studies of ten."""

    def in_cohort(held_back: int) -> int:
        # A share of each outcome is held back, to the nearest whole patient.
        return bisect_left(
            range(100 * MAX_PREDICTIONS), held_back, key=lambda n: round(HELD_BACK * n)
        )

    fewest, fewest_negatives = in_cohort(positives), in_cohort(negatives)

    def is_enough(n: int) -> bool:
        chance = bdtr(n - fewest_negatives, n, prevalence) - bdtr(fewest - 1, n, prevalence)
        return bool(chance >= _CHANCE_OF_ENOUGH)

    sizes = range(fewest + fewest_negatives, 100 * MAX_PREDICTIONS)
    return sizes.start + bisect_left(sizes, True, key=is_enough)


def _fewest(errors: int, limit: float, risk: float) -> int:
    sizes = range(errors + 1, 100 * MAX_PREDICTIONS)
    return sizes.start + bisect_left(sizes, True, key=lambda n: bdtr(errors, n, limit) <= risk)


def within_budget(y: Integers, p: Floats, review: float, flag: float, confidence: float) -> Cutoffs:
    """Cut-offs that review and flag these shares of the rows, with the limits that they keep."""
    reviews, flags = quotas([review, flag], len(p)).tolist()
    if review + flag > 1 + 1e-9 or not 0 < reviews < len(p):
        raise InputError(
            f"reviewing {review:g} and flagging {flag:g} of {len(p):,} patients is no budget: it "
            "needs at least one review, and shares that sum to at most 1"
        )
    clears = len(p) - reviews - flags
    risk = risk_per_limit(confidence, clears or None, flags or None)

    def cutoff_and_limit(count: int, is_wrong: Integers, sign: int) -> tuple[float | None, ...]:
        if not count:
            return None, None
        # Among ties the errors come first, which errs on the safe side.
        order = np.lexsort((-is_wrong, sign * p))
        errors, n = is_wrong[order[:count]].sum(), is_wrong.sum()
        limit = betaincinv(errors + 1, n - errors, 1 - risk) if errors < n else 1
        return float(p[order[count]]), float(limit)

    low, missed = cutoff_and_limit(clears, y, 1)
    high, false_alarm = cutoff_and_limit(flags, 1 - y, -1)
    found = Cutoffs(low, high, missed, false_alarm, confidence, budget=(review, flag))
    return found.counted_on(y, np.arange(len(p))).with_shares(p)
