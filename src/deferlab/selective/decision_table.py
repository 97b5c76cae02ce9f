"""Policies' errors and reviews, for everyone and by subgroup, with intervals and differences.

A policy is set once, on all patients. A resample or a subgroup only counts its patients' fates.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import ALPHA, Bootstrap, percentile_interval
from deferlab.selective.decisions import Counts, Policy, Reviewer

# A policy's model and method.
Arm = tuple[str, str]


class DecisionTables(NamedTuple):
    decisions: pd.DataFrame
    differences: pd.DataFrame


def decision_tables(
    cases: Predictions, policies: Mapping[Arm, Policy], reviewer: Reviewer, bootstrap: Bootstrap
) -> DecisionTables:
    """`cases` gives the outcomes, tau, groups and subgroups, which all policies share."""
    tally = _Tally(cases, list(policies.values()))
    estimate, resampled = bootstrap.run(tally.counts, cases.y)
    counts = Counts(*estimate)
    measures = counts.measures(cases.tau, reviewer)
    in_resamples = Counts(*resampled).measures(cases.tau, reviewer)

    intervals = {name: percentile_interval(values) for name, values in in_resamples.items()}
    clears, flags = np.array([_exits_used(policy) for policy in policies.values()]).T
    for name, k, is_open in (("missed_share", 1, clears), ("false_alarm_share", 0, flags)):
        _widen_extremes(measures[name], intervals[name], tally.patients(k), is_open)

    columns = {
        "n": (counts.positives + counts.negatives).astype(int),
        "positives": counts.positives.astype(int),
        "missed": counts.missed,
        "false_alarms": counts.false_alarms,
        "reviewed": counts.reviewed_positives + counts.reviewed_negatives,
    }
    for name, (low, high) in intervals.items():
        columns |= {name: measures[name], f"{name}_low": low, f"{name}_high": high}
    columns["reviewed_positives"] = counts.reviewed_positives
    keys = [(*arm, *level) for level in tally.levels for arm in policies]
    decisions = pd.DataFrame(keys, columns=["model", "method", "by", "level"]).assign(
        **{name: values.ravel().round(10) for name, values in columns.items()}
    )
    return DecisionTables(decisions, _differences(list(policies), measures, in_resamples))


class _Tally:
    """Patients of one outcome and the same fates are one kind, so a resample is a few counts."""

    def __init__(self, cases: Predictions, policies: list[Policy]) -> None:
        fates = pd.DataFrame(np.column_stack([cases.y, *(f for p in policies for f in p)]))
        kind = fates.groupby(list(fates.columns)).ngroup().to_numpy()
        first = np.unique(kind, return_index=True)[1]
        # Count x policy x kind.
        self._added = np.stack(
            [np.array(policy.by_patient(cases.y))[:, first] for policy in policies], axis=1
        )
        self._y, self._patient = cases.y, checks.groups(cases.groups, len(cases))
        self.levels: list[tuple[str, str]] = []
        self._splits: list[tuple[Integers, Integers]] = []
        for by, values in [("", np.full(len(cases), "")), *cases.subgroups.items()]:
            level, names = _levels(values)
            self.levels += [(by, name) for name in names]
            self._splits.append((level, level * len(first) + kind))

    def counts(self, weights: Integers) -> Floats:
        """Count x level x policy x resample."""
        n_kinds = self._added.shape[-1]
        by_split = [
            [np.bincount(cell, row, (level.max() + 1) * n_kinds) for row in weights]
            for level, cell in self._splits
        ]
        patients = np.hstack(by_split).reshape(len(weights), len(self.levels), n_kinds)
        return np.einsum("cpk,rlk->clpr", self._added, patients)

    def patients(self, outcome: int) -> Integers:
        """How many distinct patients of each level have this outcome."""
        patient = pd.Series(self._patient).where(self._y == outcome)
        return np.concatenate([patient.groupby(level).nunique() for level, _ in self._splits])


def _levels(values: NDArray[Any]) -> tuple[Integers, list[str]]:
    """Each row's level, and the levels' names in numerical or else alphabetical order."""
    text = pd.Series(values).astype(str)
    names = text.drop_duplicates().sort_values(key=lambda name: name.str.casefold())
    names = names.sort_values(key=lambda name: pd.to_numeric(name, errors="coerce"), kind="stable")
    return pd.Index(names).get_indexer(text), names.tolist()


def _exits_used(policy: Policy) -> tuple[bool, bool]:
    kept = policy.flagged_if_kept[policy.kept > 0]
    return not kept.all(), bool(kept.any())


def _widen_extremes(
    share: Floats, interval: Floats, patients: Integers, is_open: NDArray[np.bool_]
) -> None:
    """No resample can vary a share of 0 or 1, so these take the exact binomial bound."""
    bound = np.broadcast_to((ALPHA / 2) ** (1 / patients.clip(1))[:, None], share.shape)
    low, high = interval
    none, every = (is_open & ~np.isnan(low) & (share == extreme) for extreme in (0, 1))
    high[none], low[every] = 1 - bound[none], bound[every]


def _differences(
    arms: list[Arm], measures: Mapping[str, Floats], in_resamples: Mapping[str, Floats]
) -> pd.DataFrame:
    """Among everyone: each two methods of one model, and each two models under one method."""
    rows = []
    for (j, earlier), (k, later) in combinations(enumerate(arms), 2):
        if earlier[0] != later[0] and earlier[1] != later[1]:
            continue
        for name, values in measures.items():
            resampled = (in_resamples[name][0, k] - in_resamples[name][0, j]).round(10)
            difference = (values[0, k] - values[0, j]).round(10)
            rows.append((*later, *earlier, name, difference, *percentile_interval(resampled)))
    keys = ["model", "method", "versus_model", "versus_method", "measure"]
    return pd.DataFrame(rows, columns=[*keys, "difference", "difference_low", "difference_high"])
