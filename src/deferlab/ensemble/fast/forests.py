"""Forest candidates, grouped so that each group is read off one forest."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from deferlab.ensemble.fast.folds import Fold, Implemented, Matrix
from deferlab.ensemble.kernels.tree import MAX_PRUNINGS, Pruning
from deferlab.ensemble.recipe import Settings


def _is_count(value: Any, least: int = 1) -> bool:
    return type(value) is int and value >= least


IMPLEMENTED: Implemented = {
    "n_estimators": _is_count,
    "max_depth": lambda value: value is None or _is_count(value),
    "min_samples_split": lambda value: _is_count(value, least=2),
    "max_features": lambda value: value in ("sqrt", "log2", None) or _is_count(value),
    "class_weight": lambda value: value in ("balanced", "balanced_subsample", None),
}


def shared(
    kernel: Callable[..., Matrix],
    growth: Callable[[Settings], tuple[Any, ...]],
    fold: Fold,
    candidates: list[Settings],
    seed: int,
) -> Matrix:
    """Grow one forest for the candidates that agree on `growth`: the rest of them is
    pruning.
    """
    groups = defaultdict(list)
    for index, settings in enumerate(candidates):
        groups[growth(settings)].append(index)
    probabilities = np.empty((len(candidates), len(fold.new)))
    for arguments, group in groups.items():
        for start in range(0, len(group), MAX_PRUNINGS):
            indices = group[start : start + MAX_PRUNINGS]
            prunings = [_pruning(candidates[index], fold) for index in indices]
            probabilities[indices] = kernel(*fold, prunings, *arguments, seed=seed)
    return probabilities


def _pruning(settings: Settings, fold: Fold) -> Pruning:
    return Pruning(
        n_trees=settings.get("n_estimators", 100),
        max_depth=settings.get("max_depth") or len(fold.train),
        min_samples_split=settings.get("min_samples_split", 2),
    )


def max_features(settings: Settings, fold: Fold) -> int:
    """Count the features that each split may try, as scikit-learn does."""
    n_features = fold.train.shape[1]
    setting = settings.get("max_features", "sqrt")
    named = {"sqrt": np.sqrt(n_features), "log2": np.log2(n_features), None: n_features}
    count: Any = named.get(setting, setting)
    return int(np.clip(count, 1, n_features))
