"""The paper's protocol in plain scikit-learn: the reference for everything faster."""

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import average_precision_score, make_scorer
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, label_binarize

from deferlab.checks import Flags, Floats, Integers
from deferlab.ensemble import spaces, splits
from deferlab.ensemble.recipe import Recipe, Settings
from deferlab.ensemble.splits import Sample


def preprocessing(is_categorical: Flags) -> ColumnTransformer:
    """Make the step that fills blanks, scales numbers and encodes categories."""
    median = SimpleImputer(strategy="median", keep_empty_features=True)
    numbers = make_pipeline(median, StandardScaler())
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent", keep_empty_features=True),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    parts = [
        ("numbers", numbers, ~is_categorical),
        ("categories", categories, is_categorical),
    ]
    return ColumnTransformer(parts)


def search(train: Sample, recipe: Recipe) -> Floats:
    """Give each candidate's mean average precision over the search folds."""
    randomized_search = RandomizedSearchCV(
        _pipeline(train, recipe, {}),
        {
            f"model__{name}": values
            for name, values in spaces.distributions(recipe.space).items()
        },
        n_iter=len(spaces.candidates(recipe)),
        scoring=make_scorer(_average_precision, response_method=_response(recipe)),
        cv=splits.search_folds(train, recipe),
        random_state=recipe.seed,
        refit=False,
        error_score="raise",
    )
    randomized_search.fit(train.values, train.label)
    return randomized_search.cv_results_["mean_test_score"]


def predict(train: Sample, new: Floats, recipe: Recipe, settings: Settings) -> Floats:
    """Give Platt-calibrated probabilities for the `new` rows, as rows x classes."""
    return fit(train, recipe, settings).predict_proba(new)


def fit(train: Sample, recipe: Recipe, settings: Settings) -> CalibratedClassifierCV:
    """Fit a model with these settings in each calibration fold, with its sigmoid."""
    pipeline = _pipeline(train, recipe, settings)
    folds = splits.calibration_folds(train, recipe)
    calibrated = CalibratedClassifierCV(pipeline, method="sigmoid", cv=folds)
    # A stored model has no need of the folds' row numbers.
    return calibrated.fit(train.values, train.label).set_params(
        cv=recipe.calibration_folds
    )


def _pipeline(train: Sample, recipe: Recipe, settings: Settings) -> Pipeline:
    model = recipe.learner.build(recipe.model_seed).set_params(**settings)
    return Pipeline(
        [("preprocessing", preprocessing(train.is_categorical)), ("model", model)]
    )


def _response(recipe: Recipe) -> str | tuple[str, str]:
    return (
        "predict" if recipe.score == "hard" else ("decision_function", "predict_proba")
    )


def _average_precision(label: Integers, response: Floats) -> float:
    """With more than two classes, the mean of each class's against the rest."""
    if label.max() > 1 and response.ndim == 1:
        response = label_binarize(response, classes=np.unique(label))
    return float(average_precision_score(label, response))
