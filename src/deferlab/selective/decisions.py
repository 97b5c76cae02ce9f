"""What a policy does to patients: who is missed, who is falsely flagged and who is
reviewed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from deferlab.checks import Flags, Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.curves import ratio
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import FLAG, REVIEW
from deferlab.selective.methods import Method
from deferlab.selective.ranking import quotas


class Reviewer(NamedTuple):
    """How often the clinician who takes the deferred patients is right."""

    sensitivity: float = 1.0
    specificity: float = 1.0


class Counts(NamedTuple):
    """Patients, or shares of a population.

    The fields are numbers, or arrays of one shape.
    """

    positives: Any
    negatives: Any
    # The model's own errors, among the patients whom it keeps.
    missed: Any
    false_alarms: Any
    reviewed_positives: Any = 0
    reviewed_negatives: Any = 0

    def measures(self, tau: Any, reviewer: Reviewer | None = None) -> dict[str, Floats]:
        """Give the three shares, the cost and the net benefit.

        The cost is (missed / tau + false alarms / (1 - tau)) / n, and the net benefit
        is the prevalence less tau times the cost. Both include the reviewer's expected
        errors.

        >>> measures = Counts(10, 90, missed=2, false_alarms=9).measures(tau=0.1)
        >>> names = ["missed_share", "false_alarm_share", "cost"]
        >>> [round(float(measures[name]), 2) for name in names]
        [0.2, 0.1, 0.3]
        """
        sensitivity, specificity = reviewer or Reviewer()
        missed = self.missed + (1 - sensitivity) * self.reviewed_positives
        false_alarms = self.false_alarms + (1 - specificity) * self.reviewed_negatives
        n = self.positives + self.negatives
        cost = ratio(missed / tau + false_alarms / (1 - tau), n)
        return {
            "missed_share": ratio(missed, self.positives),
            "false_alarm_share": ratio(false_alarms, self.negatives),
            "reviewed_share": ratio(
                self.reviewed_positives + self.reviewed_negatives, n
            ),
            "cost": cost,
            "net_benefit": ratio(self.positives, n) - tau * cost,
        }


class Policy(NamedTuple):
    """What becomes of each patient.

    `kept` is a fraction where a quota cuts a group of equal scores.
    """

    kept: Floats
    flagged_if_kept: Flags
    cutoffs: Cutoffs | None = None

    @classmethod
    def no_deferral(cls, predictions: Predictions) -> Self:
        """Decide everyone at the threshold."""
        return cls(np.ones(len(predictions)), predictions.predicted == 1)

    @classmethod
    def by_cutoffs(cls, cutoffs: Cutoffs, predictions: Predictions) -> Self:
        """Review the patients between the cut-offs."""
        decision = cutoffs.decide_cases(predictions)
        return cls((decision != REVIEW).astype(float), decision == FLAG, cutoffs)

    @classmethod
    def by_method(
        cls, method: Method, predictions: Predictions, rates: Sequence[float]
    ) -> Self:
        """Defer by a method, at the negative queue's rate and the positive queue's.

        If they differ, a method with one queue reviews as many patients as two queues
        would.
        """
        ranking = method.ranking(predictions)
        flagged = predictions.predicted == 1
        if rates[0] == rates[1]:
            return cls(ranking.kept_share(rates[0]), flagged)
        if method.class_conditioned:
            negative, positive = map(ranking.kept_share, rates)
            return cls(np.where(flagged, positive, negative), flagged)
        reviews = quotas(rates, np.bincount(flagged, minlength=2)).trace()
        return cls(ranking.kept_share(reviews / len(predictions)), flagged)

    @property
    def can_clear(self) -> bool:
        """Whether it would clear anyone, in some sample."""
        if self.cutoffs:
            return self.cutoffs.can_clear
        return not self.flagged_if_kept[self.kept > 0].all()

    @property
    def can_flag(self) -> bool:
        """Whether it would flag anyone, in some sample."""
        if self.cutoffs:
            return self.cutoffs.can_flag
        return bool(self.flagged_if_kept[self.kept > 0].any())

    @property
    def can_review(self) -> bool:
        """Whether it would have anyone reviewed, in some sample."""
        return bool(self.cutoffs or (self.kept < 1).any())

    def by_patient(self, y: Integers) -> Counts:
        """Give what each patient adds to each count."""
        flagged = self.kept * self.flagged_if_kept
        cleared = self.kept - flagged
        reviewed = 1 - self.kept
        return Counts(
            y,
            1 - y,
            missed=y * cleared,
            false_alarms=(1 - y) * flagged,
            reviewed_positives=y * reviewed,
            reviewed_negatives=(1 - y) * reviewed,
        )

    def counts(self, y: Integers) -> Counts:
        """Count the errors and the reviews, for these outcomes."""
        return Counts(*(added.sum() for added in self.by_patient(y)))
