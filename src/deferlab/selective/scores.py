"""Uncertainty scores of a probability. A higher score is deferred first."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from deferlab.selective import inputs
from deferlab.selective.inputs import Floats


def entropy(p: ArrayLike) -> Floats:
    """Binary entropy in bits, which peaks at 0.5 wherever the decision threshold is.

    >>> entropy([0, 0.25, 0.5, 1]).round(3).tolist()
    [0.0, 0.811, 1.0, 0.0]
    """
    p = inputs.probabilities(p)
    return (entr(p) + entr(1 - p)) / np.log(2) + 0.0  # Adding 0 turns -0.0 into 0.0.


def h_tau(p: ArrayLike, tau: float) -> Floats:
    """The entropy of `p` after stretching each side of `tau` so that `tau` lands on 0.5.

    >>> h_tau([0, 0.05, 0.1, 0.55, 1], tau=0.1).round(3).tolist()
    [0.0, 0.811, 1.0, 0.811, 0.0]
    """
    p, tau = inputs.probabilities(p), inputs.threshold(tau)
    # Entropy is symmetric, so the upper side is measured from 1, which loses no digits.
    return entropy(np.where(p < tau, p / tau, (1 - p) / (1 - tau)) / 2)


def margin(p: Floats, tau: float) -> Floats:
    """Nearness to the threshold."""
    return -np.abs(p - tau)
