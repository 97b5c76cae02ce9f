"""When too few patients decide a difference for the bootstrap to test it."""

import numpy as np
from numpy.typing import ArrayLike

from deferlab.predictions import Predictions
from deferlab.selective.headcount import Headcount

# With fewer, noise is significant too often. benchmarks/false_positives.py is the
# simulation.
SMALLEST_MINORITY = 30


def too_rare_a_class(predictions: Predictions, groups: ArrayLike | None) -> list[str]:
    """Say why no difference is tested, if one of only two classes is too small."""
    present = np.unique(predictions.y)
    if len(present) != 2:
        return []
    size = Headcount.of(predictions.y == present[0], groups).minority
    return _untested("Differences", size, "in the smaller class")


def too_few_errors(predictions: Predictions, groups: ArrayLike | None) -> list[str]:
    """Say why overall areas are not tested, if few answers are wrong, or few right."""
    is_wrong = predictions.predicted != predictions.y
    rarer = "wrong" if is_wrong.mean() <= 0.5 else "right"
    size = Headcount.of(is_wrong, groups).minority
    return _untested("Differences in the overall areas", size, f"with a {rarer} answer")


def _untested(what: str, n_patients: int, who: str) -> list[str]:
    if n_patients >= SMALLEST_MINORITY:
        return []
    return [
        f"{what} have no intervals or p-values, because those need "
        f"{SMALLEST_MINORITY} patients {who}, and these data have {n_patients}. To "
        "test a difference, add patients."
    ]
