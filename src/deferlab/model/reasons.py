"""Why a patient is on a list: the values that raise their probability most."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from deferlab.checks import Flags, Floats
from deferlab.data.feature_schema import Feature
from deferlab.files.table import Table

REASONS = "deferlab_reasons"
NOT_CAUSES = (
    f"{REASONS} names the values that raise a patient's probability most. They "
    "describe the model, and are not causes."
)
_MOST_REASONS = 3
# A smaller rise is the rounding of a sum.
_LEAST_RISE = 1e-9


def find_reasons(
    table: Table,
    values: Floats,
    p: Floats,
    *,
    schema: Sequence[Feature],
    probability: Callable[[Floats], Floats],
    is_wanted: Flags,
) -> NDArray[np.object_]:
    """Name up to three values of each wanted row, such as `lactate 4.1; age 84`.

    A value's rise is the row's probability `p`, less that with the cohort's median or
    mode in its place. That takes one call of `probability` for each feature.
    """
    rises = np.zeros(values.shape)
    for place, feature in enumerate(schema):
        column = values[:, place]
        rows = is_wanted & ~np.isnan(column) & (column != feature.typical)
        if rows.any():
            changed = values[rows]
            changed[:, place] = feature.typical
            rises[rows, place] = p[rows] - probability(changed)

    largest = np.argsort(-rises, axis=1, kind="stable")[:, :_MOST_REASONS]
    named = np.full(largest.shape, "", object)
    for place, feature in enumerate(schema):
        rows, ranks = np.nonzero((largest == place) & (rises[:, [place]] > _LEAST_RISE))
        if len(rows):
            named[rows, ranks] = f"{feature.name} " + _as_written(table, feature)[rows]
    return np.array(["; ".join(filter(None, row)) for row in named], object)


def _as_written(table: Table, feature: Feature) -> NDArray[np.object_]:
    text = table.text(feature.name).fillna("")
    if feature.levels is None:
        text = text.str.removesuffix(".0")
    return text.to_numpy(object)
