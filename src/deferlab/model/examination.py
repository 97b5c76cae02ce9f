"""A fitted model beside its cohort: all that the board's page says of it, as
numbers.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab import checks
from deferlab.assessment.flow import Flow, counted_flow, expected_flow
from deferlab.assessment.importance import permutation_importance
from deferlab.assessment.limits import Trial
from deferlab.assessment.most_missed import Subgroup, bands, rank_subgroups
from deferlab.checks import Flags, Floats
from deferlab.data.cohort_data import CohortData
from deferlab.data.feature_schema import read_features
from deferlab.files.keys import folded
from deferlab.files.table import NO_LEVEL
from deferlab.model.division import Division
from deferlab.model.external_rows import predict_external, trial_on
from deferlab.model.fitted_model import FittedModel
from deferlab.model.guard import find_unfamiliar
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs import UNFAMILIAR
from deferlab.selective.cutoffs_parts import CLEAR
from deferlab.selective.headcount import Headcount
from deferlab.selective.model_quality import calibration_error
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.triage.lists import TRAINED, describe_trained


class Scored(NamedTuple):
    """Some patients' features, and the model's predictions for them."""

    values: Floats
    cases: Predictions


@dataclass(frozen=True)
class Examination:
    """A model, with the cohort that it was fitted on and how that was divided."""

    model: FittedModel
    cohort: CohortData
    division: Division

    @cached_property
    def held(self) -> Scored | None:
        """The patients who set the cut-offs, if the model has any."""
        model = self.model
        if not model.cutoffs:
            return None
        held = self.division.held
        values = held.sample.values
        cases = Predictions.binary(
            model.probability(values),
            model.tau,
            held.sample.label,
            scores={UNFAMILIAR: find_unfamiliar(values, model.schema, model.cohort)},
            groups=held.sample.groups,
            subgroups={
                name: each[held.rows]
                for name, each in self.cohort.dataset.subgroups.items()
            },
        )
        return Scored(values, cases)

    @cached_property
    def external(self) -> Scored | None:
        """The external rows, if the cohort has any."""
        if not self.cohort.external:
            return None
        values = read_features(
            self.cohort.external.cases.table, self.model.schema
        ).values
        return Scored(values, predict_external(self.model, self.cohort))

    @cached_property
    def trial(self) -> Trial | None:
        """The cut-offs, tried on the external rows, if there are both."""
        if not (self.external and self.model.cutoffs):
            return None
        return trial_on(self.external.cases, self.model, self.model.cutoffs)

    @property
    def is_tested(self) -> bool:
        """Whether any external patient is new to the rule."""
        return bool(self.trial and self.trial.is_new.any())

    @cached_property
    def flow(self) -> Flow | None:
        """Where the external patients went or, without any, where new ones should
        go.
        """
        cutoffs = self.model.cutoffs
        if not (cutoffs and self.held):
            return None
        if self.trial and self.is_tested:
            return counted_flow(cutoffs, self.trial.cases, self.trial.is_new)
        dataset = self.cohort.dataset
        n_cohort = Headcount.of(dataset.label, dataset.groups).patients
        return expected_flow(cutoffs, self.held.cases, n_cohort=n_cohort)

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        """The subgroups of the held-back and the external patients, the most missed
        first.
        """
        if not self.held:
            return []
        parts = [self._missed(self.held, np.ones(len(self.held.values), bool))]
        if self.external and self.trial:
            parts.append(self._missed(self.external, self.trial.is_new))
        levels = pd.concat([levels for levels, _ in parts], ignore_index=True)
        rows = pd.concat(
            [rows for _, rows in parts], keys=range(len(parts)), names=["part"]
        )
        return rank_subgroups(
            dict(levels.items()),
            is_positive=rows["is_positive"].to_numpy(),
            is_cleared=rows["is_cleared"].to_numpy(),
            patient=rows.groupby(["part", "patient"]).ngroup().to_numpy(),
        )

    @cached_property
    def importance(self) -> pd.Series | None:
        """Each feature's part in the AUROC of the held-back patients, or else of the
        external.
        """
        if not (scored := self.held or self.external):
            return None
        names = [feature.name for feature in self.model.schema]
        return permutation_importance(
            self.model.probability, scored.values, scored.cases.y, names=names
        )

    @cached_property
    def warnings(self) -> list[str]:
        """What the user should know of the cohort, the fit and the external rows."""
        return [*self.cohort.warnings, *self.warnings_of_fit]

    @cached_property
    def warnings_of_fit(self) -> list[str]:
        """Those of the `warnings` that could not be known before the fit."""
        model = self.model
        found = [f"In fitting: {text}" for text in model.warnings]
        found += describe_missing_cutoffs(model.cutoffs) if model.cutoffs else []
        if not self.external:
            return found
        cases = self.external.cases
        is_trained = cases.scores[TRAINED].astype(bool)
        texts = [describe_trained(is_trained)] if is_trained.any() else []
        texts += cases.warnings
        if error := calibration_error(cases):
            texts.append(
                f"The probabilities miss the observed rate by {error:.2f} on average, "
                "so do not read them as these patients' risks."
            )
        return [*found, *(f"In the external rows: {text}" for text in texts)]

    def _missed(self, scored: Scored, rows: Flags) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give some rows' levels in every column, and who is positive and cleared."""
        assert self.model.cutoffs is not None
        cases = scored.cases
        levels = bands(scored.values, self.model.schema)
        for name, level in cases.subgroups.items():
            if folded(name) not in map(folded, levels):
                levels[name] = pd.Series(level).mask(level == NO_LEVEL)
        decided = {
            "patient": checks.groups(cases.groups, len(cases)),
            "is_positive": cases.y == 1,
            "is_cleared": self.model.cutoffs.decide_cases(cases) == CLEAR,
        }
        subgroups = pd.DataFrame(levels, range(len(cases)))
        return subgroups[rows], pd.DataFrame(decided)[rows]
