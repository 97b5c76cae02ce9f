"""What a fitted model expects of each column, so that a new file is read as the cohort was."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Floats
from deferlab.errors import InputError, listing, suggestion
from deferlab.files import numerals
from deferlab.files.table import DASHES, Table

# Training codes a category by its place among the levels. This code is none of them.
UNSEEN = -1
QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)


class Reading(NamedTuple):
    """Values as training saw them, the warnings on them, and a note for each row."""

    values: Floats
    warnings: list[str]
    notes: NDArray[np.object_]


@dataclass(frozen=True)
class Feature:
    """A column of categories has `levels`. One of numbers has their range and spread."""

    name: str
    missing: Sequence[Any]
    levels: Sequence[str] | None = None
    low: float = 0.0
    high: float = 0.0
    deviation: float = 0.0
    # At `QUANTILES`. A model of format version 1 has none.
    quantiles: Sequence[float] = ()

    @classmethod
    def of(cls, name: str, column: pd.Series, missing: Sequence[Any]) -> Self:
        if column.dtype == "category":
            return cls(name, missing, column.cat.categories.tolist())
        # Sorted, so that the order of rows cannot change a sum's last digit.
        values = np.sort(column.dropna()) + 0.0
        low, high, deviation = float(values[0]), float(values[-1]), float(values.std())
        return cls(
            name, missing, None, low, high, deviation, np.quantile(values, QUANTILES).tolist()
        )

    def made_up(self, rng: np.random.Generator, n: int) -> Floats:
        if self.levels is None:
            return rng.uniform(self.low, self.high, n)
        return rng.integers(len(self.levels), size=n).astype(float)

    def read(self, table: Table) -> Reading:
        """No cell's value depends on another's."""
        if self.levels is None:
            values, warnings = self._numbers(table)
            is_odd, oddity = self._is_far(values), "is out of range"
        else:
            values, warnings = self._codes(table, self.levels)
            is_odd, oddity = values == UNSEEN, "is unseen"
        notes = np.full(len(values), "", object)
        notes[is_odd], notes[np.isnan(values)] = (
            f"{self.name} {oddity}",
            f"{self.name} is filled in",
        )
        return Reading(values, warnings, notes)

    def _is_far(self, values: Any) -> Any:
        return (values < self.low - self.deviation) | (values > self.high + self.deviation)

    def _numbers(self, table: Table) -> tuple[Floats, list[str]]:
        text = table.text(self.name, self.missing)
        values = table.numbers(self.name, self.missing, "; the model takes a number here")
        if not (far := self._is_far(values)).any():
            return values.to_numpy(), []
        return values.to_numpy(), [
            f"{self.name} is far outside the training range of {self.low:g} to {self.high:g} in "
            f"{_rows(far)}, where it is {text[far].iloc[0]}. Check its unit and its missing codes."
        ]

    def _codes(self, table: Table, levels: Sequence[str]) -> tuple[Floats, list[str]]:
        # Two levels such as 1.1 and 1.10 are told apart only as written.
        key = table.key if len(set(map(table.key, levels))) == len(levels) else table.code
        code_of = {key(level): code for code, level in enumerate(levels)}
        # Whether a dash is a result is for the training data to say, and not for this file.
        cells = numerals.column_as_text(table.cells[table.find(self.name)]).str.strip()
        dash = "-" if "-" in code_of else None
        text = table.text(self.name, self.missing).mask(cells.isin(DASHES), dash)
        labels = text.dropna().unique()
        codes = text.map({label: code_of.get(key(label), UNSEEN) for label in labels}).astype(float)
        if not (unseen := codes == UNSEEN).any():
            return codes.to_numpy(), []
        return codes.to_numpy(), [
            f"{self.name} holds {listing(text[unseen].unique())}, which training never saw, in "
            f"{_rows(unseen)}. The model takes that as none of {listing(levels)}."
        ]


def read_features(table: Table, schema: Sequence[Feature]) -> Reading:
    """The values are rows x features, in the schema's order. Other columns are not read."""
    names = [feature.name for feature in schema]
    if absent := [name for name in names if not table.has(name)]:
        others = [header for header in table.cells.columns if header not in names]
        raise InputError(
            f"{table.source} lacks the model's column{'s' if absent[1:] else ''} "
            f"{listing(absent)}{suggestion(absent[0], others)}"
        )
    read = [feature.read(table) for feature, _ in zip(schema, table.each(names), strict=True)]
    values = np.column_stack([column.values for column in read])
    if (is_blank := np.isnan(values).all(axis=1)).any():
        raise InputError(
            f"{table.source}, row {table.cells.index[is_blank.argmax()]}: every one of the model's "
            "columns is empty, so there is nothing to score; fill or remove the row"
        )
    warnings = [warning for column in read for warning in column.warnings]
    gaps = [
        f"{name} ({n:,})" for name, n in zip(names, np.isnan(values).sum(axis=0), strict=True) if n
    ]
    if gaps:
        more = f" and {len(gaps) - 12} more columns" if gaps[12:] else ""
        warnings.append(
            f"Missing cells are filled with the training median or mode: {', '.join(gaps[:12])}"
            f"{more}."
        )
    notes = ["; ".join(filter(None, row)) for row in zip(*(c.notes for c in read), strict=True)]
    return Reading(values, warnings, np.array(notes, object))


def _rows(chosen: pd.Series) -> str:
    first = f"row {chosen.idxmax()}"
    return first if chosen.sum() == 1 else f"{chosen.sum():,} rows, first in {first}"
