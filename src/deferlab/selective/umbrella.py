"""Setting cut-offs that limit the share of positives cleared and of negatives flagged.

This is the Neyman-Pearson umbrella (Tong, Feng and Li, arXiv:1608.03109), once for each
class. Take the k-th lowest score of n positives as the lower cut-off. More than a share
`limit` of new positives lie below it only if at most k - 1 of the n fell in the lowest
such share. The chance of that is at most

    P(Binomial(n, limit) <= k - 1),

so the largest k for which this is within the allowed risk is taken. The upper cut-off
mirrors that among the negatives. The promise is void if the model trained on these
patients, if the limits were chosen after seeing them, or if new patients are unlike
them.
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import warnings
from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.errors import InputError
from deferlab.selective.cutoffs import Cutoffs, Pair
from deferlab.selective.cutoffs_parts import Basis, Request
from deferlab.selective.levels import SMALLEST_SHOWN, levels_of_patients


class _Rows(NamedTuple):
    """The outcome, the probability and the patient of each row."""

    y: Integers
    p: Floats
    patient: Integers

    def take(self, rows: Flags) -> _Rows:
        return _Rows(self.y[rows], self.p[rows], self.patient[rows])


def find_cutoffs(
    y: ArrayLike,
    p: ArrayLike,
    missed: float | None = None,
    false_alarm: float | None = None,
    confidence: float = 0.95,
    groups: ArrayLike | None = None,
    tau: float | None = None,
    *,
    by: ArrayLike | None = None,
    each_positive: ArrayLike | None = None,
) -> Cutoffs:
    """Set cut-offs that keep the missed and the false alarms within limits.

    The probabilities need not be calibrated, but the model must not have trained on
    these rows.

    Parameters
    ----------
    y : array of 0 and 1
        The true outcomes.
    p : array
        Probabilities of the positive class.
    missed : float, default=None
        The largest share of positives that may be cleared. If None, no one is cleared.
    false_alarm : float, default=None
        The largest share of negatives that may be flagged. If None, no one is flagged.
    confidence : float, default=0.95
        The probability, over samples like this one, that both limits hold for new
        patients.
    groups : array, default=None
        Joins one patient's rows. The limits are then on patients with a positive row
        cleared, or a negative row flagged.
    tau : float, default=None
        Where both limits can be met with no reviews, the cut-offs meet as near to `tau`
        as the limits allow. If None, the prevalence.
    by : array, default=None
        Each row's subgroup. Every level gets its own pair, and all keep the limits at
        once.
    each_positive : array, default=None
        Each row's class. The limit on the missed then holds for each class among the
        positives.

    Returns
    -------
    Cutoffs
        It has `low`, `high` and `decide(p)`. A cut-off is None if its limit was not
        given, or if there are too few patients to guarantee it:
        `patients_needed(limit)` says how many would do. `save(path)` stores them.

    Raises
    ------
    InputError
        If no limit is given, if the arrays do not fit, or if a patient has several
        levels.

    Warns
    -----
    UserWarning
        If a limit was given, and no one can be cleared or flagged under it.

    Examples
    --------
    >>> p = [0.3, 0.5, 0.6, 0.8, 0.9, 0.1, 0.2, 0.4, 0.6, 0.7]
    >>> y = [1] * 5 + [0] * 5
    >>> cutoffs = find_cutoffs(y, p, missed=0.5, false_alarm=0.5, confidence=0.9)
    >>> cutoffs.low, cutoffs.high, cutoffs.decide([0.2, 0.3, 0.8]).tolist()
    (0.3, 0.7, ['clear', 'review', 'flag'])
    """
    asked = Request.checked(
        missed=missed, false_alarm=false_alarm, confidence=confidence
    )
    found = set_cutoffs(
        asked, y, p, groups=groups, tau=tau, by=by, each_positive=each_positive
    )
    for reason in describe_missing_cutoffs(found):
        warnings.warn(reason, stacklevel=2)
    return found


def set_cutoffs(
    asked: Request,
    y: ArrayLike,
    p: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    tau: float | None = None,
    by: ArrayLike | None = None,
    each_positive: ArrayLike | None = None,
) -> Cutoffs:
    """Do as `find_cutoffs` for the limits in `asked`, and leave any warning to the
    caller.
    """
    p = checks.predictions(p)
    y = checks.outcomes(y, len(p))
    patient = checks.groups(groups, len(p))
    tau = float(y.mean()) if tau is None else checks.threshold(tau)
    if by is None:
        classes = None
        if each_positive is not None and y.any():
            classes = checks.per_case(each_positive, len(p), "each_positive").astype(
                str
            )
        pair = _one_pair(asked, _Rows(y, p, patient), tau=tau, classes=classes)
        return Cutoffs(**vars(pair)).with_shares(p)
    if each_positive is not None:
        raise InputError(
            "the limits can hold in each subgroup or for each class, but not both"
        )
    return _by_subgroup(asked, _Rows(y, p, patient), by=by, tau=tau).with_shares(p, by)


def _by_subgroup(
    asked: Request, sample: _Rows, *, by: ArrayLike, tau: float
) -> Cutoffs:
    rows_by_level = levels_of_patients(by, sample.patient)
    in_each = asked.in_each_of(len(rows_by_level))
    levels = {}
    is_counted = np.ones(len(sample.p), bool)
    for name, rows in rows_by_level.items():
        if len(np.unique(sample.patient[rows])) >= SMALLEST_SHOWN:
            levels[name] = _one_pair(in_each, sample.take(rows), tau=tau)
        else:
            # Its counts would disclose its patients, and so would totals that include
            # them.
            is_counted &= ~rows
    column = str(getattr(by, "name", None) or "level")
    if not levels:
        raise InputError(
            f"every level of {column} has fewer than {SMALLEST_SHOWN} patients to set "
            "its cut-offs: merge its levels, or set one pair for everyone"
        )
    return Cutoffs(
        low=None,
        high=None,
        asked=asked,
        basis=Basis.of(sample.y[is_counted], sample.patient[is_counted]),
        by=column,
        levels=levels,
        small_levels=len(rows_by_level) - len(levels) or None,
    )


def _one_pair(
    asked: Request,
    sample: _Rows,
    *,
    tau: float,
    classes: NDArray[np.str_] | None = None,
) -> Pair:
    is_positive = sample.y == 1
    basis = Basis.of(sample.y, sample.patient)
    positives = {"": sample.take(is_positive)}
    if classes is not None:
        names = np.unique(classes[is_positive]).tolist()
        positives = {
            name: sample.take(is_positive & (classes == name)) for name in names
        }
        sizes = {name: len(np.unique(each.patient)) for name, each in positives.items()}
        basis = replace(basis, classes=sizes)

    # The classes do not divide the risk: a failure needs the worst one's own cut-off to
    # fail.
    lows = [
        _lower_cutoff(each, asked.missed, asked.risk) for each in positives.values()
    ]
    low = None if None in lows else min(each for each in lows if each is not None)
    high = _upper_cutoff(sample.take(~is_positive), asked.false_alarm, asked.risk)
    if low is not None and high is not None and low > high:
        # Any one point between them keeps both limits, and has no one reviewed.
        low = high = min(max(tau, high), low)
    return Pair(low, high, asked=asked, basis=basis)


def _lower_cutoff(positives: _Rows, limit: float | None, risk: float) -> float | None:
    # Each patient counts once, by the row that is most easily cleared.
    lowest = np.sort(pd.Series(positives.p).groupby(positives.patient).min())
    rank = 0 if limit is None else umbrella_rank(len(lowest), limit, risk)
    return float(lowest[rank - 1]) if rank else None


def _upper_cutoff(negatives: _Rows, limit: float | None, risk: float) -> float | None:
    mirrored = _lower_cutoff(negatives._replace(p=-negatives.p), limit, risk)
    return None if mirrored is None else -mirrored


def umbrella_rank(n: int, limit: float, risk: float) -> int:
    """Give the largest k with P(Binomial(n, limit) <= k - 1) <= risk, or 0.

    >>> [umbrella_rank(n, 0.1, 0.025) for n in (35, 36, 100)]
    [0, 1, 5]
    """
    return bisect_right(range(n), risk, key=lambda errors: bdtr(errors, n, limit))


def describe_missing_cutoffs(cutoffs: Cutoffs) -> list[str]:
    """Give a sentence for each limit under which no one is cleared, or no one
    flagged.
    """
    lines = []
    for level, pair in cutoffs.pairs.items():
        no_one = f"Where {cutoffs.by} is {level}, no one" if level else "No one"
        asked = pair.asked
        basis = pair.basis
        if pair.low is None and asked.missed is not None:
            sizes = basis.classes or {"": basis.positives}
            n_rarest, rarest = min((n, name) for name, n in sizes.items())
            of_class = f" of the class {rarest}" if rarest else ""
            lines.append(
                f"{no_one} is cleared: a limit of {100 * asked.missed:g}% needs "
                f"{cutoffs.patients_needed(asked.missed):,} positive "
                f"patients{of_class}, and there are {n_rarest:,}."
            )
        if pair.high is None and asked.false_alarm is not None:
            lines.append(
                f"{no_one} is flagged: a limit of {100 * asked.false_alarm:g}% needs "
                f"{cutoffs.patients_needed(asked.false_alarm):,} negative patients, "
                f"and there are {basis.negatives:,}."
            )
        if pair.low is not None and basis.cleared == 0:
            lines.append(
                f"{no_one} is likely to be cleared: none of the {basis.patients:,} "
                "patients who set the cut-offs lies below the lower one."
            )
    if cutoffs.small_levels:
        lines.append(
            f"In {cutoffs.small_levels} of the levels of {cutoffs.by}, no one is "
            f"cleared or flagged: fewer than {SMALLEST_SHOWN} patients are too few to "
            "set cut-offs."
        )
    return lines
