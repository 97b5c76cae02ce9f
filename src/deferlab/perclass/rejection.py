"""Class-conditioned rejection and ccAUGRC for any number of classes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.comparison import compare
from deferlab.selective.inputs import Floats, Integers
from deferlab.selective.ranking import Ranking, quotas
from deferlab.selective.rejection import select


def defer_by_class(
    score: Floats, predicted: Integers, rate: float, seed: int = 0
) -> NDArray[np.bool_]:
    """The highest scores of each predicted class, at one rate.

    >>> defer_by_class(np.array([1, 2, 4, 3, 5, 6.0]), np.array([0, 0, 1, 1, 2, 2]), 0.5).tolist()
    [False, True, True, False, False, True]
    """
    return select(score, predicted, quotas([rate], np.bincount(predicted))[:, 0], seed)


def compare_rejection(
    scores: Mapping[str, Floats],
    label: Integers,
    predicted: Integers,
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Each score in one queue and under CCR, against the last score under CCR.

    The metrics are `ccaugrc_k` for each class k that has cases, and `augrc`.
    """
    present, position = np.unique(label, return_inverse=True)
    guess = np.where(predicted == label, position, -1)

    def ranking(score: Floats, queue: Integers) -> Ranking:
        return Ranking.by_outcome(score, queue, position, guess, len(present))

    rankings = {name: ranking(score, np.zeros_like(label)) for name, score in scores.items()}
    rankings["random_ccr"] = ranking(np.zeros(len(label)), predicted)
    rankings |= {f"{name}_ccr": ranking(score, predicted) for name, score in scores.items()}
    classes = dict(enumerate(map(str, present)))
    return compare(rankings, list(rankings)[-1], position, classes, rates, bootstrap)
