"""Actual deferral lists, in which a seeded draw breaks ties."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Flags, Integers
from deferlab.errors import InputError
from deferlab.predictions import Predictions, as_predictions
from deferlab.selective.methods import PROPOSED, Method, as_method
from deferlab.selective.ranking import quotas, tie_groups


def defer(
    p: ArrayLike | Predictions,
    tau: float | None = None,
    rate: float | Sequence[float] | None = None,
    method: str | Method = PROPOSED,
    seed: int = 0,
) -> Flags:
    """Choose which patients to defer.

    Parameters
    ----------
    p : array or Predictions
        Probabilities of the positive class. A `Predictions` takes the place of `p` and
        `tau`.
    tau : float
        The decision threshold.
    rate : float or (float, float)
        The share to defer, rounded down. A class-conditioned method also takes one rate
        for the predicted negatives and one for the predicted positives.
    method : str or Method, default="h_tau_ccr"
        The score that ranks the patients, and whether each predicted class has its own
        queue. docs/method.md lists the built-in methods.
    seed : int, default=0
        Seeds the draw that breaks ties.

    Returns
    -------
    ndarray of bool
        True for each patient who is deferred.

    Raises
    ------
    InputError
        If `p` does not hold probabilities, if `tau` or a rate is no share, or if a
        method with one queue is given two rates.

    Examples
    --------
    >>> defer([0.01, 0.09, 0.12, 0.5], tau=0.1, rate=0.5).tolist()
    [False, True, True, False]
    >>> defer([0.01, 0.09, 0.12, 0.5], tau=0.1, rate=0.5, method="h_total").tolist()
    [False, False, True, True]
    """
    predictions = as_predictions(p, tau)
    chosen = as_method(method)
    rates = checks.rate_per_queue(rate, predictions.n_classes)
    if np.shape(np.asarray(rate)) and not chosen.class_conditioned:
        raise InputError(
            f"{chosen.name} has one queue: a rate per queue needs a CCR method"
        )
    sizes = np.bincount(chosen.queues(predictions), minlength=len(rates))
    return _highest(
        predictions, chosen, counts=quotas(rates, sizes).diagonal(), seed=seed
    )


def defer_to_capacity(
    predictions: Predictions,
    capacity: int,
    method: str | Method = PROPOSED,
    seed: int = 0,
) -> Flags:
    """Defer exactly `capacity` patients, from each queue in proportion to its size."""
    chosen = as_method(method)
    n = len(predictions)
    if not 0 <= capacity <= n:
        raise InputError(
            f"capacity must lie between 0 and the {n} patients, not {capacity}"
        )
    # To the nearest whole review, with a half going to the predicted positives.
    positives = (2 * capacity * int(chosen.queues(predictions).sum()) + n) // (2 * n)
    return _highest(
        predictions,
        chosen,
        counts=np.array([capacity - positives, positives]),
        seed=seed,
    )


def _highest(
    predictions: Predictions, method: Method, counts: Integers, seed: int
) -> Flags:
    """Mark the `counts[k]` highest scores of each queue k."""
    lottery = np.random.default_rng(seed).permutation(len(predictions))
    order = np.lexsort((lottery, tie_groups(method.sort_keys(predictions))))
    queue = method.queues(predictions)
    deferred = np.zeros(len(predictions), dtype=bool)
    for value, count in enumerate(counts):
        deferred[order[queue[order] == value][:count]] = True
    return deferred
