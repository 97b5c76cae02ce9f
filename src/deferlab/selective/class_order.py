"""Whether the columns of class probabilities are in the order of the labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.errors import InputError


def refuse_misordered(
    probabilities: Floats, label: Integers, names: Sequence[str] = ()
) -> None:
    """Refuse columns that fit the labels far better in another order, and name that
    order.
    """
    from scipy.optimize import linear_sum_assignment

    # By how much each column's rank rises among each label's cases. A prior cancels
    # out.
    ranks = pd.DataFrame(probabilities).rank(pct=True) - 0.5
    fit = ranks.groupby(label).sum().reindex(ranks.columns, fill_value=0).to_numpy()
    classes, columns = linear_sum_assignment(fit, maximize=True)
    n_moved = np.isin(label, classes[columns != classes]).sum()
    gain = fit[classes, columns].sum() - fit.trace()
    # Chance gives a gain of about 0.4 times the root of the cases moved, more with many
    # classes.
    by_chance = np.sqrt(n_moved * (2 + np.log(len(classes))) * len(classes) / 4)
    if gain <= max(0.1 * n_moved, by_chance):
        return
    order = ", ".join(names[k] if names else str(k) for k in np.argsort(columns))
    raise InputError(
        f"the columns fit the labels far better if they are the classes {order}, in "
        "that order, so every result would be wrong: rename or reorder the columns"
    )
