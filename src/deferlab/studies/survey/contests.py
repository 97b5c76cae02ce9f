"""The survey as a benchmark: in how many cohorts a method beats each of the paper's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from deferlab.predictions import Predictions
from deferlab.selective.areas import SUPPORTS, areas
from deferlab.selective.decisions import Policy
from deferlab.selective.methods import (
    COMPARED,
    HEADLINE_RATE,
    RATES,
    Method,
    as_methods,
    divide_by_defined,
)

# Lower is better in each.
MEASURES = ["ccaugrc_positive", "ccaugrc_negative", "cost"]
COLUMNS = ["method", "against", "measure", "wins", "ties", "losses", "reason"]
_TIE = 1e-9


def wins_and_losses(
    cohorts: Mapping[str, Sequence[Predictions]], subjects: Sequence[Method]
) -> pd.DataFrame:
    """Count each subject's wins over the paper's methods, by each cohort's mean over
    its cells.

    A subject that cannot score some cell has one row, with the `reason`.
    """
    reasons: dict[str, str] = {}
    for cells in cohorts.values():
        for cell in cells:
            subjects, undefined = divide_by_defined(subjects, cell)
            reasons |= undefined
    rows: list[dict[str, object]] = [
        {"method": name, "reason": reason} for name, reason in reasons.items()
    ]
    if not subjects:
        return pd.DataFrame(rows, columns=COLUMNS)

    methods = as_methods([*COMPARED, *subjects])
    by_cohort = {
        name: sum(_measures(cell, methods) for cell in cells) / len(cells)
        for name, cells in cohorts.items()
    }
    means = pd.concat(by_cohort).swaplevel().sort_index()
    for subject in subjects:
        for rival in (name for name in COMPARED if name != subject.name):
            gaps = means.loc[subject.name] - means.loc[rival]
            rows += [
                {
                    "method": subject.name,
                    "against": rival,
                    "measure": measure,
                    **_tally(gap),
                }
                for measure, gap in gaps.items()
            ]
    return pd.DataFrame(rows, columns=COLUMNS).convert_dtypes()


def _measures(cell: Predictions, methods: Sequence[Method]) -> pd.DataFrame:
    rankings = [method.ranking(cell) for method in methods]
    every_row_once = np.ones((1, len(cell)), np.int64)
    # The full support, since the swept one flatters a method that seldom defers a
    # class.
    full = areas(rankings, RATES, every_row_once)[SUPPORTS.index("full"), ..., 0]
    negative, positive, _ = full.T
    policies = [
        Policy(ranking.kept_share(HEADLINE_RATE), cell.predicted == 1)
        for ranking in rankings
    ]
    costs = [
        float(policy.counts(cell.y).measures(cell.tau)["cost"]) for policy in policies
    ]
    values = np.column_stack([positive, negative, costs])
    return pd.DataFrame(values, [method.name for method in methods], MEASURES)


def _tally(gaps: pd.Series) -> dict[str, int]:
    return {
        "wins": (gaps < -_TIE).sum(),
        "ties": (gaps.abs() <= _TIE).sum(),
        "losses": (gaps > _TIE).sum(),
    }
