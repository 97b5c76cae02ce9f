"""Counting patients, where one patient may have several rows."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Flags, Integers


class Headcount(NamedTuple):
    """How many patients there are. One with rows of both outcomes counts in both."""

    patients: int
    positives: int
    negatives: int

    @classmethod
    def of(cls, label: Integers | Flags, groups: ArrayLike | None) -> Self:
        """Count the patients behind some rows."""
        patient = checks.groups(groups, len(label))
        return cls(
            patients=len(np.unique(patient)),
            positives=len(np.unique(patient[label == 1])),
            negatives=len(np.unique(patient[label == 0])),
        )

    @property
    def minority(self) -> int:
        """The number of patients in the smaller class.

        >>> Headcount.of(np.array([1, 1, 0, 0]), ["a", "a", "b", "c"]).minority
        1
        """
        return min(self.positives, self.negatives)
