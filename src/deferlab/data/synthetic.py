"""The paper's synthetic data (its Eq. 5): two Gaussian classes, with a signal that decays."""

import numpy as np
import pandas as pd

from deferlab.data.dataset import Dataset
from deferlab.data.grid import Condition

N_FEATURES = 20


def generate(condition: Condition) -> Dataset:
    """Draw a condition's data. The seed and the order of the draws are the authors'."""
    n, prior, d = condition
    rng = np.random.default_rng(42 + round(1000 * prior) + round(100 * d) + n)
    n_negative, n_positive = condition.class_counts
    shift = d * np.exp(-0.5 * np.arange(N_FEATURES))

    negatives = rng.normal(size=(n_negative, N_FEATURES))
    positives = rng.normal(loc=shift, size=(n_positive, N_FEATURES))
    order = rng.permutation(n)

    features = pd.DataFrame(
        np.vstack([negatives, positives])[order], columns=[f"x{j}" for j in range(N_FEATURES)]
    )
    label = np.repeat([0, 1], [n_negative, n_positive])[order]
    return Dataset(condition.name, features, label, tau=prior)
