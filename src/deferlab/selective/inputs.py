"""Checks on the arrays that callers pass. Rows are counted from 0, whatever a Series' index."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deferlab.errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_PREDICTIONS = 10_000_000


def probabilities(p: ArrayLike) -> Floats:
    values = _numbers(p, "p")
    if not (valid := (values >= 0) & (values <= 1)).all():
        row = int(valid.argmin())
        if np.isnan(values.flat[row]):
            raise InputError(f"p is missing in row {row}")
        raise InputError(
            f"p is {values.flat[row]:g} in row {row}: probabilities lie in [0, 1], and logits "
            "need a sigmoid first"
        )
    return values


def predictions(p: ArrayLike) -> Floats:
    """Probabilities, one per patient."""
    values = probabilities(p)
    if values.ndim != 1 or not len(values):
        raise InputError(f"p must hold one probability per patient, but has shape {values.shape}")
    if len(values) > MAX_PREDICTIONS:
        raise InputError(f"{len(values):,} predictions are more than the {MAX_PREDICTIONS:,} limit")
    return values


def outcomes(y: ArrayLike, n_rows: int) -> Integers:
    values = _numbers(y, "y")
    if values.shape != (n_rows,):
        raise InputError(f"y has shape {values.shape}, but there are {n_rows} predictions")
    if (missing := np.isnan(values)).any():
        raise InputError(f"y is missing in row {missing.argmax()}")
    if not np.isin(values, (0, 1)).all():
        listed = ", ".join(f"{value:g}" for value in np.unique(values)[:10])
        raise InputError(f"y must be 0 or 1, but holds {listed}: pass y == the positive label")
    return values.astype(np.int64)


def threshold(tau: Any) -> float:
    if not isinstance(tau, Real) or not 0 < float(tau) < 1:
        raise InputError(f"tau must lie strictly between 0 and 1, but is {tau}")
    return float(tau)


def rate(value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"a rate must lie in [0, 1], but is {value}")
    return float(value)


def rate_per_queue(value: Any) -> list[float]:
    """One rate for both queues, or the negative queue's and then the positive one's."""
    if np.shape(value) not in ((), (2,)):
        raise InputError(f"give one rate, or two (negative, positive), not {value}")
    return [rate(each) for each in np.broadcast_to(value, 2).tolist()]


def _numbers(array: ArrayLike, name: str) -> Floats:
    if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
        raise InputError(f"{name} is missing in row {np.ma.getmaskarray(array).argmax()}")
    try:
        return np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        hint = ": pass y == the positive label" if name == "y" else ""
        raise InputError(f"{name} must hold numbers ({error}){hint}") from error
