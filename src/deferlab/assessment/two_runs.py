"""Two runs side by side: their settings, their curves, and paired differences in their
areas.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from tqdm import tqdm

from deferlab.assessment.finished_run import FinishedRun, why_other_patients
from deferlab.checks import Floats, Integers
from deferlab.errors import InputError, listing
from deferlab.predictions import Predictions
from deferlab.selective.areas import BINARY_METRICS, SUPPORTS, areas
from deferlab.selective.bootstrap import Bootstrap, percentile_interval, without_tests
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import COMPARED, as_methods
from deferlab.selective.minority import too_rare_a_class
from deferlab.selective.ranking import TIE_DECIMALS

RUNS = ("first", "second")
# Each run would have a common support of its own, so those areas could not be
# subtracted.
_SUPPORTS = ("sweep", "full")
_DIFFERENCES = [
    "dataset",
    "support",
    "method",
    "metric",
    "first",
    "second",
    "difference",
    "difference_low",
    "difference_high",
    "patients",
    "resamples",
]


@dataclass(frozen=True, kw_only=True)
class TwoRuns:
    """What two runs share, and how they differ.

    A difference is the second less the first.
    """

    first: FinishedRun
    second: FinishedRun
    settings: pd.DataFrame
    curves: pd.DataFrame
    differences: pd.DataFrame
    # Why each shared data set that has no differences is not of the same patients.
    unpaired: dict[str, str]

    @classmethod
    def compare(
        cls, first: FinishedRun, second: FinishedRun, *, resamples: int, seed: int
    ) -> Self:
        """Compare every data set that both runs have, at the first run's rates."""
        shared = [name for name in first.titles if name in second.titles]
        if not shared:
            raise InputError(
                f"the runs have no data set in common: {first.folder} has "
                f"{listing(first.titles.values(), 3)}, and {second.folder} has "
                f"{listing(second.titles.values(), 3)}"
            )
        rates = sorted(first.settings["rates"])
        curves = []
        differences = []
        unpaired = {}
        for name in tqdm(shared, "Comparing", delay=2, leave=False, disable=None):
            pooled = [first.pooled(name), second.pooled(name)]
            for run, predictions in zip(RUNS, pooled, strict=True):
                curves.append(
                    rejection_curves(predictions, rates=rates).assign(
                        dataset=name, run=run
                    )
                )
            reason = why_other_patients(first.dataset(name), second.dataset(name))
            reason = reason or _why_no_pairs(*pooled)
            if reason:
                unpaired[name] = reason
                continue
            table = paired_differences(
                *tested_in_both(*pooled), rates, resamples=resamples, seed=seed
            )
            differences.append(table.assign(dataset=name))
        joined = pd.concat(differences) if differences else pd.DataFrame()
        return cls(
            first=first,
            second=second,
            settings=_differing_settings(first, second),
            curves=pd.concat(curves),
            differences=joined.reindex(columns=_DIFFERENCES),
            unpaired=unpaired,
        )


def _why_no_pairs(first: Predictions, second: Predictions) -> str | None:
    ours = _ids(first)
    theirs = _ids(second)
    if not ours.equals(theirs) and not (ours.is_unique and theirs.is_unique):
        return "the runs tested other rows, which share IDs and so cannot be matched"
    if len(set(first.y[ours.isin(theirs)])) < 2:
        return "the patients whom both runs tested are not of both classes"
    return None


def tested_in_both(
    first: Predictions, second: Predictions
) -> tuple[Predictions, Predictions]:
    """Keep the patients who have a prediction in both runs, in the first run's
    order.
    """
    ours = _ids(first)
    theirs = _ids(second)
    rows = np.flatnonzero(ours.isin(theirs))
    matching = rows if ours.equals(theirs) else theirs.get_indexer(ours[rows])
    # If either run knows which rows are one patient's, they are resampled together.
    groups = None if second.groups is None else second.groups[matching]
    groups = groups if first.groups is None else first.groups[rows]
    return (
        Predictions.binary(first.p[rows], first.tau, first.y[rows], groups=groups),
        Predictions.binary(
            second.p[matching], second.tau, second.y[matching], groups=groups
        ),
    )


def paired_differences(
    first: Predictions,
    second: Predictions,
    rates: Sequence[float],
    *,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """Subtract the risk areas of two predictions for the same patients, on the same
    resamples.
    """
    rankings = [
        [method.ranking(run) for method in as_methods(COMPARED)]
        for run in (first, second)
    ]
    supports = [SUPPORTS.index(support) for support in _SUPPORTS]

    def of_each_run(weights: Integers) -> Floats:
        return np.array(
            [areas(of_a_run, rates, weights)[supports] for of_a_run in rankings]
        )

    estimate, resampled = Bootstrap(resamples, seed, first.groups).run(
        of_each_run, first.y
    )
    low, high = percentile_interval((resampled[1] - resampled[0]).round(TIE_DECIMALS))
    columns = {
        "first": estimate[0],
        "second": estimate[1],
        "difference": (estimate[1] - estimate[0]).round(TIE_DECIMALS),
        "difference_low": low,
        "difference_high": high,
    }
    keys = pd.MultiIndex.from_product(
        [_SUPPORTS, COMPARED, BINARY_METRICS], names=["support", "method", "metric"]
    )
    table = pd.DataFrame(
        {name: values.ravel() for name, values in columns.items()}, keys
    )
    if too_rare_a_class(first, first.groups):
        table = without_tests(table)
    return table.assign(
        patients=len(first), resamples=resampled.shape[-1]
    ).reset_index()


def _ids(pooled: Predictions) -> pd.Index:
    return pd.Index(pooled.ids).astype(str)


def _differing_settings(first: FinishedRun, second: FinishedRun) -> pd.DataFrame:
    rows = []
    for key in {**first.settings, **second.settings}:
        values = [run.settings.get(key) for run in (first, second)]
        if values[0] != values[1]:
            rows.append(
                [key, *("" if value is None else str(value) for value in values)]
            )
    return pd.DataFrame(rows, columns=["setting", *RUNS])
