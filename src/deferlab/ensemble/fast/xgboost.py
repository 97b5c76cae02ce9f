"""Boosting: a compiled kernel ranks the candidates, and the members are XGBoost's
own.
"""

import numpy as np

from deferlab.ensemble.fast.folds import FastLearner, Fold, Implemented, Matrix
from deferlab.ensemble.kernels import boosting
from deferlab.ensemble.recipe import Settings

IMPLEMENTED: Implemented = {
    name: lambda value: isinstance(value, int | float) and value > 0
    for name in boosting.Booster._fields
} | {"gamma": lambda value: isinstance(value, int | float) and value >= 0}


def compiled(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Give each candidate's probabilities from the compiled kernel, to rank them."""
    return boosting.predict(
        *fold, [boosting.Booster(**settings) for settings in candidates], seed
    )


def native(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Fit XGBoost itself, without the overhead of its scikit-learn wrapper."""
    import xgboost

    train = xgboost.DMatrix(fold.train, fold.label, nthread=1)
    fixed = {
        "objective": "binary:logistic",
        "tree_method": "exact",
        "nthread": 1,
        "seed": seed,
    }
    probabilities = []
    for settings in candidates:
        parameters = fixed | settings
        rounds = parameters.pop("n_estimators", boosting.Booster().n_estimators)
        probabilities.append(
            xgboost.train(parameters, train, rounds).inplace_predict(fold.new)
        )
    return np.array(probabilities, dtype=np.float64)


def exact(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    """Give XGBoost's probabilities, from the kernel where that gives the same ones."""
    boosters = [boosting.Booster(**settings) for settings in candidates]
    if all(booster.subsample == booster.scale_pos_weight == 1 for booster in boosters):
        return boosting.predict(*fold, boosters, seed, exact=True)
    return native(fold, candidates, seed)


LEARNER = FastLearner(compiled, exact, boundary=0.5, implemented=IMPLEMENTED)
