"""Support vector candidates: a direct solver for the linear kernel, and libsvm for the rest."""

import math

import numpy as np
from sklearn.svm import SVC

from deferlab.ensemble.fast.folds import Fold, Matrix
from deferlab.ensemble.fast.learner import FastLearner, Implemented
from deferlab.ensemble.kernels import linear_svc
from deferlab.ensemble.learners import SVC_MAX_ITER
from deferlab.ensemble.recipe import Settings

# Above this, a whole kernel matrix costs more time and memory than libsvm's own row cache.
MAX_PRECOMPUTED_ENTRIES = 6_000_000
# A direct step costs the square of the feature count, so libsvm wins on wide data.
MAX_DIRECT_FEATURES = 500
# Under imbalance the best plane can be w = 0. libsvm stops short of it, and calibration then scales
# up what is left, so only libsvm gives the stock engine's answer.
FLAT_RESPONSE = 1e-4

IMPLEMENTED: Implemented = {
    "C": lambda value: value > 0,
    "kernel": lambda value: value in ("linear", "poly", "rbf", "sigmoid"),
    "degree": lambda value: isinstance(value, int) and value >= 1,
    "gamma": lambda value: value in ("scale", "auto") or value > 0,
    "coef0": lambda value: isinstance(value, int | float),
    "shrinking": lambda value: isinstance(value, bool),
    "class_weight": lambda value: value in ("balanced", None),
}


def decision_values(fold: Fold, candidates: list[Settings], seed: int) -> Matrix:
    n_train, n_features = fold.train.shape
    is_small = (n_train + len(fold.new)) * n_train <= MAX_PRECOMPUTED_ENTRIES
    kernels = _KernelMatrices(fold) if is_small else None

    responses = []
    for settings in candidates:
        model = SVC(max_iter=SVC_MAX_ITER, random_state=seed, **settings)
        weights = fold.balanced_weights() if model.class_weight else np.ones(n_train)
        model.class_weight = None
        if model.kernel == "linear" and n_features <= min(n_train, MAX_DIRECT_FEATURES):
            plane, intercept = linear_svc.fit(fold.train, fold.label, model.C * weights)
            if np.ptp(fold.train @ plane) > FLAT_RESPONSE:
                responses.append(fold.new @ plane + intercept)
                continue
        if kernels is None or model.kernel == "linear":
            responses.append(model.fit(fold.train, fold.label, weights).decision_function(fold.new))
        else:
            kernel = kernels.of(model)
            model.kernel = "precomputed"
            model.fit(kernel[:n_train], fold.label, weights)
            coefficients = np.zeros(n_train)
            coefficients[model.support_] = model.dual_coef_[0]
            responses.append(kernel[n_train:] @ coefficients + model.intercept_[0])
    return np.array(responses)


class _KernelMatrices:
    """All rows against the training rows, from inner products that the candidates share."""

    def __init__(self, fold: Fold) -> None:
        everyone, n_features = np.vstack([fold.train, fold.new]), fold.train.shape[1]
        self.products = everyone @ fold.train.T
        self.squares = np.einsum("ij,ij->i", everyone, everyone)
        self.gammas = {"auto": 1 / n_features, "scale": 1 / (n_features * fold.train.var() or 1)}
        # Reused, since touching fresh memory costs as much as the arithmetic.
        self.kernel = np.empty_like(self.products)

    def of(self, model: SVC) -> Matrix:
        """The model's kernel matrix, which the next call overwrites."""
        gamma, kernel = self.gammas.get(model.gamma, model.gamma), self.kernel
        if model.kernel == "rbf":
            np.multiply(self.products, 2 * gamma, out=kernel)
            kernel -= gamma * self.squares[:, None]
            kernel -= gamma * self.squares[: kernel.shape[1]]
            return np.exp(kernel, out=kernel)
        np.multiply(self.products, gamma, out=kernel)
        kernel += model.coef0
        # In pieces that stay in the cache, and without the slow `np.tanh` and `np.power`.
        for piece in np.array_split(kernel, 16):
            if model.kernel == "sigmoid":
                piece[:] = 1 - 2 / (1 + np.exp(np.minimum(2 * piece, 100)))
            else:
                piece[:] = math.prod([piece] * (model.degree - 1), start=piece)
        return kernel


LEARNER = FastLearner(decision_values, decision_values, boundary=0.0, implemented=IMPLEMENTED)
