"""Areas under generalised risk-coverage curves: per true class (ccAUGRC) and overall (AUGRC)."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from deferlab.checks import Floats, Integers
from deferlab.selective.queues import WeightedQueue
from deferlab.selective.ranking import CORRECT, ERRORS, Ranking, kept_at_rates

SUPPORTS = ("sweep", "common", "full")


def areas(rankings: Sequence[Ranking], rates: Sequence[float], weights: Integers) -> Floats:
    """Support x method x metric x resample. The metrics are each class, and then all patients."""
    sweeps, full = [], []
    for ranking in rankings:
        queues = ranking.weighted(weights)
        kept = kept_at_rates(queues, rates)
        sweeps.append(risk_coverage(kept))
        full.append(_full_areas(queues, class_sizes=kept[CORRECT, :, 0] + kept[ERRORS, :, 0]))
    coverage, risk = np.stack(sweeps, axis=1)
    reached_by_all = coverage[..., -1:].max(axis=0)
    return np.array([_area(coverage, risk, 0.0), _area(coverage, risk, reached_by_all), full])


def risk_coverage(kept: Floats) -> Floats:
    """(coverage, risk) x metric x resample x point, from kept counts that start at rate 0."""
    by_class = np.array([kept[CORRECT] + kept[ERRORS], kept[ERRORS]])
    counts = np.concatenate([by_class, by_class.sum(axis=1, keepdims=True)], axis=1)
    return counts / counts[:1, :, :, :1]


def _area(coverage: Floats, risk: Floats, floor: Floats | float) -> Floats:
    """Trapezoids over falling coverage, cut off at `floor`."""
    high, low = coverage[..., :-1], coverage[..., 1:]
    width = np.maximum(high - np.maximum(low, floor), 0)
    share = width / np.where(high > low, high - low, 1)
    return (width * (risk[..., :-1] + share * np.diff(risk) / 2)).sum(axis=-1)


def _full_areas(queues: Sequence[WeightedQueue], class_sizes: Floats) -> Floats:
    """Over all rates, an error adds risk until it is deferred.

    So the area is a sum over the errors alone, of the coverage that is lost ahead of each.
    """
    by_class, overall = np.zeros_like(class_sizes), np.zeros(class_sizes.shape[1])
    for queue in queues:
        for errors in (cell for cell in queue.cells if cell % 2):
            count, first, last = queue.spans(errors)
            size = np.maximum(queue.size, 1)
            overall += (count * (first + last)).sum(axis=1) / (2 * size)
            k = errors // 2
            for other, cell in product(queues, (2 * k, 2 * k + 1)):
                if cell not in other.cells:
                    continue
                if other is not queue:
                    scale = (other.size / size)[:, None]
                    ahead = other.deferred_between(cell, first * scale, last * scale)
                elif cell != errors:
                    ahead = queue.deferred_alongside(cell, errors)
                else:
                    ahead = count.sum(axis=1, keepdims=True) / 2
                by_class[k] += (count * ahead).sum(axis=1)
    return np.vstack([by_class / class_sizes**2, overall / class_sizes.sum(axis=0)])
