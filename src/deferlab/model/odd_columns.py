"""Which columns of a whole file are unlike the cohort's, as after a change of unit.

A column is odd if enough of its cells are, and Fisher's exact test rules out chance.
docs/safety.md has the rules and what they cost.
"""

import math
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from deferlab.checks import Floats
from deferlab.data.feature_schema import UNSEEN, Feature
from deferlab.errors import InputError, listing, suggestion
from deferlab.files.keys import folded
from deferlab.files.table import Table
from deferlab.model.guard import CohortFacts
from deferlab.rows import row_hashes

_FEWEST_ODD_CELLS = 5
_BY_CHANCE = 1e-6
_SHARE_OUT_OF_RANGE = 0.10
_EXTRA_SHARE_BLANK = 0.25
# In fewer rows, a column can hold only unseen levels by chance.
_FEWEST_FOR_LEVELS = 20
# Fewer rows that nothing joins by patient could all be of a few unusual patients.
_FEWEST_UNJOINED_ROWS = 200


class OddColumn(NamedTuple):
    """A column that is unlike the cohort's. The `finding` discloses no patient."""

    name: str
    finding: str
    remedy: str


class _Tail(NamedTuple):
    """A share of the cohort at either end, and the share of a file that is too much for
    it.
    """

    of_cohort: float
    of_file: float
    lower_end: str
    upper_end: str


_TAILS = (
    _Tail(
        0.25,
        0.75,
        lower_end="the cohort's lower quartile",
        upper_end="the cohort's upper quartile",
    ),
    # Another unit in some of the rows can stay within a skewed column's range.
    _Tail(
        0.01,
        0.15,
        lower_end="the cohort's 1st percentile",
        upper_end="the cohort's 99th percentile",
    ),
)


def fisher_p(odd: int, cells: int, *, cohort_odd: int, cohort_cells: int) -> float:
    """Give the one-sided p that so many of a file's cells are odd, beside the cohort's.

    >>> f"{fisher_p(5, 20, cohort_odd=1, cohort_cells=200):.3e}"
    '2.136e-05'
    """
    # SciPy loads its statistics on first use, which an ordinary file is spared.
    return float(
        scipy.stats.hypergeom.sf(odd - 1, cells + cohort_cells, odd + cohort_odd, cells)
    )


def find_odd_columns(
    table: Table, values: Floats, schema: Sequence[Feature], cohort: CohortFacts
) -> list[OddColumn]:
    """Give each column that is unlike the cohort's, with the first thing found in
    it.
    """
    judged = _rows_to_judge(table, values, cohort)
    findings = (
        next(_findings(table, feature, column=column, cohort=cohort), None)
        for feature, column in zip(schema, judged.T, strict=True)
        if not feature.is_constant
    )
    return [finding for finding in findings if finding]


def refuse_odd_columns(
    table: Table,
    values: Floats,
    schema: Sequence[Feature],
    cohort: CohortFacts,
    *,
    accept: Sequence[str],
) -> None:
    """Refuse a file with a column that is unlike the cohort's, unless `accept` names
    it.
    """
    names = [feature.name for feature in schema]
    if unknown := [name for name in accept if folded(name) not in map(folded, names)]:
        raise InputError(
            f"cannot accept {unknown[0]!r}{suggestion(unknown[0], names)}, since the "
            f"model's columns are {listing(names)}"
        )
    odd = find_odd_columns(table, values, schema=schema, cohort=cohort)
    refused = [
        column for column in odd if folded(column.name) not in map(folded, accept)
    ]
    if not refused:
        return
    first = refused[0]
    others = listing(column.name for column in refused[1:])
    raise InputError(
        f"{table.source}, column {first.name!r} is unlike the cohort's: "
        f"{first.finding}. {first.remedy}. If these patients really are different, "
        f"--accept {shlex.quote(first.name)} (in Python, `accept`) makes the list with "
        "no guarantee."
        + (others and f" Other columns that are unlike the cohort's: {others}.")
    )


def _rows_to_judge(table: Table, values: Floats, cohort: CohortFacts) -> Floats:
    """Give one row for each patient, since the test takes its rows to be
    independent.
    """
    if not cohort.is_grouped:
        return values
    if not (cohort.group_column and table.has(cohort.group_column)):
        return values if len(values) >= _FEWEST_UNJOINED_ROWS else values[:0]
    # The content chooses the row, so that the order of the file changes nothing.
    order = row_hashes(values).argsort()
    patient = pd.Series(table.keys(cohort.group_column).to_numpy()[order])
    return values[order[patient.isna() | ~patient.duplicated()]]


def _findings(
    table: Table, feature: Feature, column: Floats, cohort: CohortFacts
) -> Iterator[OddColumn]:
    filled = column[~np.isnan(column)]
    if feature.levels is None:
        yield from _of_numbers(
            feature, filled, n_cohort=cohort.n_rows - (feature.blanks or 0)
        )
    elif len(column) >= _FEWEST_FOR_LEVELS and set(filled) == {UNSEEN}:
        held = listing(table.text(feature.name).dropna().unique())
        remedy = (
            f"It holds {held}, and training saw only {listing(feature.levels)}: recode "
            "it"
        )
        yield OddColumn(feature.name, "none of its values is a known level", remedy)
    if feature.blanks is None:
        return
    n_blank = len(column) - len(filled)
    usual = feature.blanks / cohort.n_rows
    if _is_odd(
        n_blank,
        len(column),
        share=usual + _EXTRA_SHARE_BLANK,
        cohort_odd=feature.blanks,
        cohort_cells=cohort.n_rows,
    ):
        finding = (
            f"{n_blank / len(column):.0%} of it is blank, against {usual:.0%} in the "
            "cohort"
        )
        yield OddColumn(
            feature.name, finding, "Fill it in, or fit the model with it under `drop`"
        )


def _of_numbers(feature: Feature, filled: Floats, n_cohort: int) -> Iterator[OddColumn]:
    if not len(filled):
        return
    remedy = (
        f"It runs from {filled.min():g} to {filled.max():g}, and in the cohort from "
        f"{feature.low:g} to {feature.high:g}: check its unit, and leave an unknown "
        "value blank"
    )
    n_outside = sum(feature.count_beyond(filled, feature.low, feature.high))
    # A new patient falls outside the range about as often as one of the cohort is its
    # extreme.
    if _is_odd(
        n_outside,
        len(filled),
        share=_SHARE_OUT_OF_RANGE,
        cohort_odd=1,
        cohort_cells=n_cohort,
    ):
        finding = (
            f"{n_outside / len(filled):.0%} of its values lie outside the cohort's "
            "range"
        )
        yield OddColumn(feature.name, finding, remedy)
    if not feature.quantiles:
        return
    for tail in _TAILS:
        low = feature.quantile(tail.of_cohort)
        high = feature.quantile(1 - tail.of_cohort)
        n_below, n_above = feature.count_beyond(filled, low, high)
        n_beyond = max(n_below, n_above)
        if _is_odd(
            n_beyond,
            len(filled),
            share=tail.of_file,
            cohort_odd=math.ceil(n_cohort * tail.of_cohort),
            cohort_cells=n_cohort,
        ):
            side = (
                f"below {tail.lower_end}"
                if n_below > n_above
                else f"above {tail.upper_end}"
            )
            finding = f"{n_beyond / len(filled):.0%} of its values lie {side}"
            yield OddColumn(feature.name, finding, remedy)


def _is_odd(
    odd: int, cells: int, *, share: float, cohort_odd: int, cohort_cells: int
) -> bool:
    # Rounded, so that a share of exactly 0.1 is not lost to the last bit.
    if odd < _FEWEST_ODD_CELLS or round(odd / cells - share, 12) < 0:
        return False
    return (
        fisher_p(odd, cells, cohort_odd=cohort_odd, cohort_cells=cohort_cells)
        < _BY_CHANCE
    )
