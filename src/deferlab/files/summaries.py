"""Rows that sum the patients up.

A word such as `total` may also be an operation, or initials.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deferlab.checks import Floats
from deferlab.errors import InputError
from deferlab.files.numerals import Numerals, column_as_text
from deferlab.files.table import Table

_NO_PATIENT = (
    r"grand totals?|mean|average|avg|median|overall|std\.?( ?dev)?|stdev"
    r"|mittelwert|moyenne|promedio"
)
_MAYBE_A_PATIENT = (
    r"(sub-? ?)?totals?|sum|count|sd|summe|gesamt|totale|totaal|合计|总计|итого"
)
# These are common names and labels, so they count only beside one of the above.
_LESSER = r"min(imum)?|max(imum)?|n|range|all"
_AFTER = r"( (of |all )?(patients|cases|risk))?[ :=]*(\(.*\))?"
_STATISTICS = ["sum", "mean", "median", "std", "count", "min", "max"]
# Only so many columns, and so many labelled rows from the end, are looked at.
_MOST = 100
# Among fewer numbers, a patient is often the largest.
_FEWEST_NUMBERS = 5


@dataclass(frozen=True, kw_only=True)
class _Evidence:
    """What speaks for a row that is labelled "Total" or "Mean" being a summary."""

    matches_column_statistics: bool
    # A blank where every patient has a value, or a word where every patient has a
    # number.
    has_unusual_cells: bool
    # "Mean" is no one's name, whereas "Total" may be an operation and "SD" may be
    # initials.
    label_is_only_a_statistic: bool
    # The label is one of a few that many rows have, as the name of an operation is.
    label_is_a_category: bool
    is_in_footer: bool
    follows_a_summary: bool
    exceeds_every_patient: bool

    @property
    def is_surely_a_summary(self) -> bool:
        if not self.matches_column_statistics:
            return False
        if self.has_unusual_cells or self.label_is_only_a_statistic:
            return True
        return self.is_in_footer and (
            self.follows_a_summary or self.exceeds_every_patient
        )

    @property
    def may_be_a_summary(self) -> bool:
        if self.label_is_a_category:
            return False
        if self.label_is_only_a_statistic:
            return True
        return self.is_in_footer and (
            self.has_unusual_cells or self.matches_column_statistics
        )


class _LabelledRows:
    """A table's rows that start with a word for a summary, beside its patients'
    numbers.
    """

    def __init__(
        self, cells: pd.DataFrame, label: pd.Series, is_labelled: pd.Series
    ) -> None:
        self._label = label
        is_any_word = is_labelled | _is_one_of(label, _LESSER)
        self._is_in_footer = is_any_word[::-1].cummin()[::-1]
        if (is_labelled & self._is_in_footer).any():
            is_labelled = is_labelled | self._is_in_footer
        self._is_labelled = is_labelled
        self._is_category = label.duplicated(keep=False) | (
            2 * label.nunique() <= len(label)
        )
        # A subtotal sums up the block of rows since the last labelled one.
        self._block = is_labelled.shift(fill_value=False).cumsum()

        numbered = cells.set_axis(range(cells.shape[1]), axis=1)
        self._text = numbered.iloc[:, :_MOST].apply(_stripped)
        self._numbers = self._text.apply(_numbers)
        self._patients = self._numbers[~is_labelled]
        self._of_all = self._patients.agg(_STATISTICS)
        lacks_a_value = (self._text == "") & (self._text[~is_labelled] != "").all()
        lacks_a_number = self._numbers.isna() & self._patients.notna().all()
        self._is_unusual = (lacks_a_value | lacks_a_number).any(axis=1)

    def suspects(self) -> pd.Index:
        """List the labelled rows that are not plainly patients."""
        if self._patients.empty:
            return pd.Index([])
        stands_out = self._is_unusual | self._is_in_footer | ~self._is_category
        return self._label.index[self._is_labelled & stands_out][-_MOST:]

    def evidence(self, row: int, *, follows_a_summary: bool) -> _Evidence:
        """Gather what speaks for one row being a summary."""
        numbers = self._numbers.loc[row]
        above = self._patients[self._block[~self._is_labelled] == self._block[row]]
        statistics = pd.concat([self._of_all, above.agg(_STATISTICS)])
        has_enough_numbers = self._of_all.loc["count"].sum() >= _FEWEST_NUMBERS
        is_statistic = bool(re.match(_NO_PATIENT, self._label[row], re.IGNORECASE))
        return _Evidence(
            matches_column_statistics=_is_among(
                self._text.loc[row], numbers, statistics
            ),
            has_unusual_cells=self._is_unusual[row],
            label_is_only_a_statistic=is_statistic and not self._is_category[row],
            label_is_a_category=self._is_category[row],
            is_in_footer=self._is_in_footer[row],
            follows_a_summary=follows_a_summary,
            exceeds_every_patient=has_enough_numbers
            and (numbers > self._of_all.loc["max"]).any(),
        )


def without_summaries(table: Table) -> Table:
    """Skip the rows whose numbers show them to be summaries.

    A doubtful one is refused.
    """
    label = _first_filled(table.cells)
    is_labelled = _is_one_of(label, f"{_NO_PATIENT}|{_MAYBE_A_PATIENT}")
    if not is_labelled.any():
        return table
    labelled = _LabelledRows(table.cells, label, is_labelled)
    skipped: list[int] = []
    for row in labelled.suspects():
        evidence = labelled.evidence(row, follows_a_summary=row - 1 in skipped)
        if evidence.is_surely_a_summary:
            skipped.append(row)
        elif evidence.may_be_a_summary:
            raise InputError(
                f"{table.source}, row {row}: {label[row]!r} may be a patient or a "
                "summary. Remove the row if it is a summary, and otherwise make an ID "
                "the first column"
            )
    if not skipped:
        return table
    rows = ", ".join(f"{row} ({label[row]!r})" for row in skipped[:8])
    note = f"Skipped as a summary and not a patient: row {rows}."
    return replace(table, cells=table.cells.drop(skipped), notes=(*table.notes, note))


def _is_one_of(label: pd.Series, words: str) -> pd.Series:
    return label.str.fullmatch(f"({words}){_AFTER}", case=False)


def _first_filled(cells: pd.DataFrame) -> pd.Series:
    lead = _stripped(cells.iloc[:, 0])
    for place in range(1, min(3, cells.shape[1])):
        if (blank := lead == "").any():
            lead = lead.mask(blank, _stripped(cells.iloc[:, place]))
    return lead


def _stripped(column: pd.Series) -> pd.Series:
    return column_as_text(column).str.strip()


def _numbers(text: pd.Series) -> Floats:
    read = Numerals.of(text)
    return read.with_comma if read.marks == {","} else read.with_point


def _is_among(text: pd.Series, values: pd.Series, statistics: pd.DataFrame) -> bool:
    """Say whether each of a row's numbers is a statistic of its column, to the digits
    written.
    """
    decimals = text.str.extract(r"[.,](\d+)")[0].str.len().fillna(
        0
    ) + 2 * text.str.endswith("%")
    rounding = np.maximum(0.5 * 10.0**-decimals, 1e-9 * values.abs())
    is_statistic = ((statistics - values).abs() <= rounding).any()
    return bool(values.notna().any() and is_statistic[values.notna()].all())
