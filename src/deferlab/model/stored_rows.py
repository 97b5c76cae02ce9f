"""Telling which learners keep their training rows, and so cannot be part of a deployed model."""

from collections.abc import Iterator, Mapping
from typing import Any

from deferlab.ensemble.recipe import Recipe

# Where scikit-learn's kernel machines and neighbours keep a part of the rows.
_SOME_ROWS = {"support_vectors_", "component_indices_", "_fit_X"}


def is_kernel_svc(recipe: Recipe) -> bool:
    """Say whether this is the paper's SVC with a kernel, whose support vectors are patients."""
    is_the_papers = recipe.model == "svc" and not recipe.classifier
    return is_the_papers and recipe.space.get("kernel") not in ("linear", ["linear"])


def stores_rows(estimator: Any, n_rows: int) -> bool:
    """Say whether any part of an estimator keeps some of the `n_rows` that it was fitted on."""
    for name, value in _parts(estimator, seen=set()):
        shape = getattr(value, "shape", None)
        if not isinstance(shape, tuple):
            continue
        if name in _SOME_ROWS or (len(shape) == 2 and shape[0] == n_rows):
            return True
    return False


def _parts(holder: Any, seen: set[int]) -> Iterator[tuple[Any, Any]]:
    """Yield every attribute and item within an object, with its name."""
    if id(holder) in seen or isinstance(holder, type):
        return
    seen.add(id(holder))
    if isinstance(holder, Mapping):
        parts = list(holder.items())
    elif isinstance(holder, list | tuple):
        parts = list(enumerate(holder))
    elif callable(holder) or not hasattr(holder, "__dict__"):
        parts = []
    else:
        parts = list(vars(holder).items())
    for name, value in parts:
        yield name, value
        yield from _parts(value, seen)
