"""Setting cut-offs on a user's file of predictions, and recording what they rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.checks import Integers
from deferlab.errors import InputError, listing
from deferlab.files.horizons import check_time_flags, read_outcome
from deferlab.files.keys import label_key
from deferlab.files.outcomes import Outcome, OutcomeColumn, OutcomeDefinition
from deferlab.files.patients import patient_column, patient_ids, repeated_patients
from deferlab.files.table import Table
from deferlab.perclass.class_columns import ClassColumns
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows
from deferlab.selective.cautions import backwards, wrong_column
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.origin import Origin
from deferlab.selective.umbrella import describe_missing_cutoffs, set_cutoffs
from deferlab.triage.list_reading import read_risks
from deferlab.triage.lists import Risks
from deferlab.triage.planning import within_budget


@dataclass(frozen=True, kw_only=True)
class CutoffsSettings:
    """The columns to set cut-offs on, and either limits or a budget of reviews."""

    outcome: OutcomeColumn
    # The column of the positive class's probability, or else patterns for every
    # class's.
    probability: str | None
    classes: Sequence[str]
    group: str | None

    missed: float | None
    false_alarm: float | None
    confidence: float
    by: str | None
    each_positive: bool
    tau: float | None

    review: float | None
    flag: float | None

    @property
    def limits(self) -> Request:
        """The limits. They are refused if there are none, or if one is no share."""
        return Request.checked(
            missed=self.missed, false_alarm=self.false_alarm, confidence=self.confidence
        )

    def check(self) -> None:
        """Refuse settings that do not go together, before any file is read."""
        of_limits = self.missed or self.false_alarm or self.by or self.each_positive
        if self.review is None and self.flag is None:
            _ = self.limits
        elif of_limits or not self.review:
            raise InputError(
                "a budget is --review, and --flag if any are to be flagged. It cannot "
                "go with --missed, --false-alarm, --by or --each-positive"
            )
        if bool(self.probability) == bool(self.classes):
            raise InputError(
                "name the predictions, with either --probability or --classes"
            )
        check_time_flags(self.outcome)
        if self.classes and self.outcome.time:
            raise InputError("--time is for one event, and so cannot go with --classes")


class NewCutoffs(NamedTuple):
    """Cut-offs that were just set, and what their maker should be told."""

    cutoffs: Cutoffs
    origin: Origin
    notes: list[str]
    warnings: list[str]


class _Labelled(NamedTuple):
    """The rows that set the cut-offs, and the columns whose sum is their score."""

    table: Table
    outcome: Outcome
    columns: list[str]


def cutoffs_from_table(table: Table, settings: CutoffsSettings) -> NewCutoffs:
    """Set cut-offs on a table's rows, or with a horizon on a fair sample of them."""
    group, group_notes = patient_column(table, settings.group)
    settings = replace(settings, group=group)
    table, outcome, columns = _labelled(table, settings)
    y = outcome.label.to_numpy()
    risks = read_risks(table, columns)
    origin = risks.origin
    if settings.outcome.time:
        origin = replace(origin, censored=outcome.censored, censoring=outcome.censoring)
    definition = outcome.definition
    if table.metadata:
        # The workflow's own labels are 0 and 1, whatever the cohort's were.
        definition = OutcomeDefinition.from_record(table.metadata.get("outcome"))

    cutoffs = _cutoffs(table, settings, y=y, risks=risks).with_provenance(
        origin=origin,
        outcome=definition,
        rows=KnownRows.of(
            np.column_stack([y, risks.p]),
            ids=patient_ids(table, y, group),
            groups=table.groups(group) if group else None,
        ),
        doubts=tuple(_doubts(table, settings, y=y, risks=risks)),
        summed=tuple(columns) if settings.classes else None,
    )
    cases = Predictions.binary(risks.p, y.mean(), y)
    mistaken = wrong_column(
        cases, f"{settings.outcome.name} {origin.column}"
    ) or backwards(cases)
    return NewCutoffs(
        cutoffs,
        origin,
        notes=[*table.notes, *outcome.notes, *group_notes],
        warnings=[*mistaken, *describe_missing_cutoffs(cutoffs)],
    )


def _cutoffs(
    table: Table, settings: CutoffsSettings, *, y: Integers, risks: Risks
) -> Cutoffs:
    level = table.subgroups(settings.by) if settings.by else None
    if not settings.review:
        found = set_cutoffs(
            settings.limits,
            y,
            risks.p,
            groups=table.groups(settings.group) if settings.group else None,
            tau=settings.tau,
            by=level,
            each_positive=table.categories(settings.outcome.name)
            if settings.each_positive
            else None,
        )
    elif settings.group:
        raise InputError(
            f"a budget needs one row for each patient, and {settings.group!r} joins "
            "several"
        )
    else:
        found = within_budget(
            y,
            risks.p,
            review=settings.review,
            flag=settings.flag or 0.0,
            confidence=settings.confidence,
        )
    found = found.with_shares(risks.p, level, is_unfamiliar=risks.is_unfamiliar)
    return replace(found, by=settings.by and table.find(settings.by))


def _doubts(
    table: Table, settings: CutoffsSettings, *, y: Integers, risks: Risks
) -> Iterator[str]:
    """Yield each reason why these rows can give no guarantee."""
    if n_trained := risks.is_trained.sum():
        yield f"the cut-offs were set on {n_trained:,} rows that trained the model"
    if cause := repeated_patients(
        table, settings.outcome.name, y=y, group=settings.group
    ):
        yield f"the cut-offs were set on repeated patients: {cause}"


def _labelled(table: Table, settings: CutoffsSettings) -> _Labelled:
    if not settings.probability:
        return _Labelled(
            table, *_critical(table, settings.outcome, list(settings.classes))
        )
    table, outcome = read_outcome(
        table,
        settings.outcome,
        risks={
            table.find(settings.probability): read_risks(
                table, [settings.probability]
            ).p
        },
        by=[settings.by] if settings.by else [],
        group=settings.group,
    )
    return _Labelled(table, outcome, [settings.probability])


def _critical(
    table: Table, outcome: OutcomeColumn, like: list[str]
) -> tuple[Outcome, list[str]]:
    """Read who is of a positive class, and name those classes' columns."""
    classes = ClassColumns.read(table, outcome.name, like)
    if not (positive := classes.numbers(outcome.positive)):
        raise InputError("with --classes, name each critical class with --positive")
    if absent := [classes.names[k] for k in positive if k not in classes.label]:
        raise InputError(
            f"{table.source} has no patient of the class {listing(absent)}"
        )
    if (y := np.isin(classes.label, positive)).all():
        raise InputError(f"{table.source} has only positive patients")
    keys = list(map(label_key, classes.names))
    definition = OutcomeDefinition(
        column=table.find(outcome.name),
        positive=tuple(key for k, key in enumerate(keys) if k in positive),
        negative=tuple(key for k, key in enumerate(keys) if k not in positive),
    )
    labelled = Outcome(pd.Series(y.astype(int)), definition=definition)
    return labelled, [classes.headers[k] for k in positive]
