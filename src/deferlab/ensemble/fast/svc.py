"""Support vector candidates: a direct solver for the linear kernel, and libsvm for the
rest.
"""

import math

import numpy as np
from sklearn.svm import SVC

from deferlab.ensemble.fast.folds import FastLearner, Fold, Implemented, Matrix
from deferlab.ensemble.kernels import linear_svc
from deferlab.ensemble.learners import SVC_MAX_ITER
from deferlab.ensemble.recipe import Settings

# Above this, a whole kernel matrix costs more time and memory than libsvm's own row
# cache.
MAX_PRECOMPUTED_ENTRIES = 6_000_000
PIECE_ENTRIES = 30_000
# A direct step costs the square of the feature count, so libsvm wins on wide data.
MAX_DIRECT_FEATURES = 500
# Under imbalance the best plane can be w = 0. libsvm stops short of it, and calibration
# then scales up what is left, so only libsvm gives the stock engine's answer.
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
    """Give each candidate's decision values for the fold's new rows."""
    n_train, n_features = fold.train.shape
    is_small = (n_train + len(fold.new)) * n_train <= MAX_PRECOMPUTED_ENTRIES
    kernels = _KernelMatrices(fold) if is_small else None

    # Seeding a generator costs a tenth of a fit, and libsvm's solver draws nothing from
    # it.
    random_state = np.random.RandomState(seed)
    responses = []
    for settings in candidates:
        model = SVC(max_iter=SVC_MAX_ITER, random_state=random_state, **settings)
        weights = fold.balanced_weights() if model.class_weight else np.ones(n_train)
        model.class_weight = None
        if model.kernel == "linear" and n_features <= min(n_train, MAX_DIRECT_FEATURES):
            plane, intercept = linear_svc.fit(fold.train, fold.label, model.C * weights)
            if np.ptp(fold.train @ plane) > FLAT_RESPONSE:
                responses.append(fold.new @ plane + intercept)
                continue
        if kernels is None or model.kernel == "linear":
            responses.append(
                model.fit(fold.train, fold.label, weights).decision_function(fold.new)
            )
        else:
            kernel = kernels.of(model)
            model.kernel = "precomputed"
            model.fit(kernel[:n_train], fold.label, weights)
            coefficients = np.zeros(n_train)
            coefficients[model.support_] = model.dual_coef_[0]
            responses.append(kernel[n_train:] @ coefficients + model.intercept_[0])
    return np.array(responses)


class _KernelMatrices:
    """All rows against the training rows, from inner products that the candidates
    share.
    """

    def __init__(self, fold: Fold) -> None:
        everyone = np.vstack([fold.train, fold.new])
        n_features = fold.train.shape[1]
        # One block for all candidates, since touching fresh memory costs as much as the
        # arithmetic.
        self.products, self.kernel = np.empty((2, len(everyone), len(fold.train)))
        np.matmul(everyone, fold.train.T, out=self.products)
        self.squares = np.einsum("ij,ij->i", everyone, everyone)
        self.gammas = {
            "auto": 1 / n_features,
            "scale": 1 / (n_features * fold.train.var() or 1),
        }

    def of(self, model: SVC) -> Matrix:
        """Give the model's kernel matrix, which the next call overwrites."""
        gamma = self.gammas.get(model.gamma, model.gamma)
        train_squares = gamma * self.squares[: self.kernel.shape[1]]
        # In place and in pieces that stay in the cache, without the slow `np.tanh` and
        # `np.power`.
        step = max(1, PIECE_ENTRIES // self.kernel.shape[1])
        for start in range(0, len(self.kernel), step):
            rows = slice(start, start + step)
            products = self.products[rows]
            piece = self.kernel[rows]
            if model.kernel == "rbf":
                np.multiply(products, 2 * gamma, out=piece)
                piece -= gamma * self.squares[rows, None]
                piece -= train_squares
                np.exp(piece, out=piece)
            elif model.kernel == "sigmoid":
                np.multiply(products, 2 * gamma, out=piece)
                piece += 2 * model.coef0
                np.exp(np.minimum(piece, 100, out=piece), out=piece)
                piece += 1
                np.subtract(1, np.divide(2, piece, out=piece), out=piece)
            else:
                base = products * gamma + model.coef0
                piece[:] = math.prod([base] * (model.degree - 1), start=base)
        return self.kernel


LEARNER = FastLearner(
    decision_values, decision_values, boundary=0.0, implemented=IMPLEMENTED
)
