"""Actual deferral lists, in which a seeded draw breaks ties."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deferlab.errors import InputError
from deferlab.selective import inputs
from deferlab.selective.inputs import Floats, Integers
from deferlab.selective.methods import PROPOSED, method_named
from deferlab.selective.ranking import quotas, tie_groups


def defer(
    p: ArrayLike, tau: float, rate: float | Sequence[float], method: str = PROPOSED, seed: int = 0
) -> NDArray[np.bool_]:
    """Which patients to defer. A CCR method also takes a rate per queue: (negative, positive).

    >>> defer([0.01, 0.09, 0.12, 0.5], tau=0.1, rate=0.5).tolist()
    [False, True, True, False]
    >>> defer([0.01, 0.09, 0.12, 0.5], tau=0.1, rate=0.5, method="h_total").tolist()
    [False, False, True, True]
    """
    p, tau, chosen = inputs.predictions(p), inputs.threshold(tau), method_named(method)
    rates = inputs.rate_per_queue(rate)
    if np.ndim(rate) and not chosen.class_conditioned:
        raise InputError(f"{method} has one queue: a rate per queue needs a CCR method")
    queue = chosen.queue(p, tau)
    counts = quotas(rates, np.bincount(queue, minlength=2)).diagonal()
    return select(chosen.score(p, tau), queue, counts, seed)


def defer_to_capacity(p: ArrayLike, tau: float, capacity: int, seed: int = 0) -> NDArray[np.bool_]:
    """Exactly `capacity` deferrals, shared between the queues in proportion to their sizes."""
    p, tau, method = inputs.predictions(p), inputs.threshold(tau), method_named(PROPOSED)
    if not 0 <= capacity <= len(p):
        raise InputError(f"capacity must lie between 0 and the {len(p)} patients, not {capacity}")
    queue = method.queue(p, tau)
    # To the nearest whole review, with a half going to the predicted positives.
    positives = (2 * capacity * int(queue.sum()) + len(p)) // (2 * len(p))
    return select(method.score(p, tau), queue, np.array([capacity - positives, positives]), seed)


def select(score: Floats, queue: Integers, counts: Integers, seed: int) -> NDArray[np.bool_]:
    """The `counts[k]` highest scores of each queue k, for any number of queues."""
    lottery = np.random.default_rng(seed).permutation(len(score))
    order = np.lexsort((lottery, tie_groups(score)))
    deferred = np.zeros(len(score), dtype=bool)
    for value, count in enumerate(counts):
        deferred[order[queue[order] == value][:count]] = True
    return deferred
