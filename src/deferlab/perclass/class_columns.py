"""A user's table with a column of probabilities for each class."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.errors import InputError, listing
from deferlab.files.classes import class_columns
from deferlab.files.keys import folded, label_key
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.perclass.inputs import critical_classes
from deferlab.selective.class_order import refuse_misordered


class ClassColumns(NamedTuple):
    """A column of probabilities for each class, and each row's true class."""

    headers: list[str]
    names: list[str]
    probabilities: Floats
    label: Integers

    @classmethod
    def read(cls, table: Table, outcome: str, patterns: Sequence[str]) -> Self:
        """Read the columns that some patterns match, and each row's true class.

        They are refused unless they cover every label, sum to 1, and fit the labels'
        order.
        """
        found = class_columns(table, outcome, patterns)
        number = {label_key(name): k for k, name in enumerate(found.values())}
        if not 2 <= len(number) == len(found):
            raise InputError(
                f"--classes needs a column for each class, not {listing(found)}"
            )
        table.required(outcome)
        if (label := table.keys(outcome).map(number)).hasnans:
            row = label.isna().idxmax()
            cause = (
                f"{table.text(outcome)[row]!r} is none of the classes that the columns "
                "name"
            )
            raise table.error(row, outcome, f"{cause}, {listing(found.values())}")
        columns = [
            probabilities(table, each, "a softmax") for each in table.each(list(found))
        ]
        values = np.column_stack(columns)
        sums = values.sum(axis=1)
        if (is_off := ~checks.sums_to_one(values)).any():
            raise InputError(
                f"{table.source}, row {table.cells.index[is_off.argmax()]}: "
                f"{listing(found, 4)} sum to {sums[is_off][0]:.4g}, and not to 1: name "
                "every class's column, and give logits one softmax, not a sigmoid each"
            )
        read = cls(
            headers=list(found),
            names=list(found.values()),
            probabilities=values / sums[:, None],
            label=label.to_numpy(int),
        )
        refuse_misordered(read.probabilities, read.label, read.names)
        return read

    def split(self, listed: str) -> list[str]:
        """Split a list of classes at its commas, but for those inside a class's
        name.
        """
        keys = set(map(label_key, self.names))
        labels = []
        pieces = listed.split(",")
        while pieces:
            runs = (",".join(pieces[:n]) for n in range(len(pieces), 1, -1))
            whole = (run for run in runs if folded(run) in keys)
            labels.append(next(whole, pieces[0]))
            pieces = pieces[labels[-1].count(",") + 1 :]
        return labels

    def numbers(self, labels: Sequence[str]) -> list[int]:
        """Give the numbers of some critical classes, and refuse an unknown label."""
        keys = list(map(label_key, self.names))
        if unknown := [label for label in labels if label_key(label) not in keys]:
            raise InputError(
                f"{unknown[0]!r} is none of the classes, {listing(self.names)}"
            )
        return critical_classes(
            [keys.index(label_key(label)) for label in labels], len(keys)
        )
