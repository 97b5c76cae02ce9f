"""A fold, preprocessed once for all candidates, and what a learner must do with it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deferlab.checks import Integers
from deferlab.ensemble.recipe import Settings
from deferlab.ensemble.splits import Sample

Matrix = NDArray[np.float64]


class Fold(NamedTuple):
    """Encoded rows to fit on, their labels, and encoded rows to predict."""

    train: Matrix
    label: Integers
    new: Matrix

    def balanced_weights(self) -> Matrix:
        """Give each row's weight under `class_weight="balanced"`, which costs
        scikit-learn 1 ms.
        """
        return (len(self.label) / (2 * np.bincount(self.label)))[self.label]


def encode(train: Sample, new: Matrix) -> Fold:
    """Encode a fold as `stock.preprocessing` does, without its 10 ms of checks."""
    n_train = len(train.label)
    values = np.vstack([train.values, new])
    blocks = [_standardise(values[:, ~train.is_categorical], n_train)]
    blocks += [_one_hot(codes, n_train) for codes in values[:, train.is_categorical].T]
    # The levels stay boolean until they are joined, so this is the only dense copy.
    encoded = np.empty((len(values), sum(block.shape[1] for block in blocks)))
    np.concatenate(blocks, axis=1, out=encoded)
    return Fold(encoded[:n_train], train.label, encoded[n_train:])


def _standardise(numbers: Matrix, n_train: int) -> Matrix:
    missing = np.isnan(numbers)
    for column in np.flatnonzero(missing.any(axis=0)):
        seen = numbers[:n_train, column][~missing[:n_train, column]]
        numbers[missing[:, column], column] = np.median(seen) if len(seen) else 0
    fitted = numbers[:n_train]
    mean = fitted.mean(axis=0)
    spread = fitted.std(axis=0)
    # As in scikit-learn, a spread that rounding alone could give is no spread.
    is_constant = spread <= n_train * np.finfo(float).eps * np.abs(mean)
    return (numbers - mean) / np.where(is_constant, 1, spread)


def _one_hot(codes: Matrix, n_train: int) -> NDArray[Any]:
    fitted = codes[:n_train]
    seen, counts = np.unique(fitted[~np.isnan(fitted)], return_counts=True)
    if not len(seen):
        seen = np.zeros(1)
        counts = np.ones(1, np.intp)
    filled = np.where(np.isnan(codes), seen[counts.argmax()], codes)
    return filled[:, None] == seen


# From a fold, candidates and a seed to one row of responses per candidate, for the new
# cases.
Responder = Callable[[Fold, list[Settings], int], Matrix]
# Each implemented setting, with a test of its value.
Implemented = Mapping[str, Callable[[Any], bool]]


class FastLearner(NamedTuple):
    """How a learner responds to a fold, in the search and in the calibration."""

    for_search: Responder
    for_calibration: Responder
    # A response above this predicts the positive class.
    boundary: float
    # None if the library does the fitting, and so takes every setting.
    implemented: Implemented | None
