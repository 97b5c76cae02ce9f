"""Checks on the arrays that callers pass.

Rows are counted from 0, whatever a Series' index.
"""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab.errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

MAX_PREDICTIONS = 10_000_000
MAX_RESAMPLES = 1_000_000
SMALLEST_SHARE = 1e-100
# A probability may stray this far outside [0, 1] through float32's rounding, and is
# then clipped.
ROUNDING = 4 * float(np.finfo(np.float32).eps)
# Room for half-precision outputs and for probabilities saved to three decimals.
SUM_TOLERANCE = 0.005
# Single precision cannot show whether a probability was rounded to more decimals than
# this.
_MOST_DECIMALS = 6


def probabilities(p: ArrayLike) -> Floats:
    """Give an array of probabilities, and refuse a value that is none."""
    values = numbers(p, "p")
    if not (valid := (values >= -ROUNDING) & (values <= 1 + ROUNDING)).all():
        row = int(valid.argmin())
        if np.isnan(values.flat[row]):
            raise InputError(f"p is missing in row {row}")
        raise InputError(
            f"p is {values.flat[row]:.8g} in row {row}: probabilities lie in [0, 1], "
            "and logits need a sigmoid first"
        )
    return values.clip(0, 1)


def predictions(p: ArrayLike) -> Floats:
    """Give one probability for each patient, and refuse any other shape."""
    values = probabilities(p)
    if values.ndim != 1 or not len(values):
        raise InputError(
            f"p must hold one probability per patient, but has shape {values.shape}"
        )
    if len(values) > MAX_PREDICTIONS:
        raise InputError(
            f"{len(values):,} predictions are more than the {MAX_PREDICTIONS:,} limit"
        )
    return values


def class_probabilities(probabilities: ArrayLike) -> Floats:
    """Give cases x classes, and refuse a row that is not shares with a sum of 1."""
    values = numbers(probabilities, "probabilities")
    if values.ndim != 2 or not len(values) or values.shape[1] < 2:
        raise InputError(
            f"probabilities must be cases x classes, but have shape {values.shape}"
        )
    valid = (values >= 0).all(axis=1) & sums_to_one(values)
    if not valid.all():
        raise InputError(
            f"the probabilities of row {valid.argmin()} are not shares that sum to 1"
        )
    return without_rounding_in_sums(values)


def sums_to_one(values: Floats) -> Flags:
    """Mark the sums over the last axis that are 1, to within the decimals that were
    saved.
    """
    gap = np.abs(values.sum(axis=-1) - 1)
    if (gap <= SUM_TOLERANCE).all():
        return np.ones(gap.shape, bool)
    # Just under half a tenth, since 0.5 and 0.6 are more likely a slip than 0.45 and
    # 0.55.
    room = rounding_of(np.nan_to_num(values)).clip(max=0.049).sum(axis=-1) + ROUNDING
    return gap <= room.clip(SUM_TOLERANCE, 0.5)


def without_rounding_in_sums(values: Floats) -> Floats:
    """Scale to 1 those sums over the last axis that coarse rounding has moved."""
    sums = values.sum(axis=-1, keepdims=True)
    is_moved = np.abs(sums - 1) > SUM_TOLERANCE
    return np.where(is_moved, values / sums, values) if is_moved.any() else values


def rounding_of(values: Floats) -> Floats:
    """Give how far each probability may have moved, when they were all rounded for
    saving.

    Programs round to some decimals or to some significant digits, and then drop the
    last zeros.

    >>> rounding_of(np.array([0.5, 0.25, 0.03])).tolist()
    [0.005, 0.005, 0.005]
    """
    leading_place = 10.0 ** np.ceil(np.log10(values.clip(min=1e-300)))
    return np.maximum(
        _half_step(values), _half_step(values / leading_place) * leading_place
    )


def _half_step(values: Floats) -> float:
    """Give half a unit of the last decimal that any of some values needs."""
    for decimals in range(1, _MOST_DECIMALS + 1):
        if np.abs(values - values.round(decimals)).max() < 0.1 * 10.0**-_MOST_DECIMALS:
            break
    return 0.5 * 10.0**-decimals


def class_thresholds(thresholds: ArrayLike, n_classes: int) -> Floats:
    """Give a threshold for each class, and refuse them unless they sum to 1."""
    values = numbers(thresholds, "thresholds")
    if (
        values.shape != (n_classes,)
        or values.min() < 0
        or not np.isclose(values.sum(), 1)
    ):
        raise InputError(
            f"thresholds must be {n_classes} shares that sum to 1, not {values}"
        )
    return values


def class_labels(labels: ArrayLike, n_cases: int, n_classes: int) -> Integers:
    """Give each case's class, and refuse one that is not a class's number."""
    array = np.asarray(labels)
    if array.shape != (n_cases,):
        raise InputError(
            f"the labels have shape {array.shape}, but there are {n_cases} cases"
        )
    if (unknown := ~np.isin(array, range(n_classes))).any():
        raise InputError(
            f"case {unknown.argmax()} has label {array[unknown.argmax()]}, but the "
            f"classes are 0 to {n_classes - 1}"
        )
    return array.astype(np.int64)


def per_case(values: ArrayLike, n_cases: int, name: str) -> NDArray[Any]:
    """Give an array, and refuse it unless it has one value for each case."""
    array = np.asarray(values)
    if array.shape != (n_cases,):
        raise InputError(
            f"{name} has shape {array.shape}, but there are {n_cases} predictions"
        )
    return array


def outcomes(y: ArrayLike, n_rows: int) -> Integers:
    """Give each row's outcome, and refuse any but 0 and 1."""
    values = per_case(numbers(y, "y"), n_rows, "y")
    if (missing := np.isnan(values)).any():
        raise InputError(f"y is missing in row {missing.argmax()}")
    if not np.isin(values, (0, 1)).all():
        listed = ", ".join(f"{value:g}" for value in np.unique(values)[:10])
        raise InputError(
            f"y must be 0 or 1, but holds {listed}: pass y == the positive label"
        )
    return values.astype(np.int64)


def groups(values: ArrayLike | None, n_rows: int) -> Integers:
    """Number the groups in order of appearance. Without groups, each row is one."""
    if values is None:
        return np.arange(n_rows)
    if np.shape(values) != (n_rows,):
        raise InputError(
            f"groups has shape {np.shape(values)}, but y has {n_rows} rows"
        )
    numbered = pd.factorize(pd.Series(values))[0]
    if numbered.min() < 0:
        raise InputError(f"groups is missing in row {numbered.argmin()}")
    return numbered


def share(value: Any, name: str) -> float:
    """Give a number strictly between 0 and 1, and refuse any other by `name`."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, but is {value}")
    if float(value) < SMALLEST_SHARE:
        raise InputError(f"{name} is {value}, which is too small to compute with")
    return float(value)


def threshold(tau: Any) -> float:
    """Give a decision threshold, which must be strictly between 0 and 1."""
    return share(tau, "tau")


def rate(value: Any) -> float:
    """Give a rate of deferral, and refuse one outside [0, 1]."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"a rate must lie in [0, 1], but is {value}")
    return float(value)


def rate_per_queue(value: Any, n_queues: int = 2) -> list[float]:
    """Give each queue's rate, from one rate or one for each. The negative is first."""
    if np.shape(value) not in ((), (n_queues,)):
        each = "two (negative, positive)" if n_queues == 2 else "one for each class"
        raise InputError(f"give one rate, or {each}, not {value}")
    return [rate(each) for each in np.broadcast_to(value, n_queues).tolist()]


def numbers(array: ArrayLike, name: str) -> Floats:
    """Give an array of floats, and refuse text or masked values by `name`."""
    if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
        raise InputError(
            f"{name} is missing in row {np.ma.getmaskarray(array).argmax()}"
        )
    try:
        return np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        hint = ": pass y == the positive label" if name == "y" else ""
        raise InputError(f"{name} must hold numbers ({error}){hint}") from error
