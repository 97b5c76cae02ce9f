"""Whether cut-offs kept their limits, on patients who neither trained the model nor set them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from deferlab import checks
from deferlab.assessment.decision_table import levels_of
from deferlab.checks import Flags, Integers
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs import CLEAR, FLAG, Cutoffs
from deferlab.selective.intervals import share_interval

BROKEN, NOT_SETTLED, NOT_TESTED, KEPT = "broken", "not settled", "not yet tested", "kept"
# The gravest first.
VERDICTS = (BROKEN, NOT_SETTLED, NOT_TESTED, KEPT)


@dataclass(frozen=True)
class Trial:
    """Cut-offs, tried on some patients."""

    cutoffs: Cutoffs
    cases: Predictions
    is_trained: Flags
    ids: pd.Series | None = None

    @cached_property
    def is_set_on(self) -> Flags:
        if self.cutoffs.rows is None:
            return np.zeros(len(self.cases), bool)
        return self.cutoffs.rows.among(np.column_stack([self.cases.y, self.cases.p]), self.ids)

    @cached_property
    def is_new(self) -> Flags:
        """A patient with one such row is new in none."""
        return ~np.isin(self._patient, self._patient[self.is_trained | self.is_set_on])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each limit, among everyone and then in each subgroup."""
        cutoffs, y = self.cutoffs, self.cases.y
        decision, split = cutoffs.decide_cases(self.cases), cutoffs.column_among(self.cases)
        limits = {
            "missed": (cutoffs.missed, y == 1, decision == CLEAR),
            "false_alarm": (cutoffs.false_alarm, y == 0, decision == FLAG),
        }
        own, rows = {Table.key(name): pair.exits for name, pair in cutoffs.pairs.items()}, []
        for by, values in [("", np.full(len(y), "")), *self.cases.subgroups.items()]:
            level, names = levels_of(values)
            for k, name in enumerate(names):
                exits = own.get(Table.key(name), (False, False)) if by == split else cutoffs.exits
                for is_open, measure in zip(exits, limits, strict=True):
                    limit, at_risk, is_wrong = limits[measure]
                    counted = self.is_new & (level == k) & at_risk
                    if limit is not None:
                        judged = self._judged(counted, is_wrong, limit, is_open)
                        rows.append((by, name, measure, limit, *judged))
        counts = ["patients", "wrong", "share", "share_low", "share_high", "verdict"]
        return pd.DataFrame(rows, columns=["by", "level", "measure", "limit", *counts])

    @property
    def _patient(self) -> Integers:
        return checks.groups(self.cases.groups, len(self.cases))

    def _judged(
        self, rows: Flags, is_wrong: Flags, limit: float, is_open: bool
    ) -> tuple[int, int, float, float, float, str]:
        """The promise is about patients with any row wrongly decided, so those are counted."""
        patients, wrong = (len(np.unique(self._patient[each])) for each in (rows, rows & is_wrong))
        if not patients:
            return 0, 0, np.nan, np.nan, np.nan, NOT_TESTED
        low, high = share_interval(wrong / patients, patients) if is_open else (0, 0)
        verdict = BROKEN if low > limit else KEPT if high < limit else NOT_SETTLED
        return patients, wrong, wrong / patients, low, high, verdict
