"""What a fitted model expects of each column, so that a new file is read as the cohort was."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from deferlab.checks import Floats
from deferlab.errors import InputError, listing, suggestion
from deferlab.files import numerals
from deferlab.files.outcomes import TRUTH
from deferlab.files.table import DASHES, Table

# Training codes a category by its place among the levels. This code is none of them.
UNSEEN = -1
QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
# In fewer rows, a column can hold only unseen levels by chance.
_FEWEST_TO_JUDGE = 20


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
    # Whether the cohort's file wrote it with a % sign.
    is_percent: bool = False

    @classmethod
    def of(cls, name: str, column: pd.Series, missing: Sequence[Any], is_percent: bool) -> Self:
        if column.dtype == "category":
            return cls(name, missing, column.cat.categories.tolist())
        # Sorted, so that the order of rows cannot change a sum's last digit.
        values = np.sort(column.dropna()) + 0.0
        low, high, deviation = float(values[0]), float(values[-1]), float(values.std())
        quantiles = np.quantile(values, QUANTILES).tolist()
        return cls(name, missing, None, low, high, deviation, quantiles, is_percent)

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
        notes[is_odd] = f"{self.name} {oddity}"
        notes[np.isnan(values)] = f"{self.name} is filled in"
        return Reading(values, warnings, notes)

    def _is_far(self, values: Any) -> Any:
        return (values < self.low - self.deviation) | (values > self.high + self.deviation)

    def _numbers(self, table: Table) -> tuple[Floats, list[str]]:
        text = table.text(self.name, self.missing)
        if {self.low, *self.quantiles, self.high} == {0, 1} and (truth := _as_truth(text)):
            return text.map(truth).to_numpy(float), []
        values = table.numbers(self.name, self.missing, "; the model takes a number here")
        span = f"{self.low:g} to {self.high:g}"
        if self.high > 1 and not self.is_percent and (signed := text.str.endswith("%")).any():
            cause = f"{text[signed].iloc[0]!r} has a % sign, and training had plain numbers"
            raise table.error(signed.idxmax(), self.name, f"{cause} from {span}: remove the sign")
        if self._has_other_unit(known := values.dropna().to_numpy()):
            found = f"runs from {known.min():g} to {known.max():g}, and in training from {span}"
        elif (far := self._is_far(values)).any():
            found = (
                f"is far outside the training range of {span} in {_rows(far)}, where it is "
                f"{text[far].iloc[0]}"
            )
        else:
            return values.to_numpy(), []
        return values.to_numpy(), [f"{self.name} {found}. Check its unit and its missing codes."]

    def _has_other_unit(self, values: Floats) -> bool:
        """Whether nearly all the values lie to one side of where training had many."""
        if len(values) and 0 <= values.max() < self.low / 5:
            return True
        levels, quantiles = np.array(QUANTILES), np.array(self.quantiles)
        if not self.quantiles:
            levels, quantiles = levels[[0, -1]], np.array([self.low, self.high])
        beyond = np.r_[(values[:, None] < quantiles).sum(0), (values[:, None] > quantiles).sum(0)]
        expected = np.r_[levels, 1 - levels]
        is_unlikely = bdtrc(beyond - 1, len(values), expected) < 1e-6
        return bool((is_unlikely & (beyond >= 0.95 * len(values)) & (expected <= 0.75)).any())

    def _codes(self, table: Table, levels: Sequence[str]) -> tuple[Floats, list[str]]:
        table.refuse_errors(self.name, self.missing)
        # Two levels such as 1.1 and 1.10 are told apart only as written.
        key = table.key if len(set(map(table.key, levels))) == len(levels) else table.code
        code_of = {key(level): code for code, level in enumerate(levels)}
        # Whether a dash is a result is for the training data to say, and not for this file.
        cells = numerals.column_as_text(table.cells[table.find(self.name)]).str.strip()
        dash = "-" if "-" in code_of else None
        text = table.text(self.name, self.missing).mask(cells.isin(DASHES), dash)
        found = {label: code_of.get(key(label), UNSEEN) for label in text.dropna().unique()}
        trained, given = _as_truth(pd.Series(levels)), _as_truth(text)
        if given and sorted(trained.values()) == [0, 1]:
            by_truth = {truth: levels.index(level) for level, truth in trained.items()}
            found = {label: by_truth[truth] for label, truth in given.items()}
        codes = text.map(found).astype(float)
        if not (unseen := codes == UNSEEN).any():
            return codes.to_numpy(), []
        if len(text) >= _FEWEST_TO_JUDGE and set(found.values()) == {UNSEEN}:
            raise InputError(
                f"{table.source}, column {self.name!r}: it holds {listing(found)}, and training "
                f"saw only {listing(levels)}. Recode it, or fit the model with it under `drop`"
            )
        return codes.to_numpy(), [
            f"{self.name} holds {listing(text[unseen].unique())}, which training never saw, in "
            f"{_rows(unseen)}. The model takes that as none of {listing(levels)}."
        ]


def _as_truth(text: pd.Series) -> dict[str, int]:
    """Each label as 0 or 1, if every one is a word for yes or no."""
    truth = {label: TRUTH.get(Table.key(label)) for label in text.dropna().unique()}
    return {} if None in truth.values() else {k: int(v == "1") for k, v in truth.items()}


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
    n_missing = np.isnan(values).sum(axis=0)
    gaps = [f"{name} ({n:,})" for name, n in zip(names, n_missing, strict=True) if n]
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
