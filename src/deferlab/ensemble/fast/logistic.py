"""Logistic regression, fitted by scikit-learn on the shared folds."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from deferlab.ensemble.fast.folds import FastLearner, Fold, Matrix
from deferlab.ensemble.recipe import Settings


def decision_values(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Give each candidate's log-odds for the fold's new rows."""
    responses = []
    for settings in candidates:
        model = LogisticRegression(**{"random_state": seed} | settings)
        weights = None
        if model.class_weight == "balanced":
            model.class_weight = None
            weights = fold.balanced_weights()
        model.fit(fold.train, fold.label, sample_weight=weights)
        responses.append(fold.new @ model.coef_[0] + np.ravel(model.intercept_)[0])
    return np.array(responses)


LEARNER = FastLearner(decision_values, decision_values, boundary=0.0, implemented=None)
