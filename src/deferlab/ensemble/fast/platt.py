"""Platt's sigmoid, which scikit-learn fits only inside `CalibratedClassifierCV`."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

Vector = NDArray[np.float64]


def calibrate(held_out: Vector, label: NDArray[np.int64], new: Vector) -> Vector:
    """Probabilities for the `new` responses, from a sigmoid fitted to the held-out ones."""
    n_negative, n_positive = np.bincount(label, minlength=2)
    # Platt's smoothed targets keep the slope finite when the classes separate.
    target = np.where(label == 1, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    largest = np.abs(held_out).max()
    scale = largest if largest >= 30 else 1.0
    response = held_out / scale

    def loss_and_gradient(line: Vector) -> tuple[float, Vector]:
        logit = line[0] * response + line[1]
        residual = expit(logit) - target
        loss = np.logaddexp(0, logit).sum() - target @ logit
        return loss, np.array([residual @ response, residual.sum()])

    start = [0.0, np.log((n_positive + 1) / (n_negative + 1))]
    tolerances = {"gtol": 1e-6, "ftol": 64 * np.finfo(float).eps}
    slope, intercept = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options=tolerances
    ).x
    return expit(slope * new / scale + intercept)
