"""Checks on a posterior's samples and its critical classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deferlab.checks import MAX_PREDICTIONS, SUM_TOLERANCE, Floats
from deferlab.errors import InputError


def member_array(members: ArrayLike) -> NDArray[Any]:
    """The shape is checked here, and the values piece by piece in `check_values`."""
    try:
        array = np.asarray(members)
    except ValueError as error:
        raise InputError(f"the members must all have one shape ({error})") from error
    if array.dtype.kind not in "fiub":
        raise InputError(f"the members must be numbers, not {array.dtype}")
    if array.ndim != 3 or array.shape[1] < 1 or array.shape[2] < 2:
        raise InputError(
            f"the members must be members x cases x classes, with two classes or more, "
            f"but have shape {array.shape}"
        )
    if len(array) < 2:
        raise InputError("a single member has no disagreement to decompose: give two or more")
    if array.shape[1] > MAX_PREDICTIONS:
        raise InputError(f"{array.shape[1]:,} cases are more than the {MAX_PREDICTIONS:,} limit")
    return array


def check_values(piece: Floats, first_case: int) -> None:
    sums = np.einsum("snk->sn", piece)
    if piece.min() >= 0 and piece.max() <= 1 and np.abs(sums - 1).max() <= SUM_TOLERANCE:
        return
    faults = {
        "holds NaN": np.isnan(piece).any(axis=2),
        "is outside [0, 1]: logits need a softmax first": ((piece < 0) | (piece > 1)).any(axis=2),
        "does not sum to 1 over the classes (the last axis)": np.abs(sums - 1) > SUM_TOLERANCE,
    }
    cause, where = next((cause, where) for cause, where in faults.items() if where.any())
    member, case = np.argwhere(where)[0]
    shown = ", ".join(f"{value:.3g}" for value in piece[member, case, :6])
    raise InputError(f"member {member}, case {first_case + case} ({shown}) {cause}")


def critical_classes(critical: Sequence[int] | None, n_classes: int) -> list[int]:
    chosen = [] if critical is None else np.atleast_1d(critical).tolist()
    for k in chosen:
        if k not in range(n_classes):
            raise InputError(f"unknown critical class {k!r}: the classes are 0 to {n_classes - 1}")
    if len(set(chosen)) == n_classes:
        raise InputError("every class is critical, but at least one must be safe")
    return sorted({int(k) for k in chosen})
