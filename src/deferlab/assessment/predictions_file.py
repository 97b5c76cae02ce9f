"""A user's file of predictions of two classes, read whole, with all its warnings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from deferlab.assessment.columns import (
    Columns,
    added_methods,
    read_labelled,
    read_models,
)
from deferlab.assessment.limits import Trial
from deferlab.files.horizons import check_time_flags
from deferlab.files.outcomes import OutcomeColumn
from deferlab.files.patients import patient_column, patient_ids, repeated_patients
from deferlab.files.table import Table
from deferlab.follow_up.sample import as_warning
from deferlab.predictions import Predictions
from deferlab.selective.cautions import cautions, worse_than_chance
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.methods import Method
from deferlab.selective.origin import Origin
from deferlab.triage.list_reading import read_risks, unfamiliar_rows
from deferlab.triage.lists import Risks, describe_trained
from deferlab.triage.rule_outcome import (
    horizon_note,
    name_labels,
    with_the_rules_horizon,
)


@dataclass(frozen=True, kw_only=True)
class PredictionsFile:
    """Each model's predictions, the user's own methods, and how far to trust them."""

    # With a horizon, only the rows of a fair sample.
    table: Table
    # With the labels and the group that were inferred, where the user gave none.
    columns: Columns
    models: dict[str, Predictions]
    added: list[Method]
    # Of the first model.
    risks: Risks
    # Why censoring may bias every risk.
    bias: str | None
    notes: list[str]

    @classmethod
    def read(
        cls,
        table: Table,
        columns: Columns,
        *,
        tau: float | None,
        cutoffs: Cutoffs | None,
    ) -> Self:
        """Read the columns. With `cutoffs`, the outcome is read as they define it."""
        group, group_notes = patient_column(table, columns.group)
        columns = columns._replace(group=group)
        if cutoffs:
            table = table.knowing(cutoffs.by, cutoffs.pairs)
            defined = _as_the_rule_defines(columns.outcome, table, cutoffs)
            columns = columns._replace(outcome=defined)
        check_time_flags(columns.outcome)
        table, outcome = read_labelled(table, columns)
        models, model_notes = read_models(table, columns, outcome=outcome, tau=tau)
        notes = [*table.notes, *model_notes, *group_notes]
        if cutoffs and not table.metadata:
            notes += horizon_note(columns.outcome, cutoffs.provenance.outcome)
        return cls(
            table=table,
            columns=columns,
            models=models,
            added=added_methods(table, columns),
            risks=_first_risks(table, columns, models),
            bias=outcome.censoring.bias if outcome.censoring else None,
            notes=notes,
        )

    @property
    def cases(self) -> Predictions:
        """The first model's predictions, whose outcomes and groups all models share."""
        return next(iter(self.models.values()))

    def warnings(self) -> list[str]:
        """List the reasons to distrust an assessment of this file, the gravest
        first.
        """
        found = []
        if self.risks.is_trained.any():
            found.append(describe_trained(self.risks.is_trained))
        if self.bias:
            found.append(as_warning(self.bias))
        for method in self.added:
            is_a_column = not isinstance(method.score, str)
            if is_a_column and not method.class_conditioned:
                found += worse_than_chance(method, self.cases)
        outcome = self.columns.outcome.name
        if cause := repeated_patients(
            self.table, outcome, y=self.cases.y, group=self.columns.group
        ):
            found.append(
                f"The intervals and any verdicts may be too sure, because {cause}."
            )
        return found + _cautions_of_models(self.models, outcome)

    def trial_of(self, cutoffs: Cutoffs) -> Trial:
        """Try cut-offs on these patients."""
        return Trial(
            cutoffs,
            self.cases,
            is_trained=self.risks.is_trained,
            ids=patient_ids(self.table, self.cases.y, self.columns.group),
            why_untested=self.bias,
        )


def _first_risks(
    table: Table, columns: Columns, models: Mapping[str, Predictions]
) -> Risks:
    if columns.probabilities:
        return read_risks(table, columns.probabilities[:1])
    ((name, mean),) = models.items()
    return Risks(
        mean.p,
        Origin(name),
        is_trained=np.zeros(len(mean), bool),
        is_unfamiliar=unfamiliar_rows(table),
    )


def _as_the_rule_defines(
    outcome: OutcomeColumn, table: Table, cutoffs: Cutoffs
) -> OutcomeColumn:
    # The workflow's own files have the outcome as 0 and 1 already.
    if not cutoffs.provenance.outcome or table.metadata:
        return outcome
    named = name_labels(
        with_the_rules_horizon(outcome, cutoffs), [table], cutoffs.provenance.outcome
    )
    if not (named.positive and (named.negative or named.competing)):
        raise outcome.one_class_error(table)
    if named.time:
        return named
    return named._replace(negative=[*named.negative, *named.competing], competing=())


def _cautions_of_models(models: Mapping[str, Predictions], outcome: str) -> list[str]:
    """List the models' cautions. One that is not about them all names its own."""
    found = {
        model: cautions(each, f"{outcome} {model}") for model, each in models.items()
    }
    named = (
        text if all(text in others for others in found.values()) else f"{model}: {text}"
        for model, texts in found.items()
        for text in texts
    )
    return list(dict.fromkeys(named))
