"""What several commands read from their files and options."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from deferlab import checks
from deferlab.checks import Integers
from deferlab.errors import InputError
from deferlab.files import outcomes
from deferlab.files.patients import id_columns, repeats
from deferlab.files.reading import read_table
from deferlab.files.table import Table


class Source(NamedTuple):
    file: Path
    sheet: str | None
    encoding: str | None

    def read(self, *columns: str | None) -> Table:
        expected = [column for column in columns if column]
        return read_table(self.file, expected, checks.MAX_PREDICTIONS, self.sheet, self.encoding)


class OutcomeColumn(NamedTuple):
    name: str
    positive: Sequence[str]
    negative: Sequence[str]

    def read(self, table: Table) -> tuple[Integers, tuple[str, ...]]:
        """Outcomes of 0 and 1, and any note on the labels."""
        label, _, notes, _ = outcomes.binary(table, *self)
        if label.min() == label.max():
            place = f"{table.source}, column {self.name!r}"
            raise InputError(f"{place}: it holds one class, and both are needed")
        return label.to_numpy(), notes


def group_column(table: Table, given: str | None) -> tuple[str | None, tuple[str, ...]]:
    """The column that joins a patient's rows, and a note if the user did not name it."""
    if not given and table.stamp and table.has("group"):
        return "group", ("A patient's rows are joined by the column group.",)
    return given, ()


def patient_ids(table: Table, y: Integers, group: str | None) -> pd.Series | None:
    """What names each patient, to find them again in another file."""
    columns = [*id_columns(table, y), *filter(None, [group])]
    return table.keys(columns[0]) if columns else None


def repeated_patients(table: Table, outcome: str, y: Integers, group: str | None) -> str | None:
    """Why patients seem to be repeated, if no group joins their rows."""
    if group or table.stamp:
        return None
    cause = repeats(table, y, table.cells.drop(columns=table.find(outcome)))
    return cause and f"{cause}. If a patient has several rows, name their column with --group"


def shares(text: str, option: str, example: str) -> list[float]:
    """
    >>> shares("0.2, 50%", "--rate", "0.3")
    [0.2, 0.5]
    """
    parts = text.split(",")
    try:
        values = [float(part.strip().replace("%", "e-2")) for part in parts]
    except ValueError as error:
        raise InputError(f"{option} must look like {example}, not {text!r}") from error
    # "0,1" could be a decimal comma as well as two shares.
    if len(parts) == 2 and parts[0] == "0" and parts[1].isdigit():
        raise InputError(f"{option} {text} is ambiguous: write shares with a decimal point")
    return values


def share(text: str, option: str) -> float:
    values = shares(text, option, "0.1 or 10%")
    if len(values) > 1:
        raise InputError(f"{option} takes one share, such as 0.1 or 10%, not {text!r}")
    return checks.share(values[0], option)


def rates(text: str) -> list[float]:
    """The negative queue's rate and the positive queue's."""
    values = shares(text, "--rate", "0.3, 30% or 0.2,0.5")
    return checks.rate_per_queue(values[0] if len(values) == 1 else values)
