"""All that a clinician is shown of some models' predictions for one set of patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from deferlab.assessment.accuracy import accuracy_table
from deferlab.assessment.decision_table import (
    DecisionTables,
    PolicyName,
    decision_tables,
    without_hidden,
)
from deferlab.files.writing import write_table
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.curves import rejection_curves
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import REVIEW
from deferlab.selective.decisions import Counts, Policy, Reviewer
from deferlab.selective.methods import (
    CLEAR_ALL,
    COMPARED,
    CUTOFFS,
    FLAG_ALL,
    HEADLINE_RATE,
    NO_DEFERRAL,
    PROPOSED,
    Method,
    as_methods,
)

# The usual score, the cheapest use of a budget of reviews, and the paper's proposal.
SHOWN = ("h_total", "h_tau", PROPOSED)
TABLES = ("decisions.csv", "differences.csv", "models.csv", "decision_curve.csv")


@dataclass(frozen=True)
class Assessment:
    """Some models' predictions for the same patients, and the policies to try."""

    models: Mapping[str, Predictions]
    # The share deferred from each queue. If None, as many as the cut-offs review, or
    # else 30%.
    chosen_rates: Sequence[float] | None = None
    cutoffs: Cutoffs | None = None
    added: Sequence[Method] = ()
    reviewer: Reviewer = field(default_factory=Reviewer)
    resamples: int = 1000
    seed: int = 42
    with_aurc: bool = False

    @property
    def cases(self) -> Predictions:
        """The first model's predictions, whose outcomes, tau and groups all share."""
        return next(iter(self.models.values()))

    @property
    def rates(self) -> Sequence[float]:
        """The shares that are deferred from the negative and the positive queue."""
        if self.cutoffs:
            return [float((self.cutoffs.decide_cases(self.cases) == REVIEW).mean())] * 2
        return self.chosen_rates or [HEADLINE_RATE] * 2

    @property
    def added_labels(self) -> dict[str, str]:
        """The label of each of the user's own methods, by its name."""
        return {method.name: method.label or method.name for method in self.added}

    @property
    def shown_methods(self) -> list[Method]:
        """The methods that the first table and the figures show."""
        return as_methods([*SHOWN, *self.added])

    @property
    def shown_policies(self) -> list[str]:
        """The names of those methods, with no deferral first and any cut-offs last."""
        names = [NO_DEFERRAL, *(method.name for method in self.shown_methods)]
        return [*names, CUTOFFS] if self.cutoffs else names

    @cached_property
    def tables(self) -> DecisionTables:
        """Each policy's errors and reviews, and the differences between policies."""
        methods = as_methods([*COMPARED, *self.added])
        policies = {
            PolicyName(model, name): policy
            for model, predictions in self.models.items()
            for name, policy in self._policies(predictions, methods).items()
        }
        return decision_tables(
            self.cases, policies, reviewer=self.reviewer, bootstrap=self._bootstrap
        )

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """Each model's AUROC, Brier score and calibration."""
        return accuracy_table(self.models, self._bootstrap)

    @cached_property
    def curves(self) -> dict[str, pd.DataFrame]:
        """Each model's rejection curves."""
        return {
            model: rejection_curves(predictions, methods=[*COMPARED, *self.added])
            for model, predictions in self.models.items()
        }

    def shares_by_rate(self, model: str) -> pd.DataFrame:
        """Give a model's curves as shares of all positives and of all negatives."""
        curves = self.curves[model]
        (negatives, positives) = np.bincount(self.cases.y)
        tn, fp, fn, tp = (curves[cell].to_numpy() for cell in ("tn", "fp", "fn", "tp"))
        counts = Counts(
            positives,
            negatives,
            missed=fn,
            false_alarms=fp,
            reviewed_positives=positives - tp - fn,
            reviewed_negatives=negatives - tn - fp,
        )
        return curves[["method", "rate"]].assign(
            **counts.measures(self.cases.tau, self.reviewer)
        )

    @cached_property
    def decision_curve(self) -> pd.DataFrame:
        """Net benefit at thresholds around tau, each of which the methods take as their
        own.
        """
        y = self.cases.y
        centre = logit(self.cases.tau)
        everyone = np.ones(len(y))
        rows = []
        for threshold in np.linspace(expit(centre - 2), expit(centre + 1.5), 21):
            for model, predictions in self.models.items():
                moved = replace(
                    predictions, thresholds=np.array([1 - threshold, threshold])
                )
                policies = self._policies(moved, self.shown_methods) | {
                    FLAG_ALL: Policy(everyone, everyone == 1),
                    CLEAR_ALL: Policy(everyone, everyone == 0),
                }
                for name, policy in policies.items():
                    measures = policy.counts(y).measures(threshold, self.reviewer)
                    rows.append(
                        (model, name, threshold, float(measures["net_benefit"]))
                    )
        return pd.DataFrame(
            rows, columns=["model", "method", "threshold", "net_benefit"]
        )

    def write_tables(self, folder: Path) -> None:
        """Write the tables as CSV, without the subgroups that are too small to show."""
        decisions = without_hidden(self.tables.decisions, self.cases)
        tables = decisions, self.tables.differences, self.accuracy, self.decision_curve
        for name, table in zip(TABLES, tables, strict=True):
            write_table(table, folder / name)

    @property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self.resamples, self.seed, self.cases.groups)

    def _policies(
        self, predictions: Predictions, methods: Sequence[Method]
    ) -> dict[str, Policy]:
        rates = self.rates
        policies = {NO_DEFERRAL: Policy.no_deferral(predictions)}
        policies |= {m.name: Policy.by_method(m, predictions, rates) for m in methods}
        if self.cutoffs:
            policies[CUTOFFS] = Policy.by_cutoffs(self.cutoffs, predictions)
        return policies
