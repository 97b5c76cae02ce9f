"""The tables behind the figures of the synthetic grid."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from deferlab.data.synthetic import Condition
from deferlab.predictions import Predictions
from deferlab.selective.curves import rejection_curves, stability_slope
from deferlab.selective.methods import COMPARED, HEADLINE_RATE, PROPOSED, Method
from deferlab.selective.scores import entropy, h_tau
from deferlab.storage import PathLike

KEYS = ["n", "prior", "d"]
MEASURES = ["slope", "sensitivity", "specificity"]


def read_grid(
    conditions: Iterable[Sequence[Any]], paths: Iterable[PathLike]
) -> dict[Condition, Predictions]:
    """Read each condition's pooled predictions, from its fields and its file."""
    pairs = zip(conditions, paths, strict=True)
    return {Condition(*fields): Predictions.read(path) for fields, path in pairs}


def grid_curves(
    pooled: Mapping[Condition, Predictions],
    rates: Sequence[float],
    methods: Sequence[str | Method],
) -> pd.DataFrame:
    """Give each condition's rejection curves, in one table."""
    curves = {
        (n, prior, d): rejection_curves(predictions, rates=rates, methods=methods)
        for (n, prior, d, _), predictions in pooled.items()
    }
    return pd.concat(curves, names=KEYS).reset_index(KEYS).reset_index(drop=True)


def grid_summary(
    pooled: Mapping[Condition, Predictions],
    curves: pd.DataFrame,
    methods: Sequence[str | Method],
    rate: float = HEADLINE_RATE,
) -> pd.DataFrame:
    """Give each condition and method at the headline rate, with its slope and its
    untested rows.
    """
    slopes = curves.groupby([*KEYS, "method"]).apply(stability_slope).rename("slope")
    summary = grid_curves(pooled, [rate], methods).join(slopes, on=[*KEYS, "method"])
    untested = [pooled[Condition(*key)].untested for key in summary[KEYS].to_numpy()]
    return summary.assign(untested=untested)


def phase_diagram(summary: pd.DataFrame) -> pd.DataFrame:
    """Give entropy's sensitivity, and the gain over it of CCR and of any added
    method.
    """
    sensitivity = summary.pivot(index=KEYS, columns="method", values="sensitivity")
    added = [name for name in summary["method"].unique() if name not in COMPARED]
    columns = {"sensitivity_h_total": sensitivity["h_total"]} | {
        f"gain_{name}": sensitivity[name] - sensitivity["h_total"]
        for name in (PROPOSED, *added)
    }
    return pd.DataFrame(columns).reset_index()


def scaling(summary: pd.DataFrame) -> pd.DataFrame:
    """Give each measure's mean, standard deviation and count of defined values
    over d.
    """
    table = summary.groupby(["n", "prior", "method"])[MEASURES].agg(
        ["mean", "std", "count"]
    )
    table.columns = ["_".join(pair) for pair in table.columns]
    return table.reset_index()


def formulas(tau: float = 0.15, ceiling: float = 0.65) -> pd.DataFrame:
    """Give the curves of Fig. 1.

    The two `sketch` columns are an illustration, not data.
    """
    p = np.arange(401) / 400
    stretched = np.clip((p - tau) / (ceiling - tau), 0, 1)
    scores = {
        "p": p,
        "entropy": entropy(p),
        "h_tau": h_tau(p, tau),
        "margin": np.abs(p - tau),
    }
    negative = np.where(p <= tau, 0.4 * (p / tau) ** 0.7, np.nan)
    positive = np.where(
        (p >= tau) & (p <= ceiling), 0.85 - 0.35 * stretched**0.7, np.nan
    )
    columns = scores | {"sketch_negative": negative, "sketch_positive": positive}
    return pd.DataFrame(columns).assign(tau=tau, ceiling=ceiling)
