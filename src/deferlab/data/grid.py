"""The synthetic conditions and their names."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

NAME_PATTERN = r"n\d+_p[\d.]+_d[\d.]+(_r\d+)?"


class Condition(NamedTuple):
    """One cell of the grid: sample size, share of positives, and class separation (Cohen's d).

    `replicate` numbers the data sets drawn for the cell, of which 0 is the authors'.
    """

    n: int
    prior: float
    d: float
    replicate: int = 0

    @property
    def name(self) -> str:
        """
        >>> Condition(1000, 0.1, 1).name, Condition(300, 0.125, 0.25, replicate=2).name
        ('n1000_p0.10_d1.0', 'n300_p0.125_d0.25_r2')
        """
        cell = f"n{self.n}_p{_decimal(self.prior, 2)}_d{_decimal(self.d, 1)}"
        return f"{cell}_r{self.replicate}" if self.replicate else cell

    @property
    def class_counts(self) -> tuple[int, int]:
        n_positive = round(self.n * self.prior)
        return self.n - n_positive, n_positive


def conditions(
    sizes: Sequence[int], priors: Sequence[float], separations: Sequence[float], replicates: int = 1
) -> list[Condition]:
    """Every combination, in ascending order."""
    cells = product(sizes, priors, separations, range(replicates))
    return sorted(Condition(*cell) for cell in cells)


def _decimal(value: float, places: int) -> str:
    """At least `places` decimals, and more where two conditions would otherwise share a name."""
    short = f"{value:.{places}f}"
    return short if float(short) == value else f"{value:.12f}".rstrip("0")
