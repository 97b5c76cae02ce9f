"""Rows that sum the patients up. A word such as `total` may also be an operation, or initials."""

import re
from dataclasses import replace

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
_MAYBE_A_PATIENT = r"(sub-? ?)?totals?|sum|count|sd|summe|gesamt|totale|totaal|合计|总计|итого"
# These are common names and labels, so they count only beside one of the above.
_LESSER = r"min(imum)?|max(imum)?|n|range|all"
_AFTER = r"( (of |all )?(patients|cases|risk))?[ :=]*(\(.*\))?"
_STATISTICS = ["sum", "mean", "median", "std", "count", "min", "max"]
# Only so many columns, and so many labelled rows from the end, are looked at.
_MOST = 100


def without_summaries(table: Table) -> Table:
    """A row is skipped only if its numbers show it to be one. A doubtful row is refused."""
    lead = _first_filled(table.cells)

    def labelled(words: str) -> pd.Series:
        return lead.str.fullmatch(f"({words}){_AFTER}", case=False)

    if not (is_labelled := labelled(f"{_NO_PATIENT}|{_MAYBE_A_PATIENT}")).any():
        return table
    is_last = (is_labelled | labelled(_LESSER))[::-1].cummin()[::-1]
    is_labelled |= is_last & (is_labelled & is_last).any()
    numbered = table.cells.set_axis(range(table.cells.shape[1]), axis=1)
    text = numbered.iloc[:, :_MOST].apply(_stripped)
    numbers = text.apply(_numbers)
    patients, block = numbers[~is_labelled], is_labelled.shift(fill_value=False).cumsum()
    of_all, is_filled = patients.agg(_STATISTICS), (text[~is_labelled] != "").all()
    is_category = lead.duplicated(keep=False) | (2 * lead.nunique() <= len(lead))
    # A blank where every patient has a value, or a word where every patient has a number.
    is_odd = (((text == "") & is_filled) | (numbers.isna() & patients.notna().all())).any(axis=1)
    skipped: list[int] = []
    is_suspect = is_labelled & (is_odd | is_last | ~is_category) & bool(len(patients))
    for row in lead.index[is_suspect][-_MOST:]:
        above = patients[block[~is_labelled] == block[row]]
        sums_up = _is_among(text.loc[row], numbers.loc[row], of_all, above.agg(_STATISTICS))
        is_beyond = (numbers.loc[row] > of_all.loc["max"]).any() and of_all.loc["count"].sum() >= 5
        is_no_name = not is_category[row] and re.match(_NO_PATIENT, lead[row], re.IGNORECASE)
        follows_one = is_last[row] and row - 1 in skipped
        if sums_up and (is_odd[row] or is_no_name or follows_one or (is_beyond and is_last[row])):
            skipped.append(row)
        elif not is_category[row] and (is_no_name or (is_last[row] and (is_odd[row] or sums_up))):
            raise InputError(
                f"{table.source}, row {row}: {lead[row]!r} may be a patient or a summary. Remove "
                "the row if it is a summary, and otherwise make an ID the first column"
            )
    if not skipped:
        return table
    rows = ", ".join(f"{row} ({lead[row]!r})" for row in skipped[:8])
    note = f"Skipped as a summary and not a patient: row {rows}."
    return replace(table, cells=table.cells.drop(skipped), notes=(*table.notes, note))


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


def _is_among(text: pd.Series, values: pd.Series, *statistics: pd.DataFrame) -> bool:
    """Whether each of a row's numbers is a statistic of its column, to the digits written."""
    decimals = text.str.extract(r"[.,](\d+)")[0].str.len().fillna(0) + 2 * text.str.endswith("%")
    rounding = np.maximum(0.5 * 10.0**-decimals, 1e-9 * values.abs())
    is_statistic = ((pd.concat(statistics) - values).abs() <= rounding).any()
    return bool(values.notna().any() and is_statistic[values.notna()].all())
