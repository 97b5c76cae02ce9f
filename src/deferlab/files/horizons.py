"""The outcomes of a file of predictions, which `--time` and `--horizon` may make
censored.
"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from deferlab.checks import Floats
from deferlab.errors import InputError
from deferlab.files.events import check_horizon, read_events, within_sample
from deferlab.files.outcomes import Outcome, OutcomeColumn
from deferlab.files.table import Table
from deferlab.follow_up.sample import FollowUpError, draw_fair_sample
from deferlab.rows import row_hashes


def check_time_flags(outcome: OutcomeColumn) -> None:
    """Refuse flags of censoring that do not go together."""
    if (outcome.time is None) != (outcome.horizon is None):
        raise InputError("--time and --horizon are needed together")
    if outcome.competing and not outcome.time:
        raise InputError("--competing needs --time and --horizon")
    if outcome.horizon is not None and not 0 < outcome.horizon < float("inf"):
        raise InputError(f"--horizon must be above 0, but is {outcome.horizon:g}")


def read_outcome(
    table: Table,
    column: OutcomeColumn,
    *,
    risks: dict[str, Floats],
    by: Sequence[str],
    group: str | None,
) -> tuple[Table, Outcome]:
    """Read the outcomes. With a horizon, also narrow the table to a fair sample of its
    rows.

    The length of follow-up is tested against each model's `risks` and each column of
    `by`.
    """
    if not (column.time and column.horizon):
        return table, column.read(table)
    outcome = read_events(table, column, [column.horizon])
    assert outcome.follow_up is not None
    columns = pd.DataFrame(
        risks | {table.find(name): table.subgroups(name) for name in by}
    )
    try:
        sample = draw_fair_sample(
            outcome.follow_up,
            columns,
            groups=table.groups(group) if group else None,
            # So `cutoffs` and `evaluate` keep the same rows, whatever else they are
            # given.
            content=columns.iloc[:, :1],
            ties=row_hashes(table.cells.astype(str)),
        )
    except FollowUpError as error:
        raise InputError(f"{table.source}: {error}") from error
    check_horizon(table, outcome, column.time)
    outcome = within_sample(outcome, sample)
    if outcome.label.nunique() < 2:
        raise column.one_class_error(table)
    return replace(table, cells=table.cells[sample.is_kept]), outcome
