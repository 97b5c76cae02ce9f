"""Which features a model goes by, found by shuffling each among patients it never
trained on.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.selective.model_quality import auroc

# More patients of an outcome would cost time, and hardly change the order.
_MOST_OF_AN_OUTCOME = 300


def permutation_importance(
    probability: Callable[[Floats], Floats],
    values: Floats,
    y: Integers,
    *,
    names: Sequence[str],
) -> pd.Series:
    """Give the AUROC that is lost when each feature is shuffled, the largest first."""
    rng = np.random.default_rng(0)
    order = rng.permutation(len(y))
    rows = np.concatenate(
        [order[y[order] == outcome][:_MOST_OF_AN_OUTCOME] for outcome in (0, 1)]
    )
    intact = auroc(y[rows], probability(values[rows]))
    # The values come from all the patients, and not only from the balanced sample.
    donors = rng.permutation(len(y))[: len(rows)]
    lost = {}
    for place, name in enumerate(names):
        shuffled = values[rows]
        shuffled[:, place] = values[donors, place]
        lost[name] = intact - auroc(y[rows], probability(shuffled))
    return pd.Series(lost).sort_values(ascending=False, kind="stable")
