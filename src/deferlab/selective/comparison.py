"""The statistics of the paper's Tables 2 and D3."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.errors import InputError
from deferlab.selective import inputs
from deferlab.selective.areas import SUPPORTS, areas, risk_coverage
from deferlab.selective.bootstrap import Bootstrap, summarise
from deferlab.selective.inputs import Integers
from deferlab.selective.methods import COMPARED, PROPOSED, RATES, rank
from deferlab.selective.ranking import Ranking, kept_at_rates


def compare_methods(
    y: ArrayLike,
    p: ArrayLike,
    tau: float,
    resamples: int = 1000,
    seed: int = 42,
    *,
    rates: Sequence[float] = RATES,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Each method's risk areas, with bootstrap intervals and tests against `h_tau_ccr`.

    There is one row per method, metric and support. Rows of one group are resampled together.

    >>> table = compare_methods([1, 1, 0, 0], [0.6] * 4, tau=0.5, resamples=20)
    >>> table.query("metric == 'augrc' and support == 'full'")["estimate"].unique().tolist()
    [0.25]
    """
    p, tau = inputs.predictions(p), inputs.threshold(tau)
    y = inputs.outcomes(y, len(p))
    if y.min() == y.max():
        raise InputError(f"every outcome is {y[0]}, and the comparison needs both classes")
    bootstrap = Bootstrap(resamples, seed, groups)
    rankings = {method: rank(method, y, p, tau) for method in COMPARED}
    return compare(rankings, PROPOSED, y, {1: "positive", 0: "negative"}, rates, bootstrap)


def compare(
    rankings: Mapping[str, Ranking],
    reference: str,
    label: Integers,
    classes: Mapping[int, str],
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """The same table for any rankings by outcome, and any number of classes."""
    rates = sorted(inputs.rate(rate) for rate in rates)
    if rates[:1] != [0]:
        raise InputError("the rates must include 0, where the areas start")
    ranked = list(rankings.values())
    estimate, resampled = bootstrap.run(partial(areas, ranked, rates), label)
    kept = (kept_at_rates(ranking.weighted(), rates) for ranking in ranked)
    swept = np.array([risk_coverage(counts)[0, :, 0, -1] for counts in kept])
    lowest_coverage = np.array([swept, np.broadcast_to(swept.max(axis=0), swept.shape), 0 * swept])
    metrics = {k: f"ccaugrc_{name}" for k, name in classes.items()} | {-1: "augrc"}

    families = []
    for s, support in enumerate(SUPPORTS):
        for m, metric in metrics.items():
            names = pd.DataFrame({"method": list(rankings), "metric": metric, "support": support})
            family = summarise(
                estimate[s, :, m], resampled[s, :, m], list(rankings).index(reference)
            )
            family["skipped"] = bootstrap.resamples - resampled.shape[-1]
            families.append(names.join(family).assign(lowest_coverage=lowest_coverage[s, :, m]))
    return pd.concat(families, ignore_index=True)
