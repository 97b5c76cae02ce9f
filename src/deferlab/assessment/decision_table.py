"""Policies' errors and reviews, for everyone and by subgroup, with intervals and
differences.

A policy is set once, on all patients. A resample or a subgroup only counts what became
of its patients.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, percentile_interval, without_tests
from deferlab.selective.curves import ratio
from deferlab.selective.decisions import Counts, Policy, Reviewer
from deferlab.selective.intervals import effective_size, interval_of_sum, share_interval
from deferlab.selective.levels import levels_of, levels_to_hide
from deferlab.selective.minority import too_rare_a_class


class PolicyName(NamedTuple):
    """Whose predictions a policy is applied to, and how it defers."""

    model: str
    method: str


class DecisionTables(NamedTuple):
    """Each policy's measures by subgroup, and the paired differences among everyone."""

    decisions: pd.DataFrame
    differences: pd.DataFrame


def decision_tables(
    cases: Predictions,
    policies: Mapping[PolicyName, Policy],
    reviewer: Reviewer,
    bootstrap: Bootstrap,
) -> DecisionTables:
    """Measure some policies on `cases`, whose outcomes, tau and groups they share."""
    tally = _Tally(cases, list(policies.values()))
    estimate, resampled = bootstrap.run(tally.counts, cases.y)
    counts = Counts(*estimate)
    measures = counts.measures(cases.tau, reviewer)
    in_resamples = Counts(*resampled).measures(cases.tau, reviewer)
    intervals = _intervals(measures, counts, tau=cases.tau, tally=tally)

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
    keys = [(*name, *level) for level in tally.levels for name in policies]
    decisions = pd.DataFrame(keys, columns=["model", "method", "by", "level"]).assign(
        **{name: values.ravel().round(10) for name, values in columns.items()}
    )
    differences = _differences(list(policies), measures, in_resamples)
    if too_rare_a_class(cases, bootstrap.groups):
        differences = without_tests(differences)
    return DecisionTables(decisions, differences)


class _Tally:
    """Counts the policies' decisions in resamples.

    Patients of one outcome and the same decisions are one kind, so a resample is only a
    few counts.
    """

    def __init__(self, cases: Predictions, policies: list[Policy]) -> None:
        self.policies = policies
        columns = (
            each
            for policy in policies
            for each in (policy.kept, policy.flagged_if_kept)
        )
        decided = pd.DataFrame(np.column_stack([cases.y, *columns]))
        kind = decided.groupby(list(decided.columns)).ngroup().to_numpy()
        first = np.unique(kind, return_index=True)[1]
        # Count x policy x kind.
        added = [np.array(policy.by_patient(cases.y))[:, first] for policy in policies]
        self._added = np.stack(added, axis=1)
        self._y = cases.y
        self._patient = checks.groups(cases.groups, len(cases))
        self.levels: list[tuple[str, str]] = []
        self._splits: list[tuple[Integers, Integers]] = []
        for by, values in [("", np.full(len(cases), "")), *cases.subgroups.items()]:
            level, names = levels_of(values)
            self.levels += [(by, name) for name in names]
            self._splits.append((level, level * len(first) + kind))

    def counts(self, weights: Integers) -> Floats:
        """Give the fields of `Counts`, each as level x policy x resample."""
        n_kinds = self._added.shape[-1]
        by_split = [
            [np.bincount(cell, row, (level.max() + 1) * n_kinds) for row in weights]
            for level, cell in self._splits
        ]
        patients = np.hstack(by_split).reshape(len(weights), len(self.levels), n_kinds)
        return np.einsum("cpk,rlk->clpr", self._added, patients)

    def sizes(self, *outcomes: int) -> Floats:
        """Give the effective size of each level's rows of these outcomes."""
        rows = np.isin(self._y, outcomes)
        levels = (
            level == k for level, _ in self._splits for k in range(level.max() + 1)
        )
        patients = (self._patient[rows & of_level] for of_level in levels)
        return np.array([[effective_size(np.bincount(each))] for each in patients])


def _intervals(
    measures: Mapping[str, Floats], counts: Counts, *, tau: float, tally: _Tally
) -> dict[str, Floats]:
    """Give each measure's two ends, by level and policy."""
    clears = np.array([policy.can_clear for policy in tally.policies])
    flags = np.array([policy.can_flag for policy in tally.policies])
    reviews = np.array([policy.can_review for policy in tally.policies])
    everyone = tally.sizes(0, 1)

    def interval(share: Floats, n: Floats, is_possible: Flags | bool) -> Floats:
        # A decision that a policy cannot make has a share of 0 in any sample.
        return np.where(
            (share == 0) & ~np.array(is_possible), 0, share_interval(share, n)
        )

    # The terms of the cost are shares of all rows, since the prevalence is random too.
    prevalence = counts.positives / (counts.positives + counts.negatives)
    missed = np.nan_to_num(measures["missed_share"]) * prevalence
    alarms = np.nan_to_num(measures["false_alarm_share"]) * (1 - prevalence)
    found = prevalence - missed
    odds = tau / (1 - tau)
    of_missed = interval(missed, everyone, clears)
    of_alarms = interval(alarms, everyone, flags)
    # More true positives leave less room for false alarms, and both raise the benefit.
    correlation = np.sqrt(
        np.nan_to_num(ratio(found * alarms, (1 - found) * (1 - alarms))).clip(0, 1)
    )
    return {
        "missed_share": interval(measures["missed_share"], tally.sizes(1), clears),
        "false_alarm_share": interval(
            measures["false_alarm_share"], tally.sizes(0), flags
        ),
        "reviewed_share": interval(measures["reviewed_share"], everyone, reviews),
        "cost": interval_of_sum(
            [missed / tau, alarms / (1 - tau)], [of_missed / tau, of_alarms / (1 - tau)]
        ),
        "net_benefit": interval_of_sum(
            [found, -odds * alarms],
            [interval(found, everyone, True), -odds * of_alarms[::-1]],
            correlation,
        ),
    }


def _differences(
    names: list[PolicyName],
    measures: Mapping[str, Floats],
    in_resamples: Mapping[str, Floats],
) -> pd.DataFrame:
    """Compare each two methods of one model, and each two models under one method."""
    rows = []
    for (j, earlier), (k, later) in combinations(enumerate(names), 2):
        if earlier.model != later.model and earlier.method != later.method:
            continue
        for name, values in measures.items():
            resampled = (in_resamples[name][0, k] - in_resamples[name][0, j]).round(10)
            difference = (values[0, k] - values[0, j]).round(10)
            rows.append(
                (*later, *earlier, name, difference, *percentile_interval(resampled))
            )
    keys = ["model", "method", "versus_model", "versus_method", "measure"]
    return pd.DataFrame(
        rows, columns=[*keys, "difference", "difference_low", "difference_high"]
    )


def hidden_levels(cases: Predictions) -> list[tuple[str, str]]:
    """List each column and level that is too small to show, or would reveal one that
    is.
    """
    patient = checks.groups(cases.groups, len(cases))
    return [
        (by, name)
        for by, values in cases.subgroups.items()
        for name in levels_to_hide(values, patient)
    ]


def without_hidden(table: pd.DataFrame, cases: Predictions) -> pd.DataFrame:
    """Drop the hidden levels from a table with the columns `by` and `level`."""
    return table[~table.set_index(["by", "level"]).index.isin(hidden_levels(cases))]


def shown_subgroups(table: pd.DataFrame, cases: Predictions) -> pd.DataFrame:
    """Keep the rows of such a table that are of a subgroup, and are not hidden."""
    return without_hidden(table[table["by"] != ""], cases)
