from dataclasses import replace
from pathlib import Path

import numpy as np

from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, warn
from deferlab.commands.inputs import OutcomeColumn, Source, share
from deferlab.files.predictions import probabilities
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows
from deferlab.selective.calibration import backwards, wrong_column
from deferlab.selective.cutoffs import check_limits, find_cutoffs
from deferlab.selective.cutoffs_file import write_cutoffs
from deferlab.selective.guarantee import promise, rule_and_reviews
from deferlab.selective.lists import origin_of


def cutoffs(
    source: Source,
    outcome: OutcomeColumn,
    probability: str,
    out: Path,
    *,
    missed: str | None,
    false_alarm: str | None,
    confidence: str,
    group: str | None,
    tau: float | None,
) -> None:
    check_outputs([out], source.file)
    limits = (
        None if missed is None else share(missed, "--missed"),
        None if false_alarm is None else share(false_alarm, "--false-alarm"),
        share(confidence, "--confidence"),
    )
    check_limits(*limits)
    table = source.read(outcome.name, probability, group)
    p, (y, notes) = probabilities(table, probability), outcome.read(table)
    group, group_notes = inputs.group_column(table, group)
    groups = table.groups(group) if group else None
    origin, is_trained = origin_of(table, probability)

    doubts = []
    if is_trained.any():
        doubts.append(f"the cut-offs were set on {is_trained.sum():,} rows that trained the model")
    if cause := inputs.repeated_patients(table, outcome.name, y, group):
        doubts.append(f"the cut-offs were set on repeated patients: {cause}")
    found = replace(
        find_cutoffs(y, p, *limits, groups, tau),
        approximate=origin.is_pooled,
        origin=origin,
        rows=KnownRows.of(np.column_stack([y, p]), inputs.patient_ids(table, y, group), groups),
        doubts=tuple(doubts),
    )
    write_cutoffs(found, f"{source.file.name}, column {table.find(probability)}", out)
    promised, warnings = promise(found, origin)
    print(*table.notes, *notes, *group_notes, rule_and_reviews(found), *promised, sep="\n")
    predictions = Predictions.binary(p, y.mean(), y)
    warn([*warnings, *(wrong_column(predictions) or backwards(predictions)), *found.closed_exits()])
    print(f"The cut-offs are in {out}")
