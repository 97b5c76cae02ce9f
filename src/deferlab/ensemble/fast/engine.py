"""Search and calibration over folds that are encoded once and shared by all
candidates.
"""

import numpy as np
import sklearn

from deferlab.checks import Floats
from deferlab.ensemble import spaces, splits
from deferlab.ensemble.fast.folds import FastLearner, Matrix, encode
from deferlab.ensemble.fast.scoring import average_precision, calibrate
from deferlab.ensemble.recipe import Recipe, Settings
from deferlab.ensemble.splits import Sample
from deferlab.extensions import load


def learner_of(recipe: Recipe) -> FastLearner:
    """Import the fast implementation of a recipe's learner."""
    return load(str(recipe.learner.fast))


def obstacle(train: Sample, recipe: Recipe, candidates: list[Settings]) -> str | None:
    """Say why this engine cannot run the recipe, if it cannot."""
    if recipe.learner.fast is None:
        return "no kernel implements this learner"
    if train.label.max() > 1:
        return "the kernels take two classes"
    if (implemented := learner_of(recipe).implemented) is None:
        return None
    for settings in candidates:
        for name, value in settings.items():
            if name not in implemented or not implemented[name](value):
                return f"the kernel does not implement {name}={value!r}"
    return None


def search(train: Sample, recipe: Recipe) -> Floats:
    """Give each candidate's mean average precision over the search folds."""
    learner = learner_of(recipe)
    candidates = spaces.candidates(recipe)
    scores = []
    for fitted, held_out in splits.search_folds(train, recipe):
        fold = encode(train.take(fitted), train.values[held_out])
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            responses = learner.for_search(fold, candidates, recipe.model_seed)
        # Before the next is encoded: a fold can take gigabytes.
        del fold
        if recipe.score == "hard":
            responses = (responses > learner.boundary).astype(np.float64)
        scores.append(average_precision(train.label[held_out], responses))
    return np.mean(scores, axis=0)


def predict(train: Sample, new: Matrix, recipe: Recipe, settings: Settings) -> Matrix:
    """Give Platt-calibrated probabilities for the `new` rows, as rows x classes."""
    learner = learner_of(recipe)
    probabilities = []
    for fitted, held_out in splits.calibration_folds(train, recipe):
        fold = encode(train.take(fitted), np.vstack([train.values[held_out], new]))
        (response,) = learner.for_calibration(fold, [settings], recipe.model_seed)
        del fold
        for_sigmoid, for_new = np.split(response, [len(held_out)])
        probabilities.append(calibrate(for_sigmoid, train.label[held_out], for_new))
    positive = np.mean(probabilities, axis=0)
    return np.column_stack([1 - positive, positive])
