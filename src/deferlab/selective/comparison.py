"""The table of risk areas: the statistics of the paper's Tables 2 and D3."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.errors import InputError
from deferlab.predictions import Predictions, as_predictions
from deferlab.selective.areas import OVERALL, SUPPORTS, areas, overall_areas, risk_coverage
from deferlab.selective.bootstrap import Bootstrap, summarise, too_few_groups
from deferlab.selective.curves import present_classes
from deferlab.selective.methods import PROPOSED, RATES, Method, as_methods, methods_for
from deferlab.selective.ranking import kept_at_rates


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
    """Each method's risk areas, with bootstrap intervals and tests against a reference.

    Parameters
    ----------
    y : array of 0 and 1, or Predictions
        The outcomes. A `Predictions` takes the place of `y`, `p`, `tau` and `groups`.
    p : array
        Probabilities of the positive class. With three classes or more, it is cases x classes,
        `y` counts the classes from 0, and there is no `tau`.
    tau : float
        The decision threshold.
    resamples : int, default=1000
    seed : int, default=42
        Seeds the bootstrap.
    rates : sequence of float, default=0 to 0.8 in steps of 0.05
        The shares deferred. They must include 0.
    groups : array, default=None
        Rows of one group are resampled together. With fewer than 50 groups the intervals and
        p-values are NaN, and a warning says so.
    methods : sequence of str or Method, default=None
        If None, the paper's six. With three classes or more, those of `evaluate --classes`.
        They form one family for Holm's correction, and share the `common` support.
    reference : str or Method, default=None
        The method that the others are tested against. It is added if `methods` lacks it. If
        None, it is `h_tau_ccr`, or with three classes or more the first method.
    aurc : bool, default=False
        Whether to add the metrics `aurc` and `eaurc`, which have only the full support.

    Returns
    -------
    DataFrame
        One row for each method, metric and support. docs/outputs.md lists the columns.

    Examples
    --------
    >>> table = compare_methods([1, 1, 0, 0], [0.6] * 4, tau=0.5, resamples=20)
    >>> table.query("metric == 'augrc' and support == 'full'")["estimate"].unique().tolist()
    [0.25]
    """
    predictions = as_predictions(p, tau, y)
    present = np.unique(predictions.y).tolist()
    if len(present) < 2:
        raise InputError(f"every outcome is {present[0]}, and the comparison needs both classes")
    is_binary = predictions.n_classes == 2
    classes = {1: "positive", 0: "negative"} if is_binary else present_classes(predictions)

    chosen = methods_for(predictions, methods)
    if reference is None:
        reference = PROPOSED if is_binary else chosen[0]
    if reference not in [method.name for method in chosen]:
        chosen = as_methods([*chosen, reference])
    name = reference.name if isinstance(reference, Method) else reference
    bootstrap = Bootstrap(resamples, seed, predictions.groups if groups is None else groups)
    table = risk_table(predictions, chosen, name, classes, rates, bootstrap)
    for reason in too_few_groups(bootstrap.groups):
        warnings.warn(reason, stacklevel=2)
    if not aurc:
        return table
    more = overall_table(predictions, chosen, name, bootstrap).query("metric != 'augrc'")
    return pd.concat([table, more], ignore_index=True)


def overall_table(
    predictions: Predictions, methods: Sequence[Method], reference: str, bootstrap: Bootstrap
) -> pd.DataFrame:
    """AUGRC, AURC and e-AURC. They need no class, so no resample is skipped for lacking one."""
    names, rankings = [m.name for m in methods], [m.ranking(predictions, [0]) for m in methods]
    estimate, resampled = bootstrap.run(partial(overall_areas, rankings), 0 * predictions.y)
    families = [
        {"method": names, "metric": metric, "support": "full"}
        | summarise(estimate[:, m], resampled[:, m], names.index(reference))
        for m, metric in enumerate(OVERALL)
    ]
    return pd.concat(map(pd.DataFrame, families)).assign(skipped=0, lowest_coverage=0.0)


def risk_table(
    predictions: Predictions,
    methods: Sequence[Method],
    reference: str,
    classes: Mapping[int, str],
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """The table for any number of classes. `classes` names each one that has cases."""
    rates = sorted(checks.rate(rate) for rate in rates)
    if rates[:1] != [0]:
        raise InputError("the rates must include 0, where the areas start")
    present, names = sorted(classes), [method.name for method in methods]
    rankings = [method.ranking(predictions, present) for method in methods]
    estimate, resampled = bootstrap.run(partial(areas, rankings, rates), predictions.y)
    kept = (kept_at_rates(ranking.weighted(), rates) for ranking in rankings)
    swept = np.array([risk_coverage(counts)[0, :, 0, -1] for counts in kept])
    lowest_coverage = np.array([swept, np.broadcast_to(swept.max(axis=0), swept.shape), 0 * swept])
    metrics = {present.index(k): f"ccaugrc_{name}" for k, name in classes.items()} | {-1: "augrc"}

    families, skipped = [], bootstrap.skipped(resampled)
    for s, support in enumerate(SUPPORTS):
        for m, metric in metrics.items():
            keys = {"method": names, "metric": metric, "support": support}
            family = summarise(estimate[s, :, m], resampled[s, :, m], names.index(reference))
            more = {"skipped": skipped, "lowest_coverage": lowest_coverage[s, :, m]}
            families.append(pd.DataFrame(keys | family | more))
    return pd.concat(families, ignore_index=True)
