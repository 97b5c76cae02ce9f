"""The table of risk areas: the statistics of the paper's Tables 2 and D3."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Floats
from deferlab.errors import InputError
from deferlab.predictions import Predictions, as_predictions
from deferlab.selective.areas import (
    OVERALL,
    SUPPORTS,
    areas,
    overall_areas,
    risk_coverage,
)
from deferlab.selective.bootstrap import (
    Bootstrap,
    summarise,
    too_few_groups,
    without_tests,
)
from deferlab.selective.curves import present_classes
from deferlab.selective.methods import PROPOSED, RATES, Method, as_methods, methods_for
from deferlab.selective.minority import too_few_errors, too_rare_a_class
from deferlab.selective.ranking import Ranking, kept_at_rates


def compare_methods(
    y: ArrayLike | Predictions,
    p: ArrayLike | None = None,
    tau: float | None = None,
    resamples: int = 1000,
    seed: int = 42,
    *,
    rates: Sequence[float] = RATES,
    groups: ArrayLike | None = None,
    methods: Iterable[str | Method] | None = None,
    reference: str | Method | None = None,
    aurc: bool = False,
) -> pd.DataFrame:
    """Give each method's risk areas, with intervals and tests against a reference.

    Parameters
    ----------
    y : array of 0 and 1, or Predictions
        The outcomes. A `Predictions` takes the place of `y`, `p`, `tau` and `groups`.
    p : array
        Probabilities of the positive class. With three classes or more, it is cases x
        classes, `y` counts the classes from 0, and there is no `tau`.
    tau : float
        The decision threshold.
    resamples : int, default=1000
        The number of bootstrap resamples, which give the intervals and the p-values.
    seed : int, default=42
        Seeds the bootstrap.
    rates : sequence of float, default=0 to 0.8 in steps of 0.05
        The shares deferred. They must include 0.
    groups : array, default=None
        Rows of one group are resampled together. With fewer than 50 groups the
        intervals and p-values are NaN, and a warning says so.
    methods : sequence of str or Method, default=None
        If None, the paper's six. With three classes or more, those of
        `evaluate --classes`. They form one family for Holm's correction, and share the
        `common` support.
    reference : str or Method, default=None
        The method that the others are tested against. It is added if `methods` lacks
        it. If None, it is `h_tau_ccr`, or with three classes or more the first method.
    aurc : bool, default=False
        Whether to add the metrics `aurc` and `eaurc`, which have only the full support.

    Returns
    -------
    DataFrame
        One row for each method, metric and support. docs/outputs.md lists the columns.
        If one of two classes has under 30 patients, the p-values and the differences'
        intervals are NaN, and a warning says so.

    Raises
    ------
    InputError
        If the arrays do not fit, if the outcomes are of one class, if a method is
        unknown, or if the rates lack 0.

    Examples
    --------
    >>> table = compare_methods([1, 1, 0, 0], [0.6] * 4, tau=0.5, resamples=20)
    >>> areas = table.query("metric == 'augrc' and support == 'full'")
    >>> areas["estimate"].unique().tolist()
    [0.25]
    """
    predictions = as_predictions(p, tau, y)
    present = np.unique(predictions.y).tolist()
    if len(present) < 2:
        raise InputError(
            f"every outcome is {present[0]}, and the comparison needs both classes"
        )
    is_binary = predictions.n_classes == 2
    classes = (
        {1: "positive", 0: "negative"} if is_binary else present_classes(predictions)
    )

    chosen = methods_for(predictions, methods)
    if reference is None:
        reference = PROPOSED if is_binary else chosen[0]
    if reference not in [method.name for method in chosen]:
        chosen = as_methods([*chosen, reference])
    name = reference.name if isinstance(reference, Method) else reference
    bootstrap = Bootstrap(
        resamples, seed, predictions.groups if groups is None else groups
    )
    table = risk_table(
        predictions,
        chosen,
        reference=name,
        classes=classes,
        rates=rates,
        bootstrap=bootstrap,
    )
    for reason in why_untested(predictions, bootstrap.groups, has_overall=aurc):
        warnings.warn(reason, stacklevel=2)
    if not aurc:
        return table
    more = overall_table(
        predictions, chosen, reference=name, bootstrap=bootstrap
    ).query("metric != 'augrc'")
    return pd.concat([table, more], ignore_index=True)


def why_untested(
    predictions: Predictions, groups: ArrayLike | None, *, has_overall: bool
) -> list[str]:
    """Give the gravest reason for which these predictions' p-values are blank, if any.

    `has_overall` says whether the results include an `overall_table`.
    """
    return (
        too_few_groups(groups)
        or too_rare_a_class(predictions, groups)
        or (too_few_errors(predictions, groups) if has_overall else [])
    )


def overall_table(
    predictions: Predictions,
    methods: Sequence[Method],
    reference: str,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Tabulate AUGRC, AURC and e-AURC, which need no resample to hold every class."""
    names = [method.name for method in methods]
    rankings = [method.ranking(predictions, [0]) for method in methods]
    one_class = np.zeros_like(predictions.y)
    estimate, resampled = bootstrap.run(partial(overall_areas, rankings), one_class)
    families = []
    for column, metric in enumerate(OVERALL):
        keys = {"method": names, "metric": metric, "support": "full"}
        tests = summarise(
            estimate[:, column], resampled[:, column], names.index(reference)
        )
        families.append(pd.DataFrame(keys | tests))
    table = pd.concat(families).assign(skipped=0, lowest_coverage=0.0)
    if why_untested(predictions, bootstrap.groups, has_overall=True):
        return without_tests(table)
    return table


def risk_table(
    predictions: Predictions,
    methods: Sequence[Method],
    reference: str,
    classes: Mapping[int, str],
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Tabulate the risk areas for any number of classes. Rates without 0 are refused.

    `classes` names each class that has cases.
    """
    rates = sorted(checks.rate(rate) for rate in rates)
    if rates[:1] != [0]:
        raise InputError("the rates must include 0, where the areas start")
    present = sorted(classes)
    names = [method.name for method in methods]
    rankings = [method.ranking(predictions, present) for method in methods]
    estimate, resampled = bootstrap.run(partial(areas, rankings, rates), predictions.y)
    lowest_coverage = _lowest_coverage(rankings, rates)
    # The areas have each class in order, and then all patients.
    metrics = {present.index(k): f"ccaugrc_{name}" for k, name in classes.items()}
    metrics[-1] = "augrc"

    families = []
    for place, support in enumerate(SUPPORTS):
        for column, metric in metrics.items():
            family = np.s_[place, :, column]
            columns = {
                "method": names,
                "metric": metric,
                "support": support,
                **summarise(
                    estimate[family], resampled[family], names.index(reference)
                ),
                "skipped": bootstrap.skipped(resampled),
                "lowest_coverage": lowest_coverage[family],
            }
            families.append(pd.DataFrame(columns))
    table = pd.concat(families, ignore_index=True)
    if why_untested(predictions, bootstrap.groups, has_overall=False):
        return without_tests(table)
    return table


def _lowest_coverage(rankings: Sequence[Ranking], rates: Sequence[float]) -> Floats:
    """Give the coverage at which each area ends, as support x method x metric."""
    kept = (kept_at_rates(ranking.weighted(), rates) for ranking in rankings)
    swept = np.array([risk_coverage(counts)[0, :, 0, -1] for counts in kept])
    common = np.broadcast_to(swept.max(axis=0), swept.shape)
    return np.array([swept, common, np.zeros_like(swept)])
