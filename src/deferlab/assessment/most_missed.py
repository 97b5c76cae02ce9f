"""The subgroups in which a rule misses most, which a limit on everyone does not
protect.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.checks import Flags, Floats, Integers
from deferlab.data.feature_schema import Feature
from deferlab.selective.levels import levels_to_hide

FEWEST_POSITIVES = 10


class Subgroup(NamedTuple):
    """A level of a category or a quartile of a number, and its positive patients."""

    column: str
    level: str
    n_missed: int
    n_positives: int

    @property
    def share(self) -> float:
        """The share of its positive patients who are cleared."""
        return self.n_missed / self.n_positives


def bands(values: Floats, schema: Sequence[Feature]) -> dict[str, pd.Series]:
    """Give each feature's level in words.

    A number's levels are the cohort's quartiles.
    """
    return {
        feature.name: _band(feature, column)
        for feature, column in zip(schema, values.T, strict=True)
        if not feature.is_constant
    }


def rank_subgroups(
    levels: Mapping[str, pd.Series],
    *,
    is_positive: Flags,
    is_cleared: Flags,
    patient: Integers,
) -> list[Subgroup]:
    """List the subgroups with at least ten positives, the highest share missed
    first.
    """
    found = []
    for column, level in levels.items():
        is_known = level.notna().to_numpy()
        hidden = levels_to_hide(level[is_known], patient[is_known])
        rows = pd.DataFrame(
            {"level": level.to_numpy(), "patient": patient, "missed": is_cleared}
        )
        by_patient = (
            rows[is_positive & is_known].groupby(["level", "patient"])["missed"].max()
        )
        for name, missed in by_patient.groupby(level="level"):
            if len(missed) >= FEWEST_POSITIVES and name not in hidden:
                found.append(
                    Subgroup(
                        column,
                        name,
                        n_missed=int(missed.sum()),
                        n_positives=len(missed),
                    )
                )
    return sorted(found, key=lambda each: (-each.share, -each.n_positives))


def _band(feature: Feature, column: Floats) -> pd.Series:
    if feature.levels is not None:
        return pd.Series(column).map(dict(enumerate(feature.levels)))
    had_two_values = {*feature.quantiles} <= {feature.low, feature.high}
    if had_two_values and len(set(column[~np.isnan(column)])) <= 2:
        # A yes or no that is written as a number.
        return pd.Series(column).map("{:g}".format, na_action="ignore")
    edges = sorted({feature.quantile(share) for share in (0.25, 0.5, 0.75)})
    texts = [f"{edge:.6g}" for edge in edges]
    between = [f"over {low}, up to {high}" for low, high in pairwise(texts)]
    names = np.array([f"up to {texts[0]}", *between, f"over {texts[-1]}"], object)
    return pd.Series(names[np.searchsorted(edges, column)]).mask(np.isnan(column))
