"""What a fitted model expects of each column, so that a new file is read as the cohort
was.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Flags, Floats
from deferlab.data.features import BLANK, is_tick_box
from deferlab.errors import InputError, listing, suggestion
from deferlab.files import numerals
from deferlab.files.keys import DASHES, code_key, label_key
from deferlab.files.outcomes import TRUTH
from deferlab.files.table import Table

# Training codes a category by its place among the levels. This code is none of them.
UNSEEN = -1
QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
# Saving a file in single precision moves a number by less than this share of its size.
_SINGLE_PRECISION = 1e-6


class Reading(NamedTuple):
    """A file's features as training saw them, and a note for each row."""

    values: Floats
    notes: NDArray[np.object_]


@dataclass(frozen=True)
class Feature:
    """A column of categories has `levels`.

    One of numbers has their range and spread.
    """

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
    # How many of the cohort's rows left it blank. Format versions 1 and 2 do not say.
    blanks: int | None = None
    # The code of the commonest level. Versions 1 and 2 do not say.
    mode: int | None = None

    @classmethod
    def of(
        cls, name: str, column: pd.Series, missing: Sequence[Any], is_percent: bool
    ) -> Self:
        """Describe one of the cohort's columns."""
        blanks = int(column.isna().sum())
        if column.dtype == "category":
            mode = int(column.value_counts(sort=False).argmax())
            levels = column.cat.categories.tolist()
            return cls(name, missing, levels=levels, blanks=blanks, mode=mode)
        # Sorted, so that the order of rows cannot change a sum's last digit.
        values = np.sort(column.dropna()) + 0.0
        return cls(
            name,
            missing,
            low=float(values[0]),
            high=float(values[-1]),
            deviation=float(values.std()),
            quantiles=np.quantile(values, QUANTILES).tolist(),
            is_percent=is_percent,
            blanks=blanks,
        )

    @property
    def is_constant(self) -> bool:
        """Whether the cohort had one value in it, so that the model cannot go by it."""
        return self.low == self.high if self.levels is None else len(self.levels) == 1

    def quantile(self, share: float) -> float:
        """Give the value under which this share of the cohort lay.

        It is one of `QUANTILES`.
        """
        return self.quantiles[QUANTILES.index(share)]

    @property
    def typical(self) -> float:
        """The cohort's median or mode.

        If that is not stored, a blank, which the model fills.
        """
        if self.quantiles:
            return self.quantile(0.5)
        return np.nan if self.mode is None else self.mode

    def made_up(self, rng: np.random.Generator, n: int) -> Floats:
        """Draw values that are in range, and are no patient's."""
        if self.levels is None:
            return rng.uniform(self.low, self.high, n)
        return rng.integers(len(self.levels), size=n).astype(float)

    def read(self, table: Table) -> Floats:
        """Read the column as numbers or as codes of levels.

        No cell depends on another.
        """
        return (
            self._numbers(table)
            if self.levels is None
            else self._codes(table, self.levels)
        )

    def is_unseen(self, values: Floats) -> Flags:
        """Mark the categories that the cohort did not have."""
        return (values == UNSEEN) & (self.levels is not None)

    def is_far(self, values: Floats) -> Flags:
        """Mark the numbers that are a deviation outside the range, or under half its
        least.
        """
        if self.levels is not None or self.is_constant:
            return np.zeros(len(values), bool)
        lowest = self.low - self.deviation
        if self.low > 0:
            # A skewed laboratory value has a deviation that reaches far below 0.
            lowest = max(lowest, self.low / 2)
        highest = self.high + self.deviation
        is_below = values < lowest - _SINGLE_PRECISION * abs(lowest)
        is_above = values > highest + _SINGLE_PRECISION * abs(highest)
        return is_below | is_above

    def count_beyond(self, values: Floats, low: float, high: float) -> tuple[int, int]:
        """Count the numbers below `low` and those above `high`, allowing for single
        precision.
        """
        room = _SINGLE_PRECISION * max(abs(self.low), abs(self.high))
        return int((values < low - room).sum()), int((values > high + room).sum())

    def notes(self, values: Floats) -> NDArray[np.object_]:
        """Say, for each row, what is unusual about its value."""
        notes = np.full(len(values), "", object)
        notes[self.is_far(values)] = f"{self.name} is out of range"
        notes[self.is_unseen(values)] = f"{self.name} is unseen"
        notes[np.isnan(values)] = f"{self.name} is filled in"
        return notes

    def _numbers(self, table: Table) -> Floats:
        text = table.text(self.name, self.missing)
        if {self.low, *self.quantiles, self.high} == {0, 1} and (
            truth := _as_truth(text)
        ):
            return text.map(truth).to_numpy(float)
        values = table.numbers(
            self.name, self.missing, "; the model takes a number here"
        )
        if (
            self.high > 1
            and not self.is_percent
            and (signed := text.str.endswith("%")).any()
        ):
            span = f"{self.low:g} to {self.high:g}"
            cause = (
                f"{text[signed].iloc[0]!r} has a % sign, and training had plain numbers"
            )
            raise table.error(
                signed.idxmax(), self.name, f"{cause} from {span}: remove the sign"
            )
        return values.to_numpy()

    def _codes(self, table: Table, levels: Sequence[str]) -> Floats:
        table.refuse_errors(self.name, self.missing)
        # Two levels such as 1.1 and 1.10 are told apart only as written.
        key = label_key if len(set(map(label_key, levels))) == len(levels) else code_key
        code_of = {key(level): code for code, level in enumerate(levels)}
        # Whether a dash is a result is for the training data to say, and not for this
        # file.
        cells = numerals.column_as_text(table.cells[table.find(self.name)]).str.strip()
        dash = "-" if "-" in code_of else None
        text = table.text(self.name, self.missing).mask(cells.isin(DASHES), dash)
        found = {
            label: code_of.get(key(label), UNSEEN) for label in text.dropna().unique()
        }
        trained = _as_truth(pd.Series(levels))
        given = _as_truth(text)
        if given and sorted(trained.values()) == [0, 1]:
            by_truth = {truth: levels.index(level) for level, truth in trained.items()}
            found = {label: by_truth[truth] for label, truth in given.items()}
        if is_tick_box(levels):
            return _ticks(text, found, levels)
        return text.map(found).to_numpy(float)


def _ticks(text: pd.Series, found: Mapping[str, int], levels: Sequence[str]) -> Floats:
    """Code a column that was a tick or blank.

    A new file may spell those out as yes and no.
    """
    blank = levels.index(BLANK)
    codes = dict(found)
    if TRUTH.get(label_key(levels[1 - blank])) != "0":
        codes |= {
            label: 1 - blank if truth else blank
            for label, truth in _as_truth(text).items()
        }
    return text.map(codes).fillna(blank).to_numpy(float)


def _as_truth(text: pd.Series) -> dict[str, int]:
    """Each label as 0 or 1, if every one is a word for yes or no."""
    truth = {label: TRUTH.get(label_key(label)) for label in text.dropna().unique()}
    return (
        {} if None in truth.values() else {k: int(v == "1") for k, v in truth.items()}
    )


def read_features(table: Table, schema: Sequence[Feature]) -> Reading:
    """Read a file's features, in the schema's order. Other columns are not read.

    An absent column is refused, and so is a row in which every feature is blank.
    """
    names = [feature.name for feature in schema]
    if absent := [name for name in names if not table.has(name)]:
        others = [header for header in table.cells.columns if header not in names]
        raise InputError(
            f"{table.source} lacks the model's column{'s' if absent[1:] else ''} "
            f"{listing(absent)}{suggestion(absent[0], others)}"
        )
    columns = [
        feature.read(table)
        for feature, _ in zip(schema, table.each(names), strict=True)
    ]
    values = np.column_stack(columns)
    if (is_blank := _is_empty_row(values, schema)).any():
        raise InputError(
            f"{table.source}, row {table.cells.index[is_blank.argmax()]}: every one of "
            "the model's columns is empty, so there is nothing to score; fill or "
            "remove the row"
        )
    by_feature = [
        feature.notes(column) for feature, column in zip(schema, columns, strict=True)
    ]
    notes = ["; ".join(filter(None, row)) for row in zip(*by_feature, strict=True)]
    return Reading(values, np.array(notes, object))


def _is_empty_row(values: Floats, schema: Sequence[Feature]) -> Flags:
    """Mark the rows with no value and no tick, unless every feature is a tick box."""
    unticked = [
        list(each.levels).index(BLANK)
        if each.levels and is_tick_box(each.levels)
        else np.nan
        for each in schema
    ]
    is_missing = np.isnan(values)
    return (is_missing | (values == unticked)).all(axis=1) & is_missing.any(axis=1)


def as_frame(values: Floats, schema: Sequence[Feature]) -> pd.DataFrame:
    """Give features that were read as a data set has them.

    An unseen level is a blank.
    """
    columns: dict[str, Any] = {}
    for feature, column in zip(schema, values.T, strict=True):
        columns[feature.name] = column
        if feature.levels is not None:
            codes = np.nan_to_num(column, nan=UNSEEN).astype(int)
            columns[feature.name] = pd.Categorical.from_codes(
                codes, list(feature.levels)
            )
    return pd.DataFrame(columns)


def describe_blanks(values: Floats, schema: Sequence[Feature]) -> list[str]:
    """Count each column's blanks, in one sentence, if there are any."""
    n_blank = np.isnan(values).sum(axis=0)
    gaps = [
        f"{feature.name} ({n:,})"
        for feature, n in zip(schema, n_blank, strict=True)
        if n
    ]
    if not gaps:
        return []
    more = f" and {len(gaps) - 12} more columns" if gaps[12:] else ""
    named = ", ".join(gaps[:12])
    return [f"Missing cells are filled in: {named}{more}."]


def describe_unseen(
    table: Table, values: Floats, schema: Sequence[Feature]
) -> list[str]:
    """Name the categories that training never saw, in a sentence for each column."""
    sentences = []
    for feature, column in zip(schema, values.T, strict=True):
        if feature.is_constant or not (is_unseen := feature.is_unseen(column)).any():
            continue
        unseen = table.text(feature.name)[is_unseen]
        rows = f"row {unseen.index[0]}"
        if len(unseen) > 1:
            rows = f"{len(unseen):,} rows, first in {rows}"
        sentences.append(
            f"{feature.name} holds {listing(unseen.unique())}, which training never "
            f"saw, in {rows}. It saw {listing(feature.levels or ())}."
        )
    return sentences
