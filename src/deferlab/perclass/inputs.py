"""Checks on a posterior's samples and its critical classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import MAX_PREDICTIONS, ROUNDING, SUM_TOLERANCE, Floats
from deferlab.errors import InputError


def member_array(members: ArrayLike) -> NDArray[Any]:
    """Give members x cases x classes as an array, and refuse any other shape."""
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
        raise InputError(
            "a single member has no disagreement to decompose: give two or more"
        )
    if array.shape[1] > MAX_PREDICTIONS:
        raise InputError(
            f"{array.shape[1]:,} cases are more than the {MAX_PREDICTIONS:,} limit"
        )
    return array


def checked_values(piece: Floats, first_case: int) -> Floats:
    """Give some cases' probabilities without rounding, and refuse the first fault."""
    low = piece.min()
    high = piece.max()
    sums = np.einsum("snk->sn", piece)
    if (
        low >= -ROUNDING
        and high <= 1 + ROUNDING
        and np.abs(sums - 1).max() <= SUM_TOLERANCE
    ):
        return piece if low >= 0 and high <= 1 else piece.clip(0, 1)
    is_outside = (np.abs(piece - 0.5) > 0.5 + ROUNDING).any(axis=2)
    faults = {
        "holds NaN": np.isnan(piece).any(axis=2),
        "is outside [0, 1]: logits need a softmax first": is_outside,
        "does not sum to 1 over the classes (the last axis)": ~checks.sums_to_one(
            piece
        ),
    }
    if not any(where.any() for where in faults.values()):
        return checks.without_rounding_in_sums(piece.clip(0, 1))
    cause, where = next(
        (cause, where) for cause, where in faults.items() if where.any()
    )
    member, case = np.argwhere(where)[0]
    shown = ", ".join(f"{value:.3g}" for value in piece[member, case, :6])
    raise InputError(f"member {member}, case {first_case + case} ({shown}) {cause}")


def swapped_axes(members: NDArray[Any]) -> list[str]:
    """Warn if the first axis looks like cases, and the second like members."""
    n_members, n_cases, _ = members.shape
    if not 2 <= n_cases < n_members or n_members <= 20:
        return []
    # Cases differ from one another more than a model's members do.
    corner = np.asarray(members[:200, :200], dtype=np.float64)
    is_reversed = (
        corner.var(axis=0, ddof=1).mean() > 1.5 * corner.var(axis=1, ddof=1).mean()
    )
    if not is_reversed and n_members < max(50, 10 * n_cases):
        return []
    return [
        f"The axes look swapped: the array has {n_members:,} members and {n_cases:,} "
        "cases. If it is cases x members x classes, save `array.transpose(1, 0, 2)` in "
        "its place."
    ]


def critical_classes(critical: Sequence[int] | None, n_classes: int) -> list[int]:
    """Give the critical classes' numbers.

    An unknown one, or all of them, is refused.
    """
    chosen = [] if critical is None else np.atleast_1d(critical).tolist()
    if chosen and all(isinstance(k, bool) for k in chosen):
        if len(chosen) != n_classes:
            raise InputError(
                f"critical has {len(chosen)} booleans, for {n_classes} classes"
            )
        chosen = np.flatnonzero(chosen).tolist()
    for k in chosen:
        if k not in range(n_classes):
            raise InputError(
                f"unknown critical class {k!r}: the classes are 0 to {n_classes - 1}"
            )
    if len(set(chosen)) == n_classes:
        raise InputError("every class is critical, but at least one must be safe")
    return sorted({int(k) for k in chosen})


def shifted_array(shifted: ArrayLike, familiar: NDArray[Any]) -> NDArray[Any]:
    """Check the shape of the shifted cases' array against that of the familiar
    cases'.
    """
    array = member_array(shifted)
    if array.shape[2] != familiar.shape[2]:
        raise InputError(
            f"it has {array.shape[2]} classes, and the members have "
            f"{familiar.shape[2]}: both arrays must come from one model"
        )
    if len(array) != len(familiar):
        raise InputError(
            f"it has {len(array)} members, and the other array has {len(familiar)}. "
            "The scores depend on that number, so give the same members in both"
        )
    return array
