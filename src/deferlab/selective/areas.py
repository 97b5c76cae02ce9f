"""Areas under generalised risk-coverage curves: per true class (ccAUGRC) and overall (AUGRC)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.special import xlogy

from deferlab.checks import Floats, Integers
from deferlab.selective.queues import WeightedQueue
from deferlab.selective.ranking import CORRECT, ERRORS, Ranking, kept_at_rates

# What `WeightedQueue.spans` gives.
Spans = tuple[Integers, Integers, Integers]

SUPPORTS = ("sweep", "common", "full")
# The order in which `areas` gives the metrics of two classes.
BINARY_METRICS = ("ccaugrc_negative", "ccaugrc_positive", "augrc")
OVERALL = ("augrc", "aurc", "eaurc")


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


def overall_areas(rankings: Sequence[Ranking], weights: Integers) -> Floats:
    """Method x `OVERALL` x resample, from rankings that count all patients as one class."""
    found = np.empty((len(rankings), len(OVERALL), len(weights)))
    for (k, ranking), (r, row) in product(enumerate(rankings), enumerate(weights)):
        queues, n = ranking.weighted(row[None]), row.sum()
        kept = np.arange(1, n + 1)
        risk = np.sum([q.kept(q.size * (1 - kept / n)[None])[1, 0] for q in queues], axis=0) / kept
        aurc, e = (risk.sum() + (risk[0] - risk[-1]) / 2) / n, risk[-1]
        augrc = _full_areas(queues, np.full((1, 1), float(n)))[-1, 0]
        found[k, :, r] = augrc, aurc, aurc - e - xlogy(1 - e, 1 - e)
    return found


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
    errors: dict[int, dict[WeightedQueue, Spans]] = defaultdict(dict)
    for queue in queues:
        for cell in (cell for cell in queue.cells if cell % 2):
            count, first, last = errors[cell // 2][queue] = queue.spans(cell)
            overall += (count * (first + last)).sum(axis=1) / (2 * np.maximum(queue.size, 1))
    for k, spans in errors.items():
        for queue in queues:
            for lost in _lost_ahead(queue, k, spans):
                by_class[k] += lost
    return np.vstack([by_class / class_sizes**2, overall / class_sizes.sum(axis=0)])


def _lost_ahead(
    queue: WeightedQueue, k: int, errors: dict[WeightedQueue, Spans]
) -> Iterator[Floats]:
    """Summed over class k's errors: how many of the class this queue defers ahead of each."""
    cells = [cell for cell in (2 * k, 2 * k + 1) if cell in queue.cells]
    if queue in errors:
        count = errors[queue][0]
        if 2 * k in cells:
            yield (count * queue.deferred_alongside(2 * k, 2 * k + 1)).sum(axis=1)
        yield count.sum(axis=1) ** 2 / 2
    if not cells or not (others := [other for other in errors if other is not queue]):
        return
    # The other queues' errors all at once, at the quotas that this queue has at the same rates.
    scaled = []
    for other in others:
        count, first, last = errors[other]
        scale = (queue.size / np.maximum(other.size, 1))[:, None]
        scaled.append((count, first * scale, last * scale))
    count, start, stop = (np.hstack(parts) for parts in zip(*scaled, strict=True))
    for cell in cells:
        yield (count * queue.deferred_between(cell, start, stop)).sum(axis=1)
