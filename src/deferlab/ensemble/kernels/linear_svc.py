"""The linear support vector classifier, by a primal-dual interior-point method.

libsvm's coordinate steps take millions of iterations at large C. This solves the same
problem,

    minimise |w|^2 / 2 + sum(cost * slack)
    subject to y (X w + b) + slack >= 1 and slack >= 0,

in about 20 Newton steps at any C (Mehrotra's predictor and corrector). Eliminating each
row's variables leaves one linear system of the size of (w, b) per step.

Invariant: the four vectors in `positive` stay above zero. They are each row's
multiplier alpha and its room below the cost, and their complements, the surplus over
the margin and the slack.
"""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dgetrf, dgetrs
from sklearn.exceptions import ConvergenceWarning

from deferlab.checks import Integers

Array = NDArray[np.float64]

TOLERANCE = 1e-8
MAX_STEPS = 200
# The corrector's second-order term can cycle just short of the optimum, so a slow fit
# drops it.
MAX_SECOND_ORDER_STEPS = 60


def fit(train: Array, label: Integers, cost: Array) -> tuple[Array, float]:
    """Solve for the weights and the intercept. `cost` is C times each row's weight."""
    sign = 2.0 * label - 1
    signed = sign[:, None] * np.column_stack([train, np.ones(len(train))])
    plane = np.zeros(signed.shape[1])
    positive = np.array([cost / 2, cost / 2, np.ones(len(cost)), np.ones(len(cost))])

    for n_steps in range(MAX_STEPS):
        system = _NewtonSystem(signed, plane, positive)
        products = positive[:2] * positive[2:]
        objective = plane[:-1] @ plane[:-1] / 2 + cost @ positive[3]
        if products.sum() <= TOLERANCE * objective and system.is_feasible():
            break
        _, trial = system.direction(products)
        ahead = positive + _longest_step(positive, trial) * trial
        centring = (
            (ahead[:2] * ahead[2:]).sum() / products.sum()
        ) ** 3 * products.mean()
        second_order = trial[:2] * trial[2:] if n_steps < MAX_SECOND_ORDER_STEPS else 0
        plane_step, step = system.direction(products + second_order - centring)
        length = 0.995 * _longest_step(positive, step)
        plane = plane + length * plane_step
        positive = positive + length * step
    else:
        warnings.warn(
            "The linear SVC did not converge", ConvergenceWarning, stacklevel=2
        )
    return plane[:-1], _intercept(train @ plane[:-1], sign, cost)


class _NewtonSystem:
    """The optimality conditions, linearised at one point and factorised for two
    solves.
    """

    def __init__(self, signed: Array, plane: Array, positive: Array) -> None:
        self.signed = signed
        self.positive = positive
        alpha, room, surplus, slack = positive
        penalised = np.append(np.ones(len(plane) - 1), 0)
        self.plane_residual = penalised * plane - alpha @ signed
        self.margin_residual = signed @ plane + slack - surplus - 1
        self.row_weight = 1 / (surplus / alpha + slack / room)
        self.factors = dgetrf(
            (signed.T * self.row_weight) @ signed + np.diag(penalised)
        )[:2]

    def is_feasible(self) -> bool:
        return bool(np.abs(self.margin_residual).max() <= 1e-6)

    def direction(self, excess: Array) -> tuple[Array, Array]:
        """Give the step that takes `excess` off the products alpha * surplus and room *
        slack.
        """
        alpha, room, surplus, slack = self.positive
        pull = excess[1] / room - excess[0] / alpha - self.margin_residual
        right_side = (self.row_weight * pull) @ self.signed - self.plane_residual
        plane_step, _ = dgetrs(*self.factors, right_side)
        alpha_step = self.row_weight * (pull - self.signed @ plane_step)
        surplus_step = -(excess[0] + surplus * alpha_step) / alpha
        slack_step = (slack * alpha_step - excess[1]) / room
        return plane_step, np.array([alpha_step, -alpha_step, surplus_step, slack_step])


def _longest_step(positive: Array, step: Array) -> float:
    return 1 / max(1.0, -float((step / positive).min()))


def _intercept(scores: Array, sign: Array, cost: Array) -> float:
    """The best intercept for these weights or, like libsvm, the middle of a range of
    equal ones.
    """
    kinks = sign - scores
    order = kinks.argsort()
    # The loss's slope in the intercept rises by a row's cost at that row's kink.
    slope = cost[order].cumsum() - cost[sign > 0].sum()
    flat = 1e-9 * cost.sum()
    first, last = np.searchsorted(slope, [-flat, flat])
    return float(kinks[order[first]] + kinks[order[last]]) / 2
