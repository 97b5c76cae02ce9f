"""Whether cut-offs kept their limits, on patients who neither trained the model nor set
them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deferlab import checks
from deferlab.checks import Flags, Integers
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR, FLAG
from deferlab.selective.intervals import share_interval
from deferlab.selective.levels import levels_of
from deferlab.selective.verdicts import Verdict, judge_limit


class _Limit(NamedTuple):
    """One limit, and what it means for each row."""

    measure: str
    limit: float
    is_at_risk: Flags
    is_wrong: Flags
    # Whether the row's own pair of cut-offs can decide anyone that way.
    has_cutoff: Flags


@dataclass(frozen=True)
class Trial:
    """Cut-offs, tried on some patients."""

    cutoffs: Cutoffs
    cases: Predictions
    is_trained: Flags
    ids: pd.Series | None = None
    # Why no verdict can rest on these patients, such as their follow-up.
    why_untested: str | None = None

    @cached_property
    def is_set_on(self) -> Flags:
        """Which rows are known to have set the cut-offs."""
        if self.cutoffs.provenance.rows is None:
            return np.zeros(len(self.cases), bool)
        return self.cutoffs.provenance.rows.among(
            np.column_stack([self.cases.y, self.cases.p]), self.ids
        )

    @cached_property
    def is_new(self) -> Flags:
        """Which rows are of patients who neither trained the model nor set the
        cut-offs.
        """
        if self.why_untested:
            return np.zeros(len(self.cases), bool)
        return ~np.isin(self._patient, self._patient[self.is_trained | self.is_set_on])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each limit, among everyone and then in each subgroup, however
        small.
        """
        limits = list(self._limits())
        rows = [
            {"by": by, "level": level} | self._judged(limit, is_member)
            for by, level, is_member in self._subgroups()
            for limit in limits
        ]
        return pd.DataFrame(rows)

    @cached_property
    def promised(self) -> pd.DataFrame:
        """The rows of `table` that the rule made a promise about, the gravest first."""
        table = self.table
        is_own_level = table["by"] == self.cutoffs.column_among(self.cases)
        rows = table[(table["by"] == "") | (is_own_level & (table["patients"] > 0))]
        gravity = rows["verdict"].map(list(Verdict).index)
        return rows.iloc[gravity.argsort(kind="stable")]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Each limit's gravest verdict, wherever it was promised."""
        gravest = self.promised.drop_duplicates("measure")
        return {row.measure: Verdict(row.verdict) for row in gravest.itertuples()}

    @cached_property
    def _patient(self) -> Integers:
        return checks.groups(self.cases.groups, len(self.cases))

    def _subgroups(self) -> Iterator[tuple[str, str, Flags]]:
        yield "", "", np.ones(len(self.cases), bool)
        for by, values in self.cases.subgroups.items():
            level, names = levels_of(values)
            for place, name in enumerate(names):
                yield by, name, level == place

    def _limits(self) -> Iterator[_Limit]:
        cutoffs = self.cutoffs
        y = self.cases.y
        decision = cutoffs.decide_cases(self.cases)
        can_clear = np.zeros(len(y), bool)
        can_flag = np.zeros(len(y), bool)
        for _, pair, rows in cutoffs.by_level(cutoffs.levels_among(self.cases), len(y)):
            can_clear[rows] = pair.low is not None
            can_flag[rows] = pair.high is not None
        if cutoffs.asked.missed is not None:
            yield _Limit(
                "missed",
                cutoffs.asked.missed,
                is_at_risk=y == 1,
                is_wrong=decision == CLEAR,
                has_cutoff=can_clear,
            )
        if cutoffs.asked.false_alarm is not None:
            yield _Limit(
                "false_alarm",
                cutoffs.asked.false_alarm,
                is_at_risk=y == 0,
                is_wrong=decision == FLAG,
                has_cutoff=can_flag,
            )

    def _judged(self, limit: _Limit, is_member: Flags) -> dict[str, Any]:
        # The promise is about patients with any row wrongly decided, so those are
        # counted.
        is_counted = self.is_new & is_member & limit.is_at_risk
        n_patients = len(np.unique(self._patient[is_counted]))
        n_wrong = len(np.unique(self._patient[is_counted & limit.is_wrong]))
        has_cutoff = bool(limit.has_cutoff[is_member].any())
        share = low = high = np.nan
        if n_patients:
            share = n_wrong / n_patients
            low, high = share_interval(share, n_patients) if has_cutoff else (0, 0)
        verdict = judge_limit(
            n_wrong, n_patients, limit=limit.limit, has_cutoff=has_cutoff
        )
        return {
            "measure": limit.measure,
            "limit": limit.limit,
            "patients": n_patients,
            "wrong": n_wrong,
            "share": share,
            "share_low": low,
            "share_high": high,
            "verdict": verdict.value,
        }
