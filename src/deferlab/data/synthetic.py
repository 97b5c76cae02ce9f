"""Synthetic data: the paper's two Gaussian classes (its Eq. 5), or a user's generator."""

import numpy as np
import pandas as pd

from deferlab import checks, extensions
from deferlab.checks import Floats, Integers
from deferlab.data.dataset import Dataset
from deferlab.data.grid import Condition
from deferlab.errors import InputError

N_FEATURES = 20
# How far apart the classes' means lie in each feature, at a d of 1.
SIGNAL = np.exp(-0.5 * np.arange(N_FEATURES))


def generate(condition: Condition, generator: str | None = None, seed: int = 0) -> Dataset:
    """Draw a condition's data. `generator` refers to a function like `gaussians`."""
    n, prior, d, _ = condition
    rng = np.random.default_rng([seed, *condition.name.encode()] if seed else _seed(condition))
    if generator is None:
        values, label = gaussians(n, prior, d, rng)
    else:
        values, label = _checked(extensions.call(generator, n, prior, d, rng), n, generator)
    features = pd.DataFrame(values).add_prefix("x")
    return Dataset(condition.name, features, label, tau=prior)


def gaussians(n: int, prior: float, d: float, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Features whose signal decays, and labels. The order of the draws is the authors'."""
    n_negative, n_positive = Condition(n, prior, d).class_counts
    negatives = rng.normal(size=(n_negative, N_FEATURES))
    positives = rng.normal(loc=d * SIGNAL, size=(n_positive, N_FEATURES))
    order = rng.permutation(n)
    label = np.repeat([0, 1], [n_negative, n_positive])
    return np.vstack([negatives, positives])[order], label[order]


def _seed(condition: Condition) -> int | np.random.SeedSequence:
    """Replicate 0 has the authors' seed. Cells can share that, so the others use their names."""
    n, prior, d, replicate = condition
    if replicate == 0:
        return 42 + round(1000 * prior) + round(100 * d) + n
    return np.random.SeedSequence(list(condition.name.encode()))


def _checked(drawn: object, n: int, generator: str) -> tuple[Floats, Integers]:
    if not isinstance(drawn, tuple | list) or len(drawn) != 2:
        raise InputError(f"{generator!r} must return two things: the features and the labels")
    values = checks.numbers(drawn[0], f"the features of {generator!r}")
    label = checks.numbers(drawn[1], f"the labels of {generator!r}")
    if values.ndim != 2 or len(values) != n or not values.size or label.shape != (n,):
        raise InputError(
            f"{generator!r} must return {n} rows of features and {n} labels, but their shapes "
            f"are {values.shape} and {label.shape}"
        )
    if np.isinf(values).any():
        raise InputError(f"{generator!r} returned an infinite feature")
    if set(label) != {0, 1}:
        raise InputError(f"the labels of {generator!r} must be 0 and 1, with some of each")
    return values, label.astype(np.int64)
