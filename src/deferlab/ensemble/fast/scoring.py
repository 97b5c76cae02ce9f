"""The search's score, for all candidates at once."""

import numpy as np
from numpy.typing import NDArray


def average_precision(
    label: NDArray[np.int64], responses: NDArray[np.float64]
) -> NDArray[np.float64]:
    """scikit-learn's `average_precision_score` for each row of `responses`.

    That is the mean, over the positives, of the precision among cases that score at least as high.
    """
    scores = np.empty(len(responses))
    for index, response in enumerate(responses):
        everyone, positives = np.sort(response), np.sort(response[label == 1])
        flagged = len(everyone) - np.searchsorted(everyone, positives)
        found = len(positives) - np.searchsorted(positives, positives)
        scores[index] = np.mean(found / flagged)
    return scores
