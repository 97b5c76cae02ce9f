"""Support vector candidates: a direct solver for the linear kernel, and libsvm for the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.svm import SVC

from deferlab.ensemble.fast.folds import Fold, Matrix
from deferlab.ensemble.kernels import linear_svc
from deferlab.ensemble.models import SVC_MAX_ITER
from deferlab.ensemble.recipe import Settings

# Above this, a whole kernel matrix costs more time and memory than libsvm's own row cache.
MAX_PRECOMPUTED_ENTRIES = 6_000_000

IMPLEMENTED: dict[str, Callable[[Any], bool]] = {
    "C": lambda value: value > 0,
    "kernel": lambda value: value in ("linear", "poly", "rbf", "sigmoid"),
    "degree": lambda value: isinstance(value, int) and value >= 1,
    "gamma": lambda value: value in ("scale", "auto") or value > 0,
    "coef0": lambda value: isinstance(value, int | float),
    "shrinking": lambda value: isinstance(value, bool),
    "class_weight": lambda value: value in ("balanced", None),
}


def decision_values(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    n_train = len(fold.train)
    everyone = np.vstack([fold.train, fold.new])
    is_small = len(everyone) * n_train <= MAX_PRECOMPUTED_ENTRIES
    products = everyone @ fold.train.T if is_small else None

    responses = []
    for settings in candidates:
        model = SVC(max_iter=SVC_MAX_ITER, random_state=seed, **settings)
        if model.kernel == "linear":
            weights, intercept = linear_svc.fit(fold.train, fold.label, _costs(model, fold))
            responses.append(fold.new @ weights + intercept)
        elif products is None:
            responses.append(model.fit(fold.train, fold.label).decision_function(fold.new))
        else:
            kernel = _kernel_matrix(model, fold, everyone, products)
            model.kernel = "precomputed"
            model.fit(kernel[:n_train], fold.label)
            coefficients = np.zeros(n_train)
            coefficients[model.support_] = model.dual_coef_[0]
            responses.append(kernel[n_train:] @ coefficients + model.intercept_[0])
    return np.array(responses)


def _costs(model: SVC, fold: Fold) -> Matrix:
    """Each row's price for violating the margin."""
    balanced = len(fold.label) / (2 * np.bincount(fold.label))
    return model.C * (balanced if model.class_weight else np.ones(2))[fold.label]


def _kernel_matrix(model: SVC, fold: Fold, everyone: Matrix, products: Matrix) -> Matrix:
    """Everyone against the training rows, from inner products that all candidates share."""
    n_train, n_features = fold.train.shape
    named = {"auto": 1 / n_features, "scale": 1 / (n_features * fold.train.var() or 1)}
    gamma = named.get(model.gamma, model.gamma)
    # In place throughout: a new matrix for each step costs as much as the step.
    if model.kernel == "rbf":
        squares = gamma * np.einsum("ij,ij->i", everyone, everyone)
        kernel = 2 * gamma * products
        kernel -= squares[:, None]
        kernel -= squares[:n_train]
        return np.exp(kernel, out=kernel)
    kernel = gamma * products
    kernel += model.coef0
    if model.kernel == "sigmoid":
        return np.tanh(kernel, out=kernel)
    power = kernel.copy()
    for _ in range(model.degree - 1):
        power *= kernel
    return power
