"""Train and test splits, and the folds inside a training part.

Rows of one group are never separated: scikit-learn's stratified splitters run on the
groups, each labelled by its rarest class. Without groups, that is the plain splitter on
the rows.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import (
    RepeatedStratifiedKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
)

from deferlab.checks import Flags, Floats, Integers
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe, reseeded

TEST_SHARE = 0.2
PAPER_SEEDS = (
    50, 98, 54, 6, 34, 66, 63, 52, 39, 62, 46, 75, 28, 65, 18,
    37, 85, 13, 80, 33, 69, 78, 19, 40, 82, 10, 43, 61, 88, 89,
)  # fmt: skip

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    """Cases as the engines see them: categories are codes, and NaN is a missing
    value.
    """

    values: Floats
    is_categorical: Flags
    label: Integers
    groups: Integers | None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Code a data set's features as one matrix."""
        features = dataset.features.copy(deep=False)
        is_categorical = np.array(
            [dtype.name == "category" for dtype in features.dtypes]
        )
        for name in features.columns[is_categorical]:
            features[name] = features[name].cat.codes.where(features[name].notna())
        matrix = np.array(features.to_numpy(np.float64), order="C")
        return cls(matrix, is_categorical, label=dataset.label, groups=dataset.groups)

    def take(self, rows: Rows) -> Self:
        """Keep these rows, in this order."""
        groups = None if self.groups is None else self.groups[rows]
        return type(self)(
            self.values[rows], self.is_categorical, self.label[rows], groups
        )


def split_seed(split: int) -> int:
    """Give a split's seed: one of the authors' 30, and after those 130, 131 and
    so on.
    """
    return PAPER_SEEDS[split] if split < len(PAPER_SEEDS) else 100 + split


def train_and_test(
    sample: Sample, split: int, study_seed: int = 0
) -> tuple[Rows, Rows]:
    """Give the rows of `train_test_split(test_size=0.2, stratify=label)`, in its
    order.
    """
    seed = reseeded(split_seed(split), study_seed)
    settings = {"n_splits": 1, "test_size": TEST_SHARE, "random_state": seed}
    return _divide(_Outcomes.of(sample), StratifiedShuffleSplit, **settings)[0]


def search_folds(train: Sample, recipe: Recipe) -> list[tuple[Rows, Rows]]:
    """Give the rows to fit on and to hold out, in each fold of the search."""
    settings = {
        "n_splits": recipe.folds,
        "n_repeats": recipe.repeats,
        "random_state": recipe.seed,
    }
    return _divide(_Outcomes.of(train), RepeatedStratifiedKFold, **settings)


def calibration_folds(train: Sample, recipe: Recipe) -> list[tuple[Rows, Rows]]:
    """Give the rows to fit on and to hold out, in each fold of the calibration."""
    return _divide(
        _Outcomes.of(train), StratifiedKFold, n_splits=recipe.calibration_folds
    )


def held_out_folds(sample: Sample, seed: int) -> list[tuple[Rows, Rows]]:
    """Give five folds, in which each row is held out once."""
    settings = {"n_splits": round(1 / TEST_SHARE), "n_repeats": 1, "random_state": seed}
    return _divide(_Outcomes.of(sample), RepeatedStratifiedKFold, **settings)


class _Outcomes(NamedTuple):
    """All that a division depends on, in a form that a cache can look up."""

    label: tuple[int, ...]
    groups: tuple[int, ...] | None

    @classmethod
    def of(cls, sample: Sample) -> Self:
        groups = None if sample.groups is None else tuple(sample.groups.tolist())
        return cls(tuple(sample.label.tolist()), groups)


# The models of one split follow one another, and share its three divisions.
@lru_cache(maxsize=3)
def _divide(
    outcomes: _Outcomes, kind: type, **settings: float
) -> list[tuple[Rows, Rows]]:
    label = np.array(outcomes.label)
    splitter = kind(**settings)
    if outcomes.groups is None:
        return list(splitter.split(label, label))
    _, group_of_row = np.unique(outcomes.groups, return_inverse=True)
    strata = _strata(label, group_of_row)
    sides = (
        np.isin(group_of_row, held_out)
        for _, held_out in splitter.split(strata, strata)
    )
    return [(np.flatnonzero(~held_out), np.flatnonzero(held_out)) for held_out in sides]


def _strata(label: Integers, group_of_row: Rows) -> NDArray[np.intp]:
    """Each group's rarest class, as a rank by rarity."""
    rarity = np.bincount(label).argsort(kind="stable").argsort()
    strata = np.full(group_of_row.max() + 1, rarity.max())
    np.minimum.at(strata, group_of_row, rarity[label])
    # A stratum of one cannot be split, so it joins the largest.
    sizes = np.bincount(strata)
    return np.where(sizes[strata] > 1, strata, sizes.argmax())
