"""The stored arrays against the libraries that fitted them."""

import numpy as np
import pandas as pd
import pytest

from deferlab import InputError, fit
from deferlab.ensemble import stock
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.to_arrays import _encoding, to_arrays

RNG = np.random.default_rng(0)
NUMBERS = np.c_[
    RNG.normal(size=(1400, 2)), RNG.integers(0, 9, 1400) / 10, np.ones(1400)
]
VALUES = np.c_[RNG.integers(0, 4, 1400), NUMBERS, RNG.integers(0, 2, 1400)]
LABEL = (VALUES[:, 1] + (VALUES[:, 0] == 2) + RNG.normal(size=1400) > 1).astype(int)
VALUES[RNG.random(VALUES.shape) < 0.05] = np.nan
# A level that training never saw.
VALUES[-9:, 0] = -1
IS_CATEGORICAL = np.array([True, False, False, False, False, True])


def both(learner, settings, columns=slice(None)):
    train = Sample(VALUES[:300, columns], IS_CATEGORICAL[columns], LABEL[:300], None)
    library = stock.fit(train, Recipe(learner, {}, calibration_folds=3), settings)
    if learner == "svc" and settings["kernel"] != "linear":
        return library, as_version_2_stored_it(library, train.is_categorical)
    return library, to_arrays(library, learner, train.is_categorical)


def as_version_2_stored_it(calibrated, is_categorical):
    """No new model holds a kernel SVC, and the stored ones must keep their
    probabilities.
    """
    assert to_arrays(calibrated, "svc", is_categorical) is None
    folds = []
    for fold in calibrated.calibrated_classifiers_:
        svc = fold.estimator["model"]
        arrays = {
            "vectors": svc.support_vectors_,
            "weights": svc.dual_coef_[0],
            "bias": svc.intercept_[0],
            "gamma": svc._gamma,
            "coef0": svc.coef0,
            "degree": svc.degree,
            "slope": -fold.calibrators[0].a_,
            "intercept": -fold.calibrators[0].b_,
        }
        folds.append(
            arrays | _encoding(fold.estimator["preprocessing"], is_categorical)
        )
    return ArrayClassifier(svc.kernel, folds)


@pytest.mark.parametrize("columns", [slice(None), slice(1, 5), [0, 5]], ids=str)
@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        ("logistic", {"fit_intercept": False}),
        ("svc", {"kernel": "linear", "C": 10}),
        (
            "svc",
            {"kernel": "rbf", "gamma": "scale", "C": 100, "class_weight": "balanced"},
        ),
        ("svc", {"kernel": "poly", "degree": 3, "coef0": 0.5, "gamma": 0.3}),
        ("svc", {"kernel": "sigmoid", "coef0": 1, "gamma": 0.1}),
        ("random_forest", {"n_estimators": 20, "class_weight": "balanced_subsample"}),
        ("random_forest", {"n_estimators": 5, "max_leaf_nodes": 12}),
        ("extra_trees", {"n_estimators": 20}),
        (
            "xgboost",
            {"n_estimators": 150, "max_depth": 9, "gamma": 0.4, "subsample": 0.6},
        ),
        ("xgboost", {"n_estimators": 20, "scale_pos_weight": 7, "tree_method": "hist"}),
    ],
    ids=str,
)
def test_the_arrays_predict_as_the_library_does(learner, settings, columns):
    library, arrays = both(learner, settings, columns)
    ours, theirs = (
        each.predict_proba(VALUES[:, columns]) for each in (arrays, library)
    )
    assert np.abs(ours - theirs).max() <= (1e-6 if learner == "xgboost" else 1e-9)


def test_a_booster_that_is_not_plain_trees_stays_an_object():
    assert both("xgboost", {"n_estimators": 3, "booster": "dart"})[1] is None


def test_liblinear_without_an_intercept():
    library, arrays = both("logistic", {"solver": "liblinear", "fit_intercept": False})
    np.testing.assert_allclose(
        arrays.predict_proba(VALUES), library.predict_proba(VALUES), atol=1e-9
    )


def test_fit_refuses_arrays_that_differ_from_the_classifier(monkeypatch):
    """As they would if a library's calibration changed."""
    monkeypatch.setattr(
        "deferlab.model.arrays.expit", lambda x: 1 / (1 + np.exp(-1.1 * x))
    )
    table = pd.DataFrame(NUMBERS[:300, :2], columns=["a", "b"]).assign(died=LABEL[:300])
    with pytest.raises(
        InputError, match=r"would differ from the fitted one.*scikit-learn 1"
    ):
        fit(table, "died")
