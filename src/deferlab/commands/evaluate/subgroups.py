"""Which subgroups a page may show, so that it discloses no single patient."""

import pandas as pd

from deferlab import checks
from deferlab.predictions import Predictions
from deferlab.selective.calibration import SMALLEST_BIN


def hidden_levels(cases: Predictions) -> list[tuple[str, str]]:
    """Each column's small levels. The total less the rest reveals their sum, so the next smallest
    levels join them until that sum is not small."""
    patient, hidden = pd.Series(checks.groups(cases.groups, len(cases))), []
    for by, values in cases.subgroups.items():
        level = pd.Series(values).astype(str)
        sizes = patient.groupby(level).nunique().sort_values(kind="stable")
        n = int((sizes < SMALLEST_BIN).sum())
        while 0 < n < len(sizes) and patient[level.isin(sizes.index[:n])].nunique() < SMALLEST_BIN:
            n += 1
        hidden += [(by, name) for name in sizes.index[:n]]
    return hidden


def is_shown(table: pd.DataFrame, cases: Predictions) -> pd.Series:
    """For a table with the columns `by` and `level`, the rows of subgroups that are not hidden."""
    return (table["by"] != "") & ~table.set_index(["by", "level"]).index.isin(hidden_levels(cases))
