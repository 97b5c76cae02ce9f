"""Which patients a model does not know, and so must not clear.

Turning a clear into a review can break neither limit, so the guarantee is unharmed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Flags, Floats
from deferlab.data.feature_schema import Feature

# A blank is unfamiliar in a column that the cohort left blank at most this often.
_RARELY_BLANK = 0.02
# A patient may have this many far numbers for each numeric feature per row of the
# cohort.
_FAR_ALLOWANCE = 5
_TOO_MANY_BLANKS = "more is blank than for anyone in the cohort"
_MOST_NAMED = 12


@dataclass(frozen=True, kw_only=True)
class CohortFacts:
    """What the guard knows of the cohort as a whole. Each `Feature` has the rest."""

    n_rows: int
    # The most blanks in any one row. A model of format version 1 or 2 has no counts of
    # blanks.
    most_blanks: int | None = None
    # Whether a patient could have several rows, and the column that joined them.
    is_grouped: bool = False
    group_column: str | None = None

    @classmethod
    def of(
        cls, values: Floats, schema: Sequence[Feature], group_column: str | None
    ) -> Self:
        """Count them on all of the cohort's rows."""
        return cls(
            n_rows=len(values),
            most_blanks=int(_count_blanks(values, schema).max()),
            is_grouped=group_column is not None,
            group_column=group_column,
        )


def find_unfamiliar(
    values: Floats, schema: Sequence[Feature], cohort: CohortFacts
) -> NDArray[np.object_]:
    """Give, for each row, why the model does not know the patient, or else the empty
    text.
    """
    reasons = np.full(len(values), "", object)
    for reason, rows in _causes(values, schema, cohort).items():
        earlier = reasons[rows]
        reasons[rows] = np.where(earlier == "", reason, earlier + f"; {reason}")
    return reasons


def describe_unfamiliar(
    values: Floats, schema: Sequence[Feature], cohort: CohortFacts
) -> list[str]:
    """Count the unfamiliar patients by their reasons, in a sentence that discloses
    none.
    """
    causes = _causes(values, schema, cohort)
    if not causes:
        return []
    n_unfamiliar = np.any(list(causes.values()), axis=0).sum()
    counts = pd.Series({reason: rows.sum() for reason, rows in causes.items()})
    commonest = counts.sort_values(ascending=False, kind="stable")[:_MOST_NAMED]
    named = ", ".join(f"{reason} ({count:,})" for reason, count in commonest.items())
    more = (
        f" and {len(counts) - _MOST_NAMED:,} more reasons"
        if len(counts) > _MOST_NAMED
        else ""
    )
    sentences = [
        f"The model does not know the patients in {n_unfamiliar:,} of the "
        f"{len(values):,} rows, so none of them may be cleared: {named}{more}."
    ]
    if cohort.most_blanks is None and _count_blanks(values, schema).any():
        sentences.append(
            "This model has an earlier format, which does not record the cohort's "
            "blanks, so no patient with a blank is cleared. Fitting it again lets the "
            "usual blanks through."
        )
    return sentences


def _causes(
    values: Floats, schema: Sequence[Feature], cohort: CohortFacts
) -> dict[str, Flags]:
    """Give each reason that applies to someone, and the rows that it applies to."""
    has_too_many_far = _has_too_many_far(values, schema, cohort)
    causes = {}
    for feature, column in zip(schema, values.T, strict=True):
        if feature.is_constant:
            continue
        causes[f"{feature.name} is out of range"] = (
            feature.is_far(column) & has_too_many_far
        )
        causes[f"{feature.name} is unseen"] = feature.is_unseen(column)
        if feature.blanks is None or feature.blanks <= _RARELY_BLANK * cohort.n_rows:
            causes[f"{feature.name} is blank"] = np.isnan(column)
    if cohort.most_blanks is not None:
        causes[_TOO_MANY_BLANKS] = _count_blanks(values, schema) > cohort.most_blanks
    return {reason: rows for reason, rows in causes.items() if rows.any()}


def _has_too_many_far(
    values: Floats, schema: Sequence[Feature], cohort: CohortFacts
) -> Flags:
    # In a wide cohort nearly every new patient sets a record in some column.
    n_numeric = sum(feature.levels is None for feature in schema)
    allowance = _FAR_ALLOWANCE * n_numeric // cohort.n_rows
    is_far = [
        feature.is_far(column) for feature, column in zip(schema, values.T, strict=True)
    ]
    return np.sum(is_far, axis=0) > allowance


def _count_blanks(values: Floats, schema: Sequence[Feature]) -> NDArray[np.intp]:
    is_judged = [not feature.is_constant for feature in schema]
    return np.isnan(values)[:, is_judged].sum(axis=1)
