"""Uncertainty scores of a probability. A higher score is deferred first."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from deferlab import checks
from deferlab.checks import Floats
from deferlab.errors import UndefinedScoreError
from deferlab.predictions import Predictions


def entropy(p: ArrayLike) -> Floats:
    """Give the binary entropy in bits, which peaks at 0.5 whatever the threshold.

    It is H(p) = -p log2(p) - (1 - p) log2(1 - p), the H_total of Endrizzi et al.

    Parameters
    ----------
    p : array
        Probabilities of the positive class.

    Returns
    -------
    ndarray
        A score from 0 to 1 for each probability.

    Raises
    ------
    InputError
        If a value is missing, or lies outside [0, 1].

    Examples
    --------
    >>> entropy([0, 0.25, 0.5, 1]).round(3).tolist()
    [0.0, 0.811, 1.0, 0.0]
    """
    p = checks.probabilities(p)
    return (entr(p) + entr(1 - p)) / np.log(2) + 0.0  # Adding 0 turns -0.0 into 0.0.


def h_tau(p: ArrayLike, tau: float) -> Floats:
    """Give the threshold-aware entropy of Endrizzi et al., which peaks at `tau`.

    Each side of `tau` is stretched so that `tau` lands on 0.5. So the score is
    H(p / (2 tau)) below `tau`, and H((1 - p) / (2 (1 - tau))) above it.

    Parameters
    ----------
    p : array
        Probabilities of the positive class.
    tau : float
        The decision threshold.

    Returns
    -------
    ndarray
        A score from 0 to 1 for each probability, which is 1 at `tau`.

    Raises
    ------
    InputError
        If a value is missing or lies outside [0, 1], or if `tau` is 0 or 1.

    Examples
    --------
    >>> h_tau([0, 0.05, 0.1, 0.55, 1], tau=0.1).round(3).tolist()
    [0.0, 0.811, 1.0, 0.811, 0.0]
    """
    p = checks.probabilities(p)
    tau = checks.threshold(tau)
    # Entropy is symmetric, so the upper side is measured from 1, which loses no digits.
    return entropy(np.minimum(p / tau, (1 - p) / (1 - tau)) / 2)


def prior_entropy(predictions: Predictions) -> Floats:
    """Give the entropy once the thresholds are divided out.

    Within a queue, it puts the patients in the same order as `h_tau`.
    """
    relative = predictions.relative
    return entr(relative / relative.sum(axis=1, keepdims=True).clip(1e-300)).sum(axis=1)


def neg_msp(probabilities: Floats) -> Floats:
    """Give one less each case's largest probability.

    Summing the others keeps the digits that 1 - max loses.

    >>> neg_msp(np.array([[1.0, 1e-20, 1e-20]])).tolist()
    [2e-20]
    """
    return np.sort(probabilities, axis=1)[:, :-1].sum(axis=1)


def miss_risk(predictions: Predictions) -> Floats:
    """Give the chance that each case is critical, or 0 if it is predicted to be."""
    if not predictions.critical:
        raise UndefinedScoreError("miss_risk needs critical classes, and none is named")
    chance = predictions.probabilities[:, list(predictions.critical)].sum(axis=1)
    return np.where(np.isin(predictions.predicted, predictions.critical), 0, chance)


# The paper's scores, by the names that a `Method` may use.
SCORES: dict[str, Callable[[Predictions], Floats]] = {
    "h_total": lambda predictions: entropy(predictions.p),
    "margin": lambda predictions: -np.abs(predictions.p - predictions.tau),
    "h_tau": lambda predictions: h_tau(predictions.p, predictions.tau),
    # Ties are broken at random, so a constant score is the random control.
    "random": lambda predictions: np.zeros(len(predictions)),
}
# The scores that need no threshold, and so suit any number of classes.
CLASS_SCORES: dict[str, Callable[[Predictions], Floats]] = {
    "entropy": lambda predictions: entr(predictions.probabilities).sum(axis=1),
    "neg_msp": lambda predictions: neg_msp(predictions.probabilities),
}
