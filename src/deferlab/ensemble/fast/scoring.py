"""From responses to the search's score, and to calibrated probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from deferlab.checks import Floats, Integers


def average_precision(label: Integers, responses: Floats) -> Floats:
    """Give scikit-learn's `average_precision_score` for each row of `responses`.

    That is the mean, over the positives, of the precision among cases that score at
    least as high.
    """
    scores = np.empty(len(responses))
    for index, response in enumerate(responses):
        everyone = np.sort(response)
        positives = np.sort(response[label == 1])
        flagged = len(everyone) - np.searchsorted(everyone, positives)
        found = len(positives) - np.searchsorted(positives, positives)
        scores[index] = np.mean(found / flagged)
    return scores


def calibrate(held_out: Floats, label: Integers, new: Floats) -> Floats:
    """Fit Platt's sigmoid to the held-out responses, and apply it to the `new` ones."""
    n_negative, n_positive = np.bincount(label, minlength=2)
    # Platt's smoothed targets keep the slope finite when the classes separate.
    target = np.where(
        label == 1, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2)
    )
    largest = np.abs(held_out).max()
    scale = largest if largest >= 30 else 1.0
    response = held_out / scale

    def loss(line: Floats) -> tuple[float, Floats]:
        logit = line[0] * response + line[1]
        residual = expit(logit) - target
        value = np.logaddexp(0, logit).sum() - target @ logit
        return value, np.array([residual @ response, residual.sum()])

    start = [0.0, np.log((n_positive + 1) / (n_negative + 1))]
    tolerances = {"gtol": 1e-6, "ftol": 64 * np.finfo(float).eps}
    slope, intercept = minimize(
        loss, start, jac=True, method="L-BFGS-B", options=tolerances
    ).x
    return expit(slope * new / scale + intercept)
