from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, conclude
from deferlab.commands.horizons import check_time_flags, read_outcome
from deferlab.commands.inputs import Classes
from deferlab.errors import InputError, listing
from deferlab.files.keys import label_key
from deferlab.files.outcomes import Outcome, OutcomeColumn, OutcomeDefinition
from deferlab.files.patients import patient_ids
from deferlab.files.patients_file import patients_path, what_may_leave
from deferlab.files.reading import InputFile
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows
from deferlab.selective.cautions import backwards, wrong_column
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.umbrella import describe_missing_cutoffs, set_cutoffs
from deferlab.triage.list_reading import read_risks
from deferlab.triage.planning import within_budget
from deferlab.triage.promise import promise, rule_and_reviews


class Wanted(NamedTuple):
    """Either limits, or the capacities to review and to flag."""

    missed: float | None
    false_alarm: float | None
    confidence: float
    review: float | None
    flag: float | None
    by: str | None
    each_positive: bool
    tau: float | None

    def check(self) -> None:
        if self.review is None and self.flag is None:
            Request.checked(
                missed=self.missed, false_alarm=self.false_alarm, confidence=self.confidence
            )
        elif not self.review or self.missed or self.false_alarm or self.by or self.each_positive:
            raise InputError(
                "a budget is --review, and --flag if any are to be flagged. It cannot go with "
                "--missed, --false-alarm, --by or --each-positive"
            )


def cutoffs(
    source: InputFile,
    outcome: OutcomeColumn,
    probability: str | None,
    classes: list[str],
    group: str | None,
    wanted: Wanted,
    out: Path,
) -> None:
    if out == patients_path(out):
        raise InputError(f"{out} is the name of the private file of patients: end --out in .json")
    check_outputs([out, patients_path(out)], source.file)
    wanted.check()
    if bool(probability) == bool(classes):
        raise InputError("name the predictions, with either --probability or --classes")
    check_time_flags(outcome)
    if classes and outcome.time:
        raise InputError("--time is for one event, and so cannot go with --classes")
    table = source.read(outcome.name, outcome.time, probability, group, wanted.by)
    group, group_notes = inputs.group_column(table, group)
    if probability:
        table, labelled = read_outcome(
            table,
            outcome,
            risks={table.find(probability): read_risks(table, [probability]).p},
            by=[wanted.by] if wanted.by else [],
            group=group,
        )
        columns = [probability]
    else:
        labelled, columns = _critical(table, outcome, classes)
    y = labelled.label.to_numpy()
    definition = labelled.definition
    if table.metadata:
        # The workflow's own labels are 0 and 1, whatever the cohort's were.
        definition = OutcomeDefinition.from_record(table.metadata.get("outcome"))
    risks = read_risks(table, columns)
    p = risks.p
    origin = risks.origin
    if outcome.time:
        origin = replace(origin, censored=labelled.censored, censoring=labelled.censoring)
    level = table.subgroups(wanted.by) if wanted.by else None
    groups = table.groups(group) if group else None

    if not wanted.review:
        asked = Request.checked(
            missed=wanted.missed, false_alarm=wanted.false_alarm, confidence=wanted.confidence
        )
        found = set_cutoffs(
            asked,
            y,
            p,
            groups=groups,
            tau=wanted.tau,
            by=level,
            each_positive=table.categories(outcome.name) if wanted.each_positive else None,
        )
    elif group:
        raise InputError(f"a budget needs one row for each patient, and {group!r} joins several")
    else:
        found = within_budget(
            y, p, review=wanted.review, flag=wanted.flag or 0.0, confidence=wanted.confidence
        )
    found = found.with_shares(p, level, is_unfamiliar=risks.is_unfamiliar)
    doubts = []
    if n_trained := risks.is_trained.sum():
        doubts.append(f"the cut-offs were set on {n_trained:,} rows that trained the model")
    if cause := inputs.repeated_patients(table, outcome.name, y, group):
        doubts.append(f"the cut-offs were set on repeated patients: {cause}")
    found = replace(found, by=wanted.by and table.find(wanted.by)).with_provenance(
        origin=origin,
        outcome=definition,
        rows=KnownRows.of(np.column_stack([y, p]), patient_ids(table, y, group), groups),
        doubts=tuple(doubts),
        summed=tuple(columns) if classes else None,
    )
    earlier = found.as_stored().write(out, source=f"{source.file.name}, column {origin.column}")
    promised = promise(found, origin)
    lines = [*table.notes, *labelled.notes, *group_notes, rule_and_reviews(found), *promised.lines]
    if earlier:
        lines.append(f"The file that was there is kept as {earlier}.")
    cases = Predictions.binary(p, y.mean(), y)
    mistaken = wrong_column(cases, f"{outcome.name} {origin.column}") or backwards(cases)
    where = f"{what_may_leave(out)}\nThe cut-offs are in {out}"
    conclude(lines, [*promised.warnings, *mistaken, *describe_missing_cutoffs(found)], where)


def _critical(table: Table, outcome: OutcomeColumn, like: list[str]) -> tuple[Outcome, list[str]]:
    """Read who is of a positive class, and name those classes' columns."""
    classes = Classes.read(table, outcome.name, like)
    if not (positive := classes.numbers(outcome.positive)):
        raise InputError("with --classes, name each critical class with --positive")
    if absent := [classes.names[k] for k in positive if k not in classes.label]:
        raise InputError(f"{table.source} has no patient of the class {listing(absent)}")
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
