"""Extra trees candidates, on the compiled kernel."""

from typing import Any

from deferlab.ensemble.fast import forests
from deferlab.ensemble.fast.folds import FastLearner, Fold, Matrix
from deferlab.ensemble.kernels import extra_trees
from deferlab.ensemble.recipe import Settings


def probabilities(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Give each candidate's probabilities for the fold's new rows."""

    def growth(settings: Settings) -> tuple[Any, ...]:
        # Without a bootstrap, "balanced" and "balanced_subsample" are the same weights.
        return forests.max_features(settings, fold), settings.get(
            "class_weight"
        ) is not None

    return forests.shared(
        extra_trees.predict, growth, fold=fold, candidates=candidates, seed=seed
    )


LEARNER = FastLearner(
    probabilities, probabilities, boundary=0.5, implemented=forests.IMPLEMENTED
)
