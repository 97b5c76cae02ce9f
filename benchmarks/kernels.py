"""How the tree kernels' CPU time grows with the rows, beside their libraries'."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.fast.engine import learner_of
from deferlab.ensemble.fast.folds import Fold, encode
from deferlab.ensemble.learners import LEARNERS
from deferlab.ensemble.recipe import Recipe, Settings
from deferlab.ensemble.spaces import candidates
from deferlab.ensemble.splits import Sample

# The middle of each model's search space.
SETTINGS: dict[str, Settings] = {
    "random_forest": {
        "max_depth": 55,
        "min_samples_split": 15,
        "class_weight": "balanced",
    },
    "extra_trees": {"max_depth": 20, "max_features": 20, "class_weight": "balanced"},
    "xgboost": {
        "max_depth": 10,
        "learning_rate": 0.05,
        "subsample": 0.7,
        "scale_pos_weight": 5,
    },
}
TREES = {1_000: 100, 10_000: 100, 100_000: 10}


def fold_of(n: int) -> Fold:
    """Two thirds to fit and one to predict, as in the search."""
    sample = Sample.of(generate(Condition(n, 0.15, 1.0)))
    return encode(sample.take(np.arange(2 * n // 3)), sample.values[2 * n // 3 :])


def library(model: str, fold: Fold, settings: Settings) -> None:
    fitted = LEARNERS[model].build(0).set_params(**settings).fit(fold.train, fold.label)
    fitted.predict_proba(fold.new)


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def one_candidate() -> None:
    print("model             rows  kernel ms/tree  library ms/tree  ratio  growth")
    for model, fixed in SETTINGS.items():
        previous = np.nan
        for n, trees in TREES.items():
            fold = fold_of(n)
            settings = fixed | {"n_estimators": trees}
            ours = (
                seconds(
                    partial(
                        learner_of(Recipe(model, {})).for_search, fold, [settings], 0
                    ),
                    5,
                )
                / trees
            )
            theirs = seconds(partial(library, model, fold, settings), 1) / trees
            print(
                f"{model:14} {n:7} {1000 * ours:15.3f} {1000 * theirs:16.2f} "
                f"{theirs / ours:6.1f} {ours / previous:7.1f}"
            )
            previous = ours


def whole_search() -> None:
    print("\nThe paper's 20 candidates, one fold  1,000 rows  10,000 rows  growth")
    for model in SETTINGS:
        drawn = candidates(Recipe.of(resolve({"preset": "paper"}).training(), model))
        small, large = (
            seconds(
                partial(learner_of(Recipe(model, {})).for_search, fold_of(n), drawn, 0),
                2,
            )
            for n in (1_000, 10_000)
        )
        print(f"{model:35} {small:9.2f} s {large:10.2f} s {large / small:7.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        one_candidate()
        whole_search()
