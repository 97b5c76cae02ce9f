"""The paper's five learners as plain arrays, which predict with NumPy alone.

So a stored model needs neither the library that fitted it, nor one version of that
library.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from deferlab.checks import Floats

Arrays = Mapping[str, NDArray[Any]]

# Rows are scored this many at a time, which bounds the memory.
_ROWS = 1000
# This many pairs of a row and a tree descend together, which stay in the processor's
# cache.
_PAIRS = 16_000
_STEPS_BETWEEN_CHECKS = 4


@dataclass(frozen=True, eq=False)
class ArrayClassifier:
    """The mean over calibration folds of a model's response, through that fold's
    sigmoid.
    """

    kind: str
    folds: Sequence[Arrays]

    def __post_init__(self) -> None:
        for fold in self.folds:
            if "children" in fold:
                _check_trees(fold)

    def predict_proba(self, values: Floats) -> Floats:
        """Give each row's probabilities of the two classes."""
        pieces = (
            values[start : start + _ROWS] for start in range(0, len(values), _ROWS)
        )
        positive = np.concatenate([self._probability(piece) for piece in pieces])
        return np.column_stack([1 - positive, positive])

    def _probability(self, values: Floats) -> Floats:
        response = _RESPONSES[self.kind]
        by_fold = [
            expit(
                fold["slope"] * response(fold, _encoded(fold, values))
                + fold["intercept"]
            )
            for fold in self.folds
        ]
        return np.mean(by_fold, axis=0)


def _encoded(fold: Arrays, values: Floats) -> Floats:
    """Gaps filled, and then the numbers standardised and a column for each level."""
    filled = np.where(np.isnan(values), fold["fill"], values)
    numbers = (filled[:, fold["number_columns"]] - fold["centre"]) / fold["scale"]
    return np.hstack([numbers, filled[:, fold["level_columns"]] == fold["levels"]])


def _linear(fold: Arrays, rows: Floats) -> Floats:
    return rows @ fold["weights"] + fold["bias"]


def _polynomial(fold: Arrays, rows: Floats) -> Floats:
    return _inner(fold, rows) ** fold["degree"] @ fold["weights"] + fold["bias"]


def _sigmoid(fold: Arrays, rows: Floats) -> Floats:
    return np.tanh(_inner(fold, rows)) @ fold["weights"] + fold["bias"]


def _inner(fold: Arrays, rows: Floats) -> Floats:
    return fold["gamma"] * (rows @ fold["vectors"].T) + fold["coef0"]


def _radial(fold: Arrays, rows: Floats) -> Floats:
    vectors = fold["vectors"]
    squared = (
        (rows**2).sum(axis=1)[:, None] + (vectors**2).sum(axis=1) - 2 * rows @ vectors.T
    )
    return np.exp(-fold["gamma"] * squared) @ fold["weights"] + fold["bias"]


def _forest(fold: Arrays, rows: Floats) -> Floats:
    return _leaf_values(fold, rows).mean(axis=0)


def _boosted(fold: Arrays, rows: Floats) -> Floats:
    """XGBoost adds up its trees in turn, in single precision."""
    margin = np.full(len(rows), fold["bias"], np.float32)
    for values in _leaf_values(fold, rows):
        margin += values
    return expit(margin).astype(float)


def _leaf_values(fold: Arrays, rows: Floats) -> NDArray[Any]:
    """Trees x rows. A row goes to the second child if it is above the node's
    threshold.
    """
    with np.errstate(over="ignore"):
        cells = rows.astype(np.float32).ravel()
    row_starts = np.arange(len(rows)) * rows.shape[1]
    roots = fold["roots"]
    size = max(1, _PAIRS // len(rows))
    leaves = [
        _descend(
            fold,
            cells,
            row_start=np.tile(row_starts, len(some)),
            node=some.repeat(len(rows)),
        )
        for some in np.split(roots, range(size, len(roots), size))
    ]
    return fold["value"].take(np.concatenate(leaves)).reshape(len(roots), len(rows))


def _descend(
    fold: Arrays, cells: NDArray[Any], row_start: NDArray[Any], node: NDArray[Any]
) -> NDArray[np.intp]:
    """The leaf that each pair reaches.

    A leaf is its own child, so a pair can wait there.
    """
    feature = fold["feature"]
    threshold = fold["threshold"]
    children = fold["children"].ravel()
    leaf = np.empty(len(node), np.intp)
    pair = np.arange(len(node))
    node = node.astype(np.intp)
    while len(pair):
        for _ in range(_STEPS_BETWEEN_CHECKS):
            is_above = cells.take(row_start + feature.take(node)) > threshold.take(node)
            node = children.take(2 * node + is_above).astype(np.intp)
        leaf[pair] = node
        going = np.flatnonzero(children.take(2 * node) != node)
        pair = pair.take(going)
        node = node.take(going)
        row_start = row_start.take(going)
    return leaf


def _check_trees(fold: Arrays) -> None:
    """Children that follow their parents rule out a descent that never ends."""
    n_nodes = len(fold["value"])
    width = len(fold["centre"]) + len(fold["levels"])
    node = np.arange(n_nodes)
    first, second = fold["children"].T
    is_leaf = (first == node) & (second == node)
    is_split = (first > node) & (second > node)
    ends = {"children": n_nodes, "roots": n_nodes, "feature": width}
    in_range = all(
        0 <= fold[name].min() <= fold[name].max() < end for name, end in ends.items()
    )
    if not in_range or not (is_leaf | is_split).all():
        raise ValueError("a tree's indices are out of order or out of range")


_RESPONSES: dict[str, Callable[[Arrays, Floats], Floats]] = {
    "linear": _linear,
    # Only files of format version 2 hold an SVC with one of these three kernels.
    "poly": _polynomial,
    "sigmoid": _sigmoid,
    "rbf": _radial,
    "forest": _forest,
    "boosted": _boosted,
}
