"""From mean probabilities to a predicted class."""

import numpy as np
from scipy.special import entr

from deferlab.selective.inputs import Floats, Integers

RULES = ("argmax", "prior")


def predict(mean: Floats, prior: Floats, rule: str) -> Integers:
    """`prior` is the argmax of mu_k / tau_k. With two classes that is p >= tau, ties included."""
    if rule == "argmax":
        return mean.argmax(axis=1)
    return mean.shape[1] - 1 - _relative(mean, prior)[:, ::-1].argmax(axis=1)


def prior_entropy(mean: Floats, prior: Floats) -> Floats:
    """Entropy once the priors are divided out: it peaks at mu = tau, as `h_tau` does."""
    relative = _relative(mean, prior)
    return entr(relative / relative.sum(axis=1, keepdims=True).clip(1e-300)).sum(axis=1)


def _relative(mean: Floats, prior: Floats) -> Floats:
    """A class with no cases is never predicted."""
    return mean / np.where(prior > 0, prior, np.inf)
