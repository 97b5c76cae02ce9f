"""Whether a table holds a patient more than once, where the user has named no group."""

import re

import pandas as pd

from deferlab.checks import Integers
from deferlab.files.keys import folded
from deferlab.files.table import MAX_SUBGROUPS, Table
from deferlab.rows import copied_rows

ID_NAME = re.compile(
    r"(patient|pat|pt|subject|subj|participant|person|case|record|study|nhs)"
    r"[ _.-]?(id|no\.?|nr|num|number|code|key)|patient|subject|participant|person"
    r"|id|mrn|pid|rid|usubjid|\.row"
)
# Such as P0042.
_CODE = r"\s*[A-Za-z]+[-_]?\d{3,}\s*"
# With fewer values, a column is a trial's arms or the repeats of a cross-validation.
_FEWEST_IDS = 10


def id_columns(table: Table, label: Integers) -> list[str]:
    """List the columns that look like patients' IDs, the most varied first."""
    headers = table.cells.columns.drop_duplicates(keep=False)
    found = [header for header in headers if _holds_ids(table, header, label)]
    return sorted(found, key=lambda header: -table.text(header).nunique())


def patient_ids(table: Table, label: Integers, group: str | None) -> pd.Series | None:
    """Read what names each patient, to find them again in another file."""
    columns = [*id_columns(table, label), *filter(None, [group])]
    return table.keys(columns[0]) if columns else None


def repeated_id(table: Table, label: Integers) -> str | None:
    """Name a column that looks like patients' IDs, and has one of them more than
    once.
    """
    for header in id_columns(table, label):
        if not (ids := table.text(header).dropna()).is_unique:
            counts = f"{ids.nunique():,} values in {len(ids):,} rows"
            return f"{header!r} looks like an ID, and has {counts}"
    return None


def repeats(table: Table, label: Integers, values: pd.DataFrame) -> str | None:
    """Say why patients seem to be repeated, if they do.

    `values` has the columns that a copied row would share.
    """
    if cause := repeated_id(table, label):
        return cause
    if copies := copied_rows(values, label):
        return f"{copies:,} of the {len(values):,} rows are copies of others"
    return None


def _holds_ids(table: Table, header: str, label: Integers) -> bool:
    column = table.cells[header]
    name = folded(header)
    if ID_NAME.fullmatch(name):
        return table.text(header).nunique() >= _FEWEST_IDS
    if name == "group":
        return table.text(header).nunique() > MAX_SUBGROUPS
    # Unlike a code for a diagnosis or a ward, a patient's goes with one outcome.
    if column.dtype != "str" or not column.head(100).str.fullmatch(_CODE).all():
        return False
    outcomes = pd.Series(label).groupby(column.to_numpy()).nunique()
    return len(outcomes) > MAX_SUBGROUPS and outcomes.max() == 1


def patient_column(
    table: Table, given: str | None
) -> tuple[str | None, tuple[str, ...]]:
    """Name the column that joins a patient's rows, with a note if it was not given."""
    if not given and table.metadata and table.has("group"):
        return "group", ("A patient's rows are joined by the column group.",)
    return given, ()


def repeated_patients(
    table: Table, outcome: str, y: Integers, group: str | None
) -> str | None:
    """Say why patients seem to be repeated, if no `group` joins their rows."""
    if group or table.metadata:
        return None
    cause = repeats(table, y, table.cells.drop(columns=table.find(outcome)))
    return (
        cause
        and f"{cause}. If a patient has several rows, name their column with --group"
    )
