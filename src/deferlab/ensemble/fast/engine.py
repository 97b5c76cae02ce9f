"""Search and calibration over folds that are encoded once and shared by all candidates."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import sklearn
from numpy.typing import NDArray

from deferlab.ensemble import spaces, splits
from deferlab.ensemble.fast import forests, logistic, platt, svc, xgboost
from deferlab.ensemble.fast.folds import Fold, Matrix, encode
from deferlab.ensemble.fast.scoring import average_precision
from deferlab.ensemble.recipe import Recipe, Settings
from deferlab.ensemble.splits import Sample

# From a fold, candidates and a seed to one row of responses per candidate, for the new cases.
Responder = Callable[[Fold, list[Settings], int], Matrix]


class Learner(NamedTuple):
    for_search: Responder
    for_calibration: Responder
    # A response above this predicts the positive class.
    boundary: float
    # Each implemented setting, with a test of its value. None if the library does the fitting.
    implemented: Mapping[str, Callable[[Any], bool]] | None


LEARNERS = {
    "xgboost": Learner(xgboost.compiled, xgboost.native, 0.5, xgboost.IMPLEMENTED),
    "random_forest": Learner(
        forests.random_forest, forests.random_forest, 0.5, forests.RANDOM_FOREST_IMPLEMENTED
    ),
    "extra_trees": Learner(
        forests.extra_trees, forests.extra_trees, 0.5, forests.EXTRA_TREES_IMPLEMENTED
    ),
    "logistic": Learner(logistic.decision_values, logistic.decision_values, 0.0, None),
    "svc": Learner(svc.decision_values, svc.decision_values, 0.0, svc.IMPLEMENTED),
}


def obstacle(train: Sample, recipe: Recipe, candidates: list[Settings]) -> str | None:
    """Why this engine cannot run the recipe, if it cannot."""
    if train.label.max() > 1:
        return "the kernels take two classes"
    if (implemented := LEARNERS[recipe.model].implemented) is None:
        return None
    for settings in candidates:
        for name, value in settings.items():
            if name not in implemented or not implemented[name](value):
                return f"the kernel does not implement {name}={value!r}"
    return None


def search(train: Sample, recipe: Recipe) -> NDArray[np.float64]:
    """Each candidate's mean average precision over the search folds."""
    learner, candidates = LEARNERS[recipe.model], spaces.candidates(recipe)
    scores = []
    for fitted, held_out in splits.search_folds(train, recipe):
        fold = encode(train.take(fitted), train.values[held_out])
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            responses = learner.for_search(fold, candidates, recipe.model_seed)
        if recipe.score == "hard":
            responses = (responses > learner.boundary).astype(np.float64)
        scores.append(average_precision(train.label[held_out], responses))
    return np.mean(scores, axis=0)


def predict(train: Sample, new: Matrix, recipe: Recipe, settings: Settings) -> Matrix:
    """Platt-calibrated probabilities for the `new` rows, one column per class."""
    learner = LEARNERS[recipe.model]
    probabilities = []
    for fitted, held_out in splits.calibration_folds(train, recipe):
        fold = encode(train.take(fitted), np.vstack([train.values[held_out], new]))
        (response,) = learner.for_calibration(fold, [settings], recipe.model_seed)
        for_sigmoid, for_new = np.split(response, [len(held_out)])
        probabilities.append(platt.calibrate(for_sigmoid, train.label[held_out], for_new))
    positive = np.mean(probabilities, axis=0)
    return np.column_stack([1 - positive, positive])
