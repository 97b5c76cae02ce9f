"""Telling which learners keep their training rows, and so cannot be part of a deployed
model.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from deferlab.ensemble.recipe import Recipe

# Where scikit-learn's kernel machines, neighbours and Gaussian processes keep rows.
# These are known by name, since inside a calibration or a bagging they keep only some.
_ROW_STORES = {
    "support_vectors_",
    "component_indices_",
    "_fit_X",
    "X_fit_",
    "X_train_",
    "X_",
}


class _Part(NamedTuple):
    """An attribute or an item, somewhere within an estimator."""

    name: Any
    value: Any
    # The innermost estimator that holds it, and the innermost named step, if there is
    # one.
    owner: Any
    step: str | None


def is_kernel_svc(recipe: Recipe) -> bool:
    """Say whether this is the paper's SVC with a kernel, whose support vectors are
    patients.
    """
    is_the_papers = recipe.model == "svc" and not recipe.classifier
    return is_the_papers and recipe.space.get("kernel") not in ("linear", ["linear"])


def find_stored_rows(estimator: Any, n_rows: int) -> str | None:
    """Name the part of an estimator that keeps some of the `n_rows` it was fitted on,
    if any.
    """
    for part in _parts(_Part(None, estimator, owner=estimator, step=None), seen=set()):
        if _holds_rows(part, n_rows):
            kind = type(part.owner).__name__
            return f"the step {part.step!r} ({kind})" if part.step else kind
    return None


def forget_weights(estimator: Any) -> None:
    """Drop each row's weight from any forest, which keeps it and never predicts with
    it.
    """
    for part in list(
        _parts(_Part(None, estimator, owner=estimator, step=None), seen=set())
    ):
        if part.name == "_sample_weight":
            part.owner._sample_weight = None


def _holds_rows(part: _Part, n_rows: int) -> bool:
    value = part.value
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return part.name in _ROW_STORES or shape[:1] == (n_rows,)
    if isinstance(value, list | tuple | set | Mapping) and len(value) == n_rows:
        # A forest may have as many trees as there are rows.
        return not _is_estimator(next(iter(value)))
    # A density keeps its rows in a tree of neighbours.
    return type(value).__name__ in ("KDTree", "BallTree", "cKDTree")


def _parts(holder: _Part, seen: set[int]) -> Iterator[_Part]:
    """Yield every attribute and item within an object, however deep."""
    value = holder.value
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    owner = value if _is_estimator(value) else holder.owner
    step = value[0] if _is_named_step(value) else holder.step
    for name, inner in _children(value):
        part = _Part(name, inner, owner=owner, step=step)
        yield part
        yield from _parts(part, seen)


def _children(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, list | tuple):
        return list(enumerate(value))
    if callable(value) or not hasattr(value, "__dict__"):
        return []
    return list(vars(value).items())


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _is_named_step(value: Any) -> bool:
    """Recognise the (name, estimator) of a pipeline, a column transformer or a vote."""
    is_pair = isinstance(value, tuple | list) and len(value) >= 2
    return is_pair and isinstance(value[0], str) and _is_estimator(value[1])
