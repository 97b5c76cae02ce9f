"""The grid's conditions, and their data: two Gaussian classes (Eq. 5), or a user's
generator.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab import checks, extensions
from deferlab.checks import Floats, Integers
from deferlab.data.dataset import Dataset
from deferlab.errors import InputError

NAME_PATTERN = r"n\d+_p[\d.]+_d[\d.]+(_r\d+)?"


class Condition(NamedTuple):
    """One cell of the grid: sample size, share of positives, and class separation
    (Cohen's d).

    `replicate` numbers the data sets drawn for the cell, of which 0 is the authors'.
    """

    n: int
    prior: float
    d: float
    replicate: int = 0

    @property
    def name(self) -> str:
        """The name of its data set.

        >>> Condition(1000, 0.1, 1).name, Condition(300, 0.125, 0.25, replicate=2).name
        ('n1000_p0.10_d1.0', 'n300_p0.125_d0.25_r2')
        """
        cell = f"n{self.n}_p{_decimal(self.prior, 2)}_d{_decimal(self.d, 1)}"
        return f"{cell}_r{self.replicate}" if self.replicate else cell

    @property
    def class_counts(self) -> tuple[int, int]:
        """How many negatives and how many positives it has."""
        n_positive = round(self.n * self.prior)
        return self.n - n_positive, n_positive


def conditions(
    sizes: Sequence[int],
    priors: Sequence[float],
    separations: Sequence[float],
    replicates: int = 1,
) -> list[Condition]:
    """List every combination, in ascending order."""
    cells = product(sizes, priors, separations, range(replicates))
    return sorted(Condition(*cell) for cell in cells)


def _decimal(value: float, places: int) -> str:
    """At least `places` decimals, and more where two conditions would otherwise share a
    name.
    """
    short = f"{value:.{places}f}"
    return short if float(short) == value else f"{value:.12f}".rstrip("0")


N_FEATURES = 20
# How far apart the classes' means lie in each feature, at a d of 1.
SIGNAL = np.exp(-0.5 * np.arange(N_FEATURES))


def generate(
    condition: Condition, generator: str | None = None, seed: int = 0
) -> Dataset:
    """Draw a condition's data. `generator` refers to a function like `gaussians`."""
    n, prior, d, _ = condition
    rng = np.random.default_rng(
        [seed, *condition.name.encode()] if seed else _seed(condition)
    )
    if generator is None:
        values, label = gaussians(n, prior, d=d, rng=rng)
    else:
        values, label = _checked(
            extensions.call(generator, n, prior, d, rng), n, generator
        )
    features = pd.DataFrame(values).add_prefix("x")
    return Dataset(condition.name, features, label, tau=prior)


def gaussians(
    n: int, prior: float, d: float, rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """Draw features whose signal decays, and labels, in the authors' order of draws."""
    n_negative, n_positive = Condition(n, prior, d).class_counts
    negatives = rng.normal(size=(n_negative, N_FEATURES))
    positives = rng.normal(loc=d * SIGNAL, size=(n_positive, N_FEATURES))
    order = rng.permutation(n)
    label = np.repeat([0, 1], [n_negative, n_positive])
    return np.vstack([negatives, positives])[order], label[order]


def _seed(condition: Condition) -> int | np.random.SeedSequence:
    """Give the authors' seed for replicate 0.

    Cells can share that seed, so the other replicates are seeded by their names.
    """
    n, prior, d, replicate = condition
    if replicate == 0:
        return 42 + round(1000 * prior) + round(100 * d) + n
    return np.random.SeedSequence(list(condition.name.encode()))


def _checked(drawn: object, n: int, generator: str) -> tuple[Floats, Integers]:
    if not isinstance(drawn, tuple | list) or len(drawn) != 2:
        raise InputError(
            f"{generator!r} must return two things: the features and the labels"
        )
    values = checks.numbers(drawn[0], f"the features of {generator!r}")
    label = checks.numbers(drawn[1], f"the labels of {generator!r}")
    if values.ndim != 2 or len(values) != n or not values.size or label.shape != (n,):
        raise InputError(
            f"{generator!r} must return {n} rows of features and {n} labels, but their "
            f"shapes are {values.shape} and {label.shape}"
        )
    if np.isinf(values).any():
        raise InputError(f"{generator!r} returned an infinite feature")
    if set(label) != {0, 1}:
        raise InputError(
            f"the labels of {generator!r} must be 0 and 1, with some of each"
        )
    return values, label.astype(np.int64)
