"""Two cut-offs that limit the share of positives cleared and the share of negatives flagged.

This is the Neyman-Pearson umbrella (Tong, Feng and Li, arXiv:1608.03109), once for each class.
"""

import json
import math
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

from deferlab import checks
from deferlab.checks import Floats
from deferlab.errors import InputError
from deferlab.rows import KnownRows, short_digest
from deferlab.selective.origin import Origin

CLEAR, FLAG, REVIEW = "clear", "flag", "review"
# A score's last digits differ alone and in a batch, or once it is saved in single precision.
RELATIVE_TIE = 1e-6


@dataclass(frozen=True)
class Cutoffs:
    """Clear below `low`, flag above `high`, and review the rest. None closes that exit."""

    low: float | None
    high: float | None
    # The limits that were asked for.
    missed: float | None = None
    false_alarm: float | None = None
    confidence: float | None = None
    # The patients from whom they were set, and the share of those rows that they review.
    positives: int = 0
    negatives: int = 0
    patients: int = 0
    reviewed: float = 0.0
    # Whether the predictions were cross-validated, and so not those of one fixed model.
    approximate: bool = False
    # The shares of those rows that they clear and flag.
    cleared: float | None = None
    flagged: float | None = None
    # What they were set on, and whether a patient had several rows there.
    origin: Origin | None = None
    rows: KnownRows | None = field(default=None, repr=False)
    grouped: bool = False
    # Why they carry no guarantee, whatever they are used on.
    doubts: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """A digest of all that their promise rests on, which leaves out the cohort's name."""
        origin = self.origin and replace(self.origin, cohort=None)
        # Without the fields that are None, so that a later release can add one.
        fields = asdict(
            replace(self, origin=origin, rows=None),
            dict_factory=lambda pairs: {name: value for name, value in pairs if value is not None},
        )
        return short_digest(json.dumps([fields, self.rows and self.rows.digest]).encode())

    def decide(self, p: ArrayLike) -> NDArray[np.str_]:
        """`clear`, `flag` or `review` for each probability. A tie with a cut-off is reviewed."""
        p = checks.probabilities(p)
        low = -np.inf if self.low is None else self.low * (1 - RELATIVE_TIE)
        high = np.inf if self.high is None else self.high * (1 + RELATIVE_TIE)
        return np.select([p < low, p > high], [CLEAR, FLAG], REVIEW)

    def patients_needed(self, limit: float) -> int:
        """The fewest patients of a class that open its exit."""
        risk = _risk_per_limit(self.confidence or 0.95, self.missed, self.false_alarm)
        return math.ceil(math.log(risk) / math.log1p(-limit))

    def closed_exits(self) -> list[str]:
        """A sentence for each limit that there are too few patients to guarantee."""
        exits = (
            (self.low, self.missed, "cleared", "positive", self.positives),
            (self.high, self.false_alarm, "flagged", "negative", self.negatives),
        )
        return [
            f"No one is {fate}: a limit of {100 * limit:g}% needs {self.patients_needed(limit):,} "
            f"{kind} patients, and there are {patients:,}."
            for cutoff, limit, fate, kind, patients in exits
            if cutoff is None and limit is not None
        ]


def find_cutoffs(
    y: ArrayLike,
    p: ArrayLike,
    missed: float | None = None,
    false_alarm: float | None = None,
    confidence: float = 0.95,
    groups: ArrayLike | None = None,
    tau: float | None = None,
) -> Cutoffs:
    """Cut-offs that keep the missed and the false alarms within limits, at a stated confidence.

    The probabilities need not be calibrated, but the model must not have trained on these rows.

    Parameters
    ----------
    y : array of 0 and 1
    p : array
        Probabilities of the positive class.
    missed : float, default=None
        The largest share of positives that may be cleared. If None, no one is cleared.
    false_alarm : float, default=None
        The largest share of negatives that may be flagged. If None, no one is flagged.
    confidence : float, default=0.95
        The probability, over samples like this one, that both limits hold for new patients.
    groups : array, default=None
        Joins one patient's rows. The limits are then on patients with any row decided wrongly.
    tau : float, default=None
        Where both limits can be met with no reviews, the cut-offs meet as near to `tau` as the
        limits allow. If None, the prevalence.

    Returns
    -------
    Cutoffs
        It has `low`, `high` and `decide(p)`. A cut-off is None if its limit was not given, or if
        there are too few patients to guarantee it: `patients_needed(limit)` says how many would do.

    Examples
    --------
    >>> p = [0.3, 0.5, 0.6, 0.8, 0.9, 0.1, 0.2, 0.4, 0.6, 0.7]
    >>> cutoffs = find_cutoffs([1] * 5 + [0] * 5, p, missed=0.5, false_alarm=0.5, confidence=0.9)
    >>> cutoffs.low, cutoffs.high, cutoffs.decide([0.2, 0.3, 0.8]).tolist()
    (0.3, 0.7, ['clear', 'review', 'flag'])
    """
    check_limits(missed, false_alarm, confidence)
    risk = _risk_per_limit(confidence, missed, false_alarm)
    p = checks.predictions(p)
    y, patient = checks.outcomes(y, len(p)), checks.groups(groups, len(p))
    tau = float(y.mean()) if tau is None else checks.threshold(tau)
    # Each patient counts once in a class, by the row that is most easily decided wrongly.
    positives = np.sort(pd.Series(p[y == 1]).groupby(patient[y == 1]).min())
    negatives = np.sort(pd.Series(p[y == 0]).groupby(patient[y == 0]).max())[::-1]

    def cutoff(worst_first: Floats, limit: float | None) -> float | None:
        k = 0 if limit is None else umbrella_rank(len(worst_first), limit, risk)
        return float(worst_first[k - 1]) if k else None

    low, high = cutoff(positives, missed), cutoff(negatives, false_alarm)
    if low is not None and high is not None and low > high:
        low = high = min(max(tau, high), low)
    decision = Cutoffs(low, high).decide(p)
    return Cutoffs(
        low,
        high,
        missed,
        false_alarm,
        confidence,
        positives=len(positives),
        negatives=len(negatives),
        patients=int(patient.max()) + 1,
        reviewed=float((decision == REVIEW).mean()),
        cleared=float((decision == CLEAR).mean()),
        flagged=float((decision == FLAG).mean()),
        grouped=int(patient.max()) + 1 < len(p),
    )


def check_limits(missed: float | None, false_alarm: float | None, confidence: float = 0.95) -> None:
    if missed is None and false_alarm is None:
        raise InputError("give a limit on the missed, on the false alarms, or on both")
    for name, limit in (("the missed", missed), ("false alarms", false_alarm)):
        if limit is not None:
            checks.share(limit, f"the limit on {name}")
    checks.share(confidence, "the confidence")


def umbrella_rank(n: int, limit: float, risk: float) -> int:
    """The largest k with P(Binomial(n, limit) <= k - 1) <= risk, or 0.

    >>> [umbrella_rank(n, 0.1, 0.025) for n in (35, 36, 100)]
    [0, 1, 5]
    """
    return int((bdtr(np.arange(n), n, limit) <= risk).sum())


def _risk_per_limit(confidence: float, *limits: float | None) -> float:
    return (1 - confidence) / sum(limit is not None for limit in limits)
