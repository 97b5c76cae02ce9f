"""What several commands read from their files and options."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.errors import InputError, listing
from deferlab.files.classes import class_columns
from deferlab.files.keys import folded, label_key
from deferlab.files.patients import repeats
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.perclass.inputs import critical_classes
from deferlab.selective.class_order import refuse_misordered


def group_column(table: Table, given: str | None) -> tuple[str | None, tuple[str, ...]]:
    """The column that joins a patient's rows, and a note if the user did not name it."""
    if not given and table.metadata and table.has("group"):
        return "group", ("A patient's rows are joined by the column group.",)
    return given, ()


class Classes(NamedTuple):
    """A column of probabilities for each class, and each row's true class."""

    headers: list[str]
    names: list[str]
    probabilities: Floats
    label: Integers

    @classmethod
    def read(cls, table: Table, outcome: str, patterns: Sequence[str]) -> Self:
        found = class_columns(table, outcome, patterns)
        number = {label_key(name): k for k, name in enumerate(found.values())}
        if not 2 <= len(number) == len(found):
            raise InputError(f"--classes needs a column for each class, not {listing(found)}")
        table.required(outcome)
        if (label := table.keys(outcome).map(number)).hasnans:
            row = label.isna().idxmax()
            cause = f"{table.text(outcome)[row]!r} is none of the classes that the columns name"
            raise table.error(row, outcome, f"{cause}, {listing(found.values())}")
        columns = [probabilities(table, h, "a softmax") for h in table.each(list(found))]
        values = np.column_stack(columns)
        sums = values.sum(axis=1)
        if (is_off := ~checks.sums_to_one(values)).any():
            raise InputError(
                f"{table.source}, row {table.cells.index[is_off.argmax()]}: {listing(found, 4)} "
                f"sum to {sums[is_off][0]:.4g}, and not to 1: name every class's column, and give "
                "logits one softmax, not a sigmoid each"
            )
        read = cls(list(found), list(found.values()), values / sums[:, None], label.to_numpy(int))
        refuse_misordered(read.probabilities, read.label, read.names)
        return read

    def split(self, listed: str) -> list[str]:
        """Split a list of classes at its commas, but for those inside a class's name."""
        keys = set(map(label_key, self.names))
        labels, pieces = [], listed.split(",")
        while pieces:
            runs = (",".join(pieces[:n]) for n in range(len(pieces), 1, -1))
            whole = (run for run in runs if folded(run) in keys)
            labels.append(next(whole, pieces[0]))
            pieces = pieces[labels[-1].count(",") + 1 :]
        return labels

    def numbers(self, labels: Sequence[str]) -> list[int]:
        keys = list(map(label_key, self.names))
        if unknown := [label for label in labels if label_key(label) not in keys]:
            raise InputError(f"{unknown[0]!r} is none of the classes, {listing(self.names)}")
        return critical_classes([keys.index(label_key(label)) for label in labels], len(keys))


def repeated_patients(table: Table, outcome: str, y: Integers, group: str | None) -> str | None:
    """Why patients seem to be repeated, if no group joins their rows."""
    if group or table.metadata:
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


def share(text: str | None, option: str, is_strict: bool = True) -> Any:
    """None if the option was not given. Unless it `is_strict`, 0 and 1 are shares too."""
    if text is None:
        return None
    values = shares(text, option, "0.1 or 10%")
    if len(values) > 1:
        raise InputError(f"{option} takes one share, such as 0.1 or 10%, not {text!r}")
    if 1 < values[0] < 100 and "%" not in text:
        raise InputError(
            f"{option} must lie strictly between 0 and 1: for {text} percent, write {text}%"
        )
    return values[0] if values[0] in (0, 1) and not is_strict else checks.share(values[0], option)


def limits(missed: str | None, false_alarm: str | None, confidence: str) -> tuple[Any, Any, float]:
    sure = share(confidence, "--confidence")
    return share(missed, "--missed"), share(false_alarm, "--false-alarm"), sure


def rates(text: str) -> list[float]:
    """The negative queue's rate and the positive queue's."""
    values = shares(text, "--rate", "0.3, 30% or 0.2,0.5")
    return checks.rate_per_queue(values[0] if len(values) == 1 else values)
