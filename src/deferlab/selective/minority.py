"""When too few patients decide a difference for the bootstrap to test it."""

import numpy as np
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Flags
from deferlab.predictions import Predictions

# With fewer, noise is significant too often. benchmarks/false_positives.py is the
# simulation.
SMALLEST_MINORITY = 30


def minority_size(is_in_class: Flags, groups: ArrayLike | None) -> int:
    """Count the patients in the smaller of two classes. A group's rows count once.

    >>> minority_size(np.array([True, True, False, False]), ["a", "a", "b", "c"])
    1
    """
    patient = checks.groups(groups, len(is_in_class))
    return min(len(np.unique(patient[rows])) for rows in (is_in_class, ~is_in_class))


def too_rare_a_class(predictions: Predictions, groups: ArrayLike | None) -> list[str]:
    """Say why no difference is tested, if one of only two classes is too small."""
    present = np.unique(predictions.y)
    if len(present) != 2:
        return []
    size = minority_size(predictions.y == present[0], groups)
    return _untested(size, "in the smaller class")


def too_few_errors(predictions: Predictions, groups: ArrayLike | None) -> list[str]:
    """Say why overall areas are not tested, if few answers are wrong, or few right."""
    is_wrong = predictions.predicted != predictions.y
    rarer = "wrong" if is_wrong.mean() <= 0.5 else "right"
    return _untested(minority_size(is_wrong, groups), f"with a {rarer} answer")


def _untested(n_patients: int, who: str) -> list[str]:
    if n_patients >= SMALLEST_MINORITY:
        return []
    return [
        "Differences have no intervals or p-values, because those need "
        f"{SMALLEST_MINORITY} patients {who}, and these data have {n_patients}. To "
        "test a difference, add patients."
    ]
