"""Two cut-offs that limit the share of positives cleared and the share of negatives flagged.

This is the Neyman-Pearson umbrella (Tong, Feng and Li, arXiv:1608.03109), once for each class.
"""

import math
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.errors import InputError, listing
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows
from deferlab.selective.cutoffs_record import cutoffs_id, write_cutoffs
from deferlab.selective.intervals import effective_size
from deferlab.selective.levels import SMALLEST_SHOWN, key_for_levels, level_keys, levels_of_patients
from deferlab.selective.origin import Origin
from deferlab.selective.verdicts import LIMIT_NAMES, Verdict
from deferlab.storage import PathLike

CLEAR, FLAG, REVIEW = "clear", "flag", "review"
# A score's last digits differ alone and in a batch, or once it is saved in single precision.
RELATIVE_TIE = 1e-6
# A column of a list, and a score: why the model does not know a patient, or the empty text.
UNFAMILIAR = "deferlab_unfamiliar"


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
    # A column of subgroups, whose levels each have a pair in place of `low` and `high`.
    by: str | None = None
    levels: "dict[str, Cutoffs] | None" = None
    # The shares to review and to flag, if those were asked for and the limits followed.
    budget: tuple[float, float] | None = None
    # The patients of each class for which `missed` holds, and the columns that sum to the score.
    classes: dict[str, int] | None = None
    summed: tuple[str, ...] | None = None
    # How many levels had too few patients to get a pair.
    small_levels: int | None = None
    # What the cohort's external patients showed of each limit, if it had any.
    verdicts: dict[str, Verdict] | None = None
    # What their outcome means, if they were set from a file.
    outcome: OutcomeDefinition | None = None
    # With several rows for a patient, how many patients the shares of rows are worth.
    effective_patients: int | None = None

    @classmethod
    def asked(
        cls, *, missed: float | None, false_alarm: float | None, confidence: float
    ) -> "Cutoffs":
        """Give checked limits, for which no cut-off has been set yet."""
        check_limits(missed, false_alarm, confidence)
        return cls(None, None, missed=missed, false_alarm=false_alarm, confidence=confidence)

    @property
    def id(self) -> str:
        """A digest of all that their promise rests on, which leaves out the cohort's name."""
        return cutoffs_id(self)

    @property
    def pairs(self) -> "dict[str, Cutoffs]":
        """Each level's cut-offs. Without levels, the one pair has no name."""
        return self.levels or {"": self}

    @property
    def exits(self) -> tuple[bool, bool]:
        """Whether anyone can be cleared, and whether anyone can be flagged."""
        pairs = self.pairs.values()
        return any(c.low is not None for c in pairs), any(c.high is not None for c in pairs)

    @property
    def risk(self) -> float:
        """The chance that each limit is allowed to fail."""
        return risk_per_limit(self.confidence or 0.95, self.missed, self.false_alarm)

    def is_unseen(self, by: ArrayLike | None, n_rows: int) -> Flags:
        """Which rows are of a level that has no cut-offs."""
        return ~np.any([rows for *_, rows in self.by_level(by, n_rows)], axis=0)

    @property
    def why_refused(self) -> str | None:
        """Why they may decide for no one, if the external patients broke one of their limits."""
        verdicts = self.verdicts or {}
        broken = [LIMIT_NAMES[name] for name in verdicts if verdicts[name] == Verdict.BROKEN]
        if not broken:
            return None
        return (
            f"This rule broke its limit on {' and on '.join(broken)} for the external patients, so "
            "it makes no list. Add that site's patients to the cohort and fit again, or fit "
            "without them, and use the rule at the other sites alone."
        )

    def refuse_if_broken(self) -> None:
        """Refuse cut-offs that are known not to keep their limits."""
        if self.why_refused:
            raise InputError(self.why_refused)

    def decide(self, p: ArrayLike, by: ArrayLike | None = None) -> NDArray[np.str_]:
        """Give `clear`, `flag` or `review` for each probability. A tie with a cut-off is reviewed.

        Cut-offs by subgroup need each patient's level, and a blank or unseen one is reviewed.
        Cut-offs that broke a limit on the external patients are refused.
        """
        self.refuse_if_broken()
        p = checks.probabilities(p)
        if p.ndim > 1 and p.size != len(p):
            raise InputError(
                f"p has shape {p.shape}: give only the positive class's probability, such as "
                "predict_proba(X)[:, 1]"
            )
        return self.decide_by_risk(p, by)

    def save(self, path: PathLike) -> None:
        """Write them as JSON, for `load_cutoffs` and for the commands' `--cutoffs`.

        A file with other content is kept under another name, which a warning gives.
        """
        if earlier := write_cutoffs(self, str(self.origin or "Python"), Path(path).expanduser()):
            warnings.warn(f"The file that was there is kept as {earlier}.", stacklevel=2)

    def decide_cases(self, cases: Predictions) -> NDArray[np.str_]:
        """Give what the rule would decide, to assess it. The unfamiliar are not cleared."""
        decision = self.decide_by_risk(cases.p, self.levels_among(cases))
        if UNFAMILIAR not in cases.scores:
            return decision
        return review_unfamiliar(decision, cases.scores[UNFAMILIAR].astype(bool))

    def decide_by_risk(self, p: Floats, by: ArrayLike | None) -> NDArray[np.str_]:
        """Compare checked probabilities with the cut-offs, whether or not those may be used."""
        if self.levels:
            decision = np.full(len(p), REVIEW)
            for _, pair, rows in self.by_level(by, len(p)):
                decision[rows] = pair.decide(p[rows])
            return decision
        low = -np.inf if self.low is None else self.low * (1 - RELATIVE_TIE)
        high = np.inf if self.high is None else self.high * (1 + RELATIVE_TIE)
        return np.select([p < low, p > high], [CLEAR, FLAG], REVIEW)

    def levels_among(self, cases: Predictions) -> NDArray[Any] | None:
        """Give each case's level in the column `by`, if the cases have it."""
        return cases.subgroups.get(self.column_among(cases) or "")

    def column_among(self, cases: Predictions) -> str | None:
        """What the cases call the column `by`."""
        names = {Table.key(name.removesuffix(" (subgroup)")): name for name in cases.subgroups}
        return self.by and names.get(Table.key(self.by))

    def by_level(self, by: ArrayLike | None, n_rows: int) -> "Iterator[tuple[str, Cutoffs, Flags]]":
        """Give each level's name, its cut-offs, and its rows."""
        if not self.levels:
            return iter([("", self, np.ones(n_rows, bool))])
        if by is None:
            raise InputError(f"these cut-offs differ by {self.by}: give each patient's level")
        key = key_for_levels(list(self.levels))
        if key is Table.key:
            key = key_for_levels(by)
        elif np.asarray(by).dtype.kind == "f":
            raise InputError(
                f"{self.by} is stored as numbers, which cannot tell apart its levels "
                f"{listing(self.levels)}: give it as text"
            )
        keys = level_keys(by, n_rows, key)
        return ((name, pair, keys == key(name)) for name, pair in self.levels.items())

    def patients_needed(self, limit: float) -> int:
        """The fewest patients of a class that open its exit."""
        n_levels = len(self.pairs) + (self.small_levels or 0)
        return math.ceil(math.log(self.risk / n_levels) / math.log1p(-limit))

    def closed_exits(self) -> list[str]:
        """Give a sentence for each limit under which no one is cleared, or no one flagged."""
        lines = []
        for level, pair in self.pairs.items():
            no_one = f"Where {self.by} is {level}, no one" if level else "No one"
            positives = min((n, name) for name, n in (pair.classes or {"": pair.positives}).items())
            for cutoff, limit, fate, kind, (n, name) in (
                (pair.low, pair.missed, "cleared", "positive", positives),
                (pair.high, pair.false_alarm, "flagged", "negative", (pair.negatives, "")),
            ):
                if cutoff is None and limit is not None:
                    needed = f"{pair.patients_needed(limit):,} {kind} patients"
                    lines.append(
                        f"{no_one} is {fate}: a limit of {100 * limit:g}% needs {needed}"
                        f"{name and f' of the class {name}'}, and there are {n:,}."
                    )
            if pair.low is not None and pair.cleared == 0:
                lines.append(
                    f"{no_one} is likely to be cleared: none of the {pair.patients:,} patients who "
                    "set the cut-offs lies below the lower one."
                )
        if self.small_levels:
            lines.append(
                f"In {self.small_levels} of the levels of {self.by}, no one is cleared or flagged: "
                f"fewer than {SMALLEST_SHOWN} patients are too few to set cut-offs."
            )
        return lines

    def counted_on(self, y: Integers, patient: Integers) -> "Cutoffs":
        """Add the head counts of the rows that set them."""
        rows_per_patient = np.unique(patient, return_counts=True)[1]
        patients = len(rows_per_patient)
        is_grouped = patients < len(y)
        return replace(
            self,
            positives=len(np.unique(patient[y == 1])),
            negatives=len(np.unique(patient[y == 0])),
            patients=patients,
            grouped=is_grouped,
            effective_patients=int(effective_size(rows_per_patient)) if is_grouped else None,
        )

    def with_shares(
        self, p: Floats, by: ArrayLike | None = None, *, is_unfamiliar: Flags | None = None
    ) -> "Cutoffs":
        """Add the shares of these rows that are cleared, flagged and reviewed, in each level."""
        if is_unfamiliar is None:
            is_unfamiliar = np.zeros(len(p), bool)
        decision = review_unfamiliar(self.decide(p, by), is_unfamiliar)
        levels = None
        if self.levels:
            levels = {
                name: pair.with_shares(p[rows], is_unfamiliar=is_unfamiliar[rows])
                for name, pair, rows in self.by_level(by, len(p))
            }
        return replace(
            self,
            reviewed=float((decision == REVIEW).mean()),
            cleared=float((decision == CLEAR).mean()),
            flagged=float((decision == FLAG).mean()),
            levels=levels,
        )


def review_unfamiliar(decision: NDArray[np.str_], is_unfamiliar: Flags) -> NDArray[np.str_]:
    """Review the patients who would be cleared by a model that does not know them."""
    return np.where(is_unfamiliar & (decision == CLEAR), REVIEW, decision)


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
        Joins one patient's rows. The limits are then on patients with a positive row cleared,
        or a negative row flagged.
    tau : float, default=None
        Where both limits can be met with no reviews, the cut-offs meet as near to `tau` as the
        limits allow. If None, the prevalence.
    by : array, default=None
        Each row's subgroup. Every level gets its own pair, and all keep the limits at once.
    each_positive : array, default=None
        Each row's class. The limit on the missed then holds for each class among the positives.

    Returns
    -------
    Cutoffs
        It has `low`, `high` and `decide(p)`. A cut-off is None if its limit was not given, or if
        there are too few patients to guarantee it: `patients_needed(limit)` says how many would do.
        `save(path)` stores them.

    Warns
    -----
    UserWarning
        If a limit was given, and no one can be cleared or flagged under it.

    Examples
    --------
    >>> p = [0.3, 0.5, 0.6, 0.8, 0.9, 0.1, 0.2, 0.4, 0.6, 0.7]
    >>> cutoffs = find_cutoffs([1] * 5 + [0] * 5, p, missed=0.5, false_alarm=0.5, confidence=0.9)
    >>> cutoffs.low, cutoffs.high, cutoffs.decide([0.2, 0.3, 0.8]).tolist()
    (0.3, 0.7, ['clear', 'review', 'flag'])
    """
    asked = Cutoffs.asked(missed=missed, false_alarm=false_alarm, confidence=confidence)
    found = set_cutoffs(asked, y, p, groups=groups, tau=tau, by=by, each_positive=each_positive)
    for reason in found.closed_exits():
        warnings.warn(reason, stacklevel=2)
    return found


def set_cutoffs(
    asked: Cutoffs,
    y: ArrayLike,
    p: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    tau: float | None = None,
    by: ArrayLike | None = None,
    each_positive: ArrayLike | None = None,
) -> Cutoffs:
    """Do as `find_cutoffs` for the limits in `asked`, and leave any warning to the caller."""
    p = checks.predictions(p)
    y, patient = checks.outcomes(y, len(p)), checks.groups(groups, len(p))
    tau = float(y.mean()) if tau is None else checks.threshold(tau)
    if by is None:
        return _one_pair(asked, y, p, patient, tau, each_positive).with_shares(p)
    if each_positive is not None:
        raise InputError("the limits can hold in each subgroup or for each class, but not both")
    rows_by_level = levels_of_patients(by, patient)
    each = replace(asked, confidence=1 - (1 - (asked.confidence or 0.95)) / len(rows_by_level))
    levels = {}
    is_counted = np.ones(len(p), bool)
    for name, rows in rows_by_level.items():
        if len(np.unique(patient[rows])) >= SMALLEST_SHOWN:
            levels[name] = _one_pair(each, y[rows], p[rows], patient[rows], tau)
        else:
            # Its counts would disclose its patients, and so would totals that include them.
            is_counted &= ~rows
    column = str(getattr(by, "name", None) or "level")
    if not levels:
        raise InputError(
            f"every level of {column} has fewer than {SMALLEST_SHOWN} patients to set its "
            "cut-offs: merge its levels, or set one pair for everyone"
        )
    small_levels = len(rows_by_level) - len(levels)
    found = replace(asked, by=column, levels=levels, small_levels=small_levels or None)
    return found.counted_on(y[is_counted], patient[is_counted]).with_shares(p, by)


def _one_pair(
    asked: Cutoffs, y: Integers, p: Floats, patient: Integers, tau: float, classes: Any = None
) -> Cutoffs:
    def cutoff(rows: Flags, limit: float | None, sign: int) -> float | None:
        # Each patient counts once in a class, by the row that is most easily decided wrongly.
        worst_first = np.sort(pd.Series(sign * p[rows]).groupby(patient[rows]).min())
        k = 0 if limit is None else umbrella_rank(len(worst_first), limit, asked.risk)
        return sign * float(worst_first[k - 1]) if k else None

    of_class = {"": y == 1}
    if classes is not None and y.any():
        label = checks.per_case(classes, len(p), "each_positive").astype(str)
        names = np.unique(label[y == 1]).tolist()
        of_class = {name: (y == 1) & (label == name) for name in names}
        sizes = {name: len(np.unique(patient[rows])) for name, rows in of_class.items()}
        asked = replace(asked, classes=sizes)
    # The classes do not divide the risk: a failure needs the worst one's own cut-off to fail.
    lows = [cutoff(rows, asked.missed, 1) for rows in of_class.values()]
    low = None if None in lows else min(each for each in lows if each is not None)
    high = cutoff(y == 0, asked.false_alarm, -1)
    if low is not None and high is not None and low > high:
        low = high = min(max(tau, high), low)
    return replace(asked, low=low, high=high).counted_on(y, patient)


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
    return bisect_right(range(n), risk, key=lambda errors: bdtr(errors, n, limit))


def risk_per_limit(confidence: float, *limits: float | None) -> float:
    return (1 - confidence) / max(1, sum(limit is not None for limit in limits))
