"""Random forest candidates, on the compiled kernel."""

from typing import Any

from deferlab.ensemble.fast import forests
from deferlab.ensemble.fast.folds import FastLearner, Fold, Matrix
from deferlab.ensemble.kernels import random_forest
from deferlab.ensemble.recipe import Settings


def probabilities(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Give each candidate's probabilities for the fold's new rows."""

    def growth(settings: Settings) -> tuple[Any, ...]:
        max_features = forests.max_features(settings, fold)
        return (
            max_features,
            settings.get("class_weight"),
            settings.get("bootstrap", True),
        )

    return forests.shared(
        random_forest.predict, growth, fold=fold, candidates=candidates, seed=seed
    )


IMPLEMENTED = {
    **forests.IMPLEMENTED,
    "bootstrap": lambda value: isinstance(value, bool),
}
LEARNER = FastLearner(
    probabilities, probabilities, boundary=0.5, implemented=IMPLEMENTED
)
