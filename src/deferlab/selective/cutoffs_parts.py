"""What cut-offs carry besides their values: the limits, the counts and their origin."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deferlab import checks
from deferlab.checks import Integers
from deferlab.errors import InputError
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.rows import KnownRows
from deferlab.selective.intervals import effective_size
from deferlab.selective.origin import Origin
from deferlab.selective.verdicts import Verdict

CLEAR = "clear"
FLAG = "flag"
REVIEW = "review"
_USUAL_CONFIDENCE = 0.95


@dataclass(frozen=True, kw_only=True)
class Request:
    """The limits that cut-offs are to keep. A limit of None was not asked for."""

    missed: float | None = None
    false_alarm: float | None = None
    confidence: float | None = None
    # The shares to review and to flag, if those were asked for and the limits followed.
    budget: tuple[float, float] | None = None

    @classmethod
    def checked(
        cls, *, missed: float | None, false_alarm: float | None, confidence: float
    ) -> Self:
        """Make a request. It is refused without a limit, or with one that is no
        share.
        """
        if missed is None and false_alarm is None:
            raise InputError(
                "give a limit on the missed, on the false alarms, or on both"
            )
        if missed is not None:
            checks.share(missed, "the limit on the missed")
        if false_alarm is not None:
            checks.share(false_alarm, "the limit on false alarms")
        checks.share(confidence, "the confidence")
        return cls(missed=missed, false_alarm=false_alarm, confidence=confidence)

    @property
    def total_risk(self) -> float:
        """The chance that any of the limits is allowed to fail."""
        return 1 - (self.confidence or _USUAL_CONFIDENCE)

    @property
    def risk(self) -> float:
        """The chance that each limit is allowed to fail."""
        return self.total_risk / (
            2 if None not in (self.missed, self.false_alarm) else 1
        )

    def in_each_of(self, n_levels: int) -> Self:
        """Give what each level must keep for all levels to keep this at once."""
        return replace(self, confidence=1 - self.total_risk / n_levels)


@dataclass(frozen=True, kw_only=True)
class Basis:
    """The patients from whom cut-offs were set, and how the cut-offs decide them."""

    positives: int = 0
    negatives: int = 0
    patients: int = 0
    # Whether a patient had several rows and, if so, how many patients they are worth.
    grouped: bool = False
    effective_patients: int | None = None
    # The patients of each class, if the limit on the missed holds for each.
    classes: dict[str, int] | None = None
    # Shares of their rows.
    reviewed: float = 0.0
    cleared: float | None = None
    flagged: float | None = None

    @classmethod
    def of(cls, y: Integers, patient: Integers) -> Self:
        """Count the patients behind some rows."""
        rows_per_patient = np.unique(patient, return_counts=True)[1]
        is_grouped = len(rows_per_patient) < len(y)
        return cls(
            positives=len(np.unique(patient[y == 1])),
            negatives=len(np.unique(patient[y == 0])),
            patients=len(rows_per_patient),
            grouped=is_grouped,
            effective_patients=int(effective_size(rows_per_patient))
            if is_grouped
            else None,
        )

    def with_shares(self, decision: NDArray[np.str_]) -> Self:
        """Add the shares of their rows that get each decision."""
        return replace(
            self,
            reviewed=float((decision == REVIEW).mean()),
            cleared=float((decision == CLEAR).mean()),
            flagged=float((decision == FLAG).mean()),
        )


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What cut-offs were set on and tried on, which decides what they may promise."""

    origin: Origin | None = None
    # Digests of the rows that set them, by which those are recognised later.
    rows: KnownRows | None = field(default=None, repr=False)
    # What their outcome means, if they were set from a file.
    outcome: OutcomeDefinition | None = None
    # The columns of the critical classes, if the score is their sum.
    summed: tuple[str, ...] | None = None
    # Why they carry no guarantee, whatever they are used on.
    doubts: tuple[str, ...] = ()
    # What the cohort's external patients showed of each limit, if it had any.
    verdicts: dict[str, Verdict] | None = None

    @property
    def is_pooled(self) -> bool:
        """Whether the predictions came from many models, and not from one fixed
        model.
        """
        return bool(self.origin and self.origin.is_pooled)

    @property
    def has_horizon(self) -> bool:
        """Whether the outcome is an event by some time."""
        # Format version 2 records a horizon only by the share censored before it.
        return bool(self.origin and self.origin.censored is not None)

    @property
    def bias(self) -> str | None:
        """Why censoring leaves the limits as mere targets, if it does."""
        return self.origin.bias if self.origin else None

    @property
    def broken_limits(self) -> list[str]:
        """The limits that the external patients broke."""
        verdicts = self.verdicts or {}
        return [name for name in verdicts if verdicts[name] == Verdict.BROKEN]
