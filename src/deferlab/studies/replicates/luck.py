"""The luck of training: how far Table 2 moves when a cohort is trained again (Table
S9).
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.report.tables import with_cohort
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import METHODS, cohort_title, number
from deferlab.selective.areas import BINARY_METRICS, SUPPORTS, areas
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.methods import COMPARED, as_methods

_HEADINGS = {
    "ccaugrc_positive": "Positive ccAUGRC",
    "ccaugrc_negative": "Negative ccAUGRC",
    "augrc": "Global AUGRC",
}


def luck_of_training(
    runs: Sequence[Predictions], rates: Sequence[float], *, resamples: int, seed: int
) -> pd.DataFrame:
    """Set each area's SD over one cohort's runs beside its SD over resamples of the
    first run.
    """
    first = runs[0]
    bootstrap = Bootstrap(resamples, seed, first.groups)
    _, resampled = bootstrap.run(_table_2(first, rates), first.y)
    by_run = np.concatenate(
        [_table_2(run, rates)(np.ones((1, len(run)), np.int64)) for run in runs],
        axis=-1,
    )
    keys = pd.MultiIndex.from_product(
        [COMPARED, BINARY_METRICS], names=["method", "metric"]
    )
    # Pandas gives a blank for the SD of no resamples, as with too few groups.
    over_runs = pd.DataFrame(by_run.reshape(len(keys), len(runs)), keys)
    over_resamples = pd.DataFrame(
        resampled.reshape(len(keys), resampled.shape[-1]), keys
    )
    columns = {
        "runs": len(runs),
        "mean": over_runs.mean(axis=1),
        "training_sd": over_runs.std(axis=1),
        "bootstrap_sd": over_resamples.std(axis=1),
    }
    return pd.DataFrame(columns).reset_index()


def _table_2(run: Predictions, rates: Sequence[float]) -> Callable[[Integers], Floats]:
    """Make the function from resamples' weights to method x metric x resample."""
    rankings = [method.ranking(run) for method in as_methods(COMPARED)]
    sweep = SUPPORTS.index("sweep")
    return lambda weights: areas(rankings, sorted(rates), weights)[sweep]


def luck_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset the result of `luck_of_training`, for each cohort's `title`."""
    lines: list[list[Cell]] = []
    for title, cohort in table.groupby("title", sort=False):
        lines.append([f"{cohort_title(title)}, {cohort['runs'].iloc[0]} runs"])
        for method, rows in cohort.groupby("method", sort=False):
            found = rows.set_index("metric").loc[list(_HEADINGS)]
            cells = [
                f"{number(row.training_sd)} ({number(row.bootstrap_sd) or 'none'})"
                for row in found.itertuples()
            ]
            lines.append([METHODS[method], *cells])
    note = "Each cell has the SD over the runs, and the bootstrap's SD in brackets."
    ratios = (table["training_sd"] / table["bootstrap_sd"]).dropna()
    if len(ratios):
        note += (
            f" The first is {ratios.median():.2f} times the second at the median, and "
            f"{ratios.max():.2f} times at most."
        )
    part = Part(["Method", *_HEADINGS.values()], lines)
    return with_cohort(table), Typeset("The luck of training", [part], note)
