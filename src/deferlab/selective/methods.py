"""The deferral methods: a score, and either one queue or a queue per predicted class (CCR)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from deferlab.errors import InputError
from deferlab.selective.inputs import Floats, Integers
from deferlab.selective.ranking import Ranking
from deferlab.selective.scores import entropy, h_tau, margin


class Method(NamedTuple):
    score: Callable[[Floats, float], Floats]
    class_conditioned: bool

    def queue(self, p: Floats, tau: float) -> Integers:
        return ((p >= tau) & self.class_conditioned).astype(np.int64)


METHODS = {
    "h_total": Method(lambda p, tau: entropy(p), False),
    "margin": Method(margin, False),
    "h_tau": Method(h_tau, False),
    # Ties are broken at random, so a constant score is the random control.
    "random_ccr": Method(lambda p, tau: np.zeros_like(p), True),
    "h_total_ccr": Method(lambda p, tau: entropy(p), True),
    "h_tau_ccr": Method(h_tau, True),
    "margin_ccr": Method(margin, True),
}
PROPOSED = "h_tau_ccr"
# margin_ccr defers the same patients as h_tau_ccr.
COMPARED = tuple(name for name in METHODS if name != "margin_ccr")

RATES = tuple(step / 20 for step in range(17))
HEADLINE_RATE = 0.3


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"unknown method {name!r}: choose from {', '.join(METHODS)}")
    return METHODS[name]


def rank(name: str, y: Integers, p: Floats, tau: float) -> Ranking:
    method = method_named(name)
    return Ranking.by_outcome(method.score(p, tau), method.queue(p, tau), y, p >= tau, n_classes=2)
