"""Who the patients of some lists are: their IDs, and which of their rows came first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.checks import Flags
from deferlab.files.ids import numbers_from_one, with_lost_zeros
from deferlab.files.table import Table
from deferlab.rows import row_hashes


class FirstVisits(NamedTuple):
    """Each patient's first row, and their first with each outcome."""

    is_first: Flags
    is_first_of_outcome: Flags
    notes: list[str]


def read_ids(tables: Sequence[Table], column: str) -> list[pd.Series]:
    """Read each table's IDs, in a form that compares across files.

    A file is refused if its IDs lack the leading zeros that they have in another.
    """
    ids = [
        table.ids(column).str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
        for table in tables
    ]
    everyone = pd.concat(ids)
    for table, own in zip(tables, ids, strict=True):
        if (is_changed := with_lost_zeros(own, everyone)).any():
            raise table.error(
                is_changed.idxmax(),
                column,
                f"the ID {own[is_changed].iloc[0]!r} has lost the leading zeros that "
                "it has in another file; export this one again, with the column as "
                "text",
            )
    return ids


def why_ids_restart(tables: Sequence[Table], column: str) -> str | None:
    """Give a cause and a remedy, if a column just numbers the rows of each list."""
    if sum(map(numbers_from_one, read_ids(tables, column))) < 2:
        return None
    return (
        f"In several lists, the column {column!r} just counts from 1, so one number "
        "may stand for different patients. If it does, leave out --id, or give a "
        "column of lasting IDs. If each number is one patient throughout, say so by "
        "naming the column with --group."
    )


def first_visits(
    rows: pd.DataFrame, patient: pd.Series, cells: pd.DataFrame
) -> FirstVisits:
    """Order each patient's rows by `batch` and `seconds`, and find the first.

    `rows` also has the outcome `y`, and `cells` has the lists' own columns without it.
    """
    is_first = np.ones(len(rows), bool)
    is_first_of_outcome = np.ones(len(rows), bool)
    if not (is_repeated := patient.duplicated(keep=False)).any():
        return FirstVisits(is_first, is_first_of_outcome, [])
    # Between rows of one moment the content chooses, so that neither order nor outcome
    # does.
    content = row_hashes(cells[is_repeated].astype(str))
    several = rows[is_repeated].assign(patient=patient[is_repeated], content=content)
    several = several.sort_values(["batch", "seconds", "content", "y"])
    is_later = several.duplicated("patient")
    is_first[several.index] = ~is_later
    is_first_of_outcome[several.index] = ~several.duplicated(["patient", "y"])

    note = (
        f"{(~is_later).sum():,} patients appear more than once, and {is_later.sum():,} "
    )
    is_tied = (
        several.duplicated(["patient", "batch", "seconds"], keep=False) & ~is_later
    )
    if is_tied.any():
        note += (
            f"of their rows were left out. For {is_tied.sum():,} of them nothing says "
            "which row is the earliest, so one was chosen without regard to the "
            "outcome. A --date with the time of day would settle it."
        )
    else:
        note += "later rows were left out. So the alarm is about first visits."
    return FirstVisits(is_first, is_first_of_outcome, [note])
