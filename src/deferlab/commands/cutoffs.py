from dataclasses import replace
from pathlib import Path

from deferlab.commands.console import check_outputs, warn
from deferlab.commands.inputs import OutcomeColumn, Source, group_column, share
from deferlab.files.predictions import probabilities
from deferlab.predictions import Predictions
from deferlab.report.cutoffs import guarantee
from deferlab.selective.calibration import backwards, wrong_column
from deferlab.selective.cutoffs import check_limits, find_cutoffs
from deferlab.selective.cutoffs_file import write_cutoffs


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
    group, group_notes = group_column(table, group)

    found = find_cutoffs(y, p, *limits, table.groups(group) if group else None, tau)
    # Of the workflow's files, only the pooled ones count predictions.
    found = replace(found, approximate=table.has("n_predictions"))
    write_cutoffs(found, f"{source.file.name}, column {table.find(probability)}", out)
    print(*table.notes, *notes, *group_notes, *guarantee(found), sep="\n")
    predictions = Predictions.binary(p, y.mean(), y)
    warn([*(wrong_column(predictions) or backwards(predictions)), *found.closed_exits()])
    print(f"The cut-offs are in {out}")
