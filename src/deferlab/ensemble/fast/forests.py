"""Forest candidates, grouped so that each group is read off one forest."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from deferlab.ensemble.fast.folds import Fold, Matrix
from deferlab.ensemble.kernels import extra_trees as extra_trees_kernel
from deferlab.ensemble.kernels import random_forest as random_forest_kernel
from deferlab.ensemble.kernels.tree import MAX_PRUNINGS, Pruning
from deferlab.ensemble.recipe import Settings


def _is_count(value: Any, least: int = 1) -> bool:
    return type(value) is int and value >= least


EXTRA_TREES_IMPLEMENTED: dict[str, Callable[[Any], bool]] = {
    "n_estimators": _is_count,
    "max_depth": lambda value: value is None or _is_count(value),
    "min_samples_split": lambda value: _is_count(value, least=2),
    "max_features": lambda value: value in ("sqrt", "log2", None) or _is_count(value),
    "class_weight": lambda value: value in ("balanced", "balanced_subsample", None),
}
RANDOM_FOREST_IMPLEMENTED = EXTRA_TREES_IMPLEMENTED | {
    "bootstrap": lambda value: isinstance(value, bool)
}


def random_forest(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    def growth(settings: Settings) -> tuple[Any, ...]:
        max_features = _max_features(settings, fold)
        return max_features, settings.get("class_weight"), settings.get("bootstrap", True)

    return _shared(random_forest_kernel.predict, growth, fold, candidates, seed)


def extra_trees(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    def growth(settings: Settings) -> tuple[Any, ...]:
        # Without a bootstrap, "balanced" and "balanced_subsample" are the same weights.
        return _max_features(settings, fold), settings.get("class_weight") is not None

    return _shared(extra_trees_kernel.predict, growth, fold, candidates, seed)


def _shared(
    kernel: Callable[..., Matrix],
    growth: Callable[[Settings], tuple[Any, ...]],
    fold: Fold,
    candidates: list[Settings],
    seed: int,
) -> Matrix:
    """Grow one forest for the candidates that agree on `growth`: the rest of them is pruning."""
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


def _max_features(settings: Settings, fold: Fold) -> int:
    n_features = fold.train.shape[1]
    setting = settings.get("max_features", "sqrt")
    named = {"sqrt": np.sqrt(n_features), "log2": np.log2(n_features), None: n_features}
    count: Any = named.get(setting, setting)
    return int(np.clip(count, 1, n_features))
