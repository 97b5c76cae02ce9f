"""The per-class study's comparison of class-conditioned rejection with a single queue."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from deferlab.checks import Floats
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.comparison import risk_table
from deferlab.selective.methods import METHODS, Method


def compare_rejection(
    predictions: Predictions,
    scores: Mapping[str, Floats],
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Each score in one queue and under CCR, against the last score under CCR.

    The metrics are `ccaugrc_k` for each class k that has cases, and `augrc`.
    """
    methods = [
        *(Method(name, score) for name, score in scores.items()),
        METHODS["random_ccr"],
        *(Method(f"{name}_ccr", score, class_conditioned=True) for name, score in scores.items()),
    ]
    classes = {k: str(k) for k in np.unique(predictions.y).tolist()}
    return risk_table(predictions, methods, methods[-1].name, classes, rates, bootstrap)
