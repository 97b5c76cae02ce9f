"""Areas under generalised risk-coverage curves, by true class and overall.

At each rate of deferral, the coverage c of a class is the share of it that is kept, and
its generalised risk r is the share of it that is kept and wrongly predicted. Then

    ccAUGRC = the integral of r over c,

which is the per-class area of Endrizzi et al. AUGRC is the same over all patients. AURC
takes r / c in place of r, and e-AURC is AURC less that of a perfect ranking, which for
an error rate e is e + (1 - e) ln(1 - e).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.special import xlogy

from deferlab.checks import Floats, Integers
from deferlab.selective.queues import Spans, WeightedQueue
from deferlab.selective.ranking import CORRECT, ERRORS, Ranking, kept_at_rates

SUPPORTS = ("sweep", "common", "full")
# The order in which `areas` gives the metrics of two classes.
BINARY_METRICS = ("ccaugrc_negative", "ccaugrc_positive", "augrc")
OVERALL = ("augrc", "aurc", "eaurc")


def areas(
    rankings: Sequence[Ranking], rates: Sequence[float], weights: Integers
) -> Floats:
    """Give the areas as support x method x metric x resample.

    The metrics are each class, and then all patients. `weights` is resample x row.
    """
    sweeps = []
    full = []
    for ranking in rankings:
        queues = ranking.weighted(weights)
        kept = kept_at_rates(queues, rates)
        sweeps.append(risk_coverage(kept))
        full.append(
            _full_areas(queues, class_sizes=kept[CORRECT, :, 0] + kept[ERRORS, :, 0])
        )
    coverage, risk = np.stack(sweeps, axis=1)
    reached_by_all = coverage[..., -1:].max(axis=0)
    return np.array(
        [_area(coverage, risk, 0.0), _area(coverage, risk, reached_by_all), full]
    )


def overall_areas(rankings: Sequence[Ranking], weights: Integers) -> Floats:
    """Give AUGRC, AURC and e-AURC, as method x metric x resample.

    The rankings must count all patients as one class.
    """
    found = np.empty((len(rankings), len(OVERALL), len(weights)))
    for (k, ranking), (r, row) in product(enumerate(rankings), enumerate(weights)):
        queues = ranking.weighted(row[None])
        n = row.sum()
        kept = np.arange(1, n + 1)
        rates = (1 - kept / n)[None]
        errors = [queue.kept(queue.size * rates)[1, 0] for queue in queues]
        risk = np.sum(errors, axis=0) / kept
        aurc = (risk.sum() + (risk[0] - risk[-1]) / 2) / n
        error_rate = risk[-1]
        excess = aurc - error_rate - xlogy(1 - error_rate, 1 - error_rate)
        augrc = _full_areas(queues, np.full((1, 1), float(n)))[-1, 0]
        found[k, :, r] = augrc, aurc, excess
    return found


def risk_coverage(kept: Floats) -> Floats:
    """Give the coverage and the risk, each as metric x resample x point.

    `kept` has the counts of the kept, and its first point must be at a rate of 0.
    """
    by_class = np.array([kept[CORRECT] + kept[ERRORS], kept[ERRORS]])
    counts = np.concatenate([by_class, by_class.sum(axis=1, keepdims=True)], axis=1)
    return counts / counts[:1, :, :, :1]


def _area(coverage: Floats, risk: Floats, floor: Floats | float) -> Floats:
    """Sum trapezoids over falling coverage, down to `floor`."""
    high = coverage[..., :-1]
    low = coverage[..., 1:]
    width = np.maximum(high - np.maximum(low, floor), 0)
    share = width / np.where(high > low, high - low, 1)
    return (width * (risk[..., :-1] + share * np.diff(risk) / 2)).sum(axis=-1)


def _full_areas(queues: Sequence[WeightedQueue], class_sizes: Floats) -> Floats:
    """Give the areas over all rates, in which an error adds risk until it is deferred.

    So the area is a sum over the errors alone, of the coverage that is lost ahead of
    each.
    """
    by_class = np.zeros_like(class_sizes)
    overall = np.zeros(class_sizes.shape[1])
    errors: dict[int, dict[WeightedQueue, Spans]] = defaultdict(dict)
    for queue in queues:
        for cell in (cell for cell in queue.cells if cell % 2):
            count, first, last = errors[cell // 2][queue] = queue.spans(cell)
            overall += (count * (first + last)).sum(axis=1) / (
                2 * np.maximum(queue.size, 1)
            )
    for k, spans in errors.items():
        for queue in queues:
            for lost in _lost_ahead(queue, k, spans):
                by_class[k] += lost
    return np.vstack([by_class / class_sizes**2, overall / class_sizes.sum(axis=0)])


def _lost_ahead(
    queue: WeightedQueue, k: int, errors: dict[WeightedQueue, Spans]
) -> Iterator[Floats]:
    """Count those of class k whom this queue defers ahead of each of its errors."""
    cells = [cell for cell in (2 * k, 2 * k + 1) if cell in queue.cells]
    if queue in errors:
        count = errors[queue].patients
        if 2 * k in cells:
            yield (count * queue.deferred_alongside(2 * k, 2 * k + 1)).sum(axis=1)
        yield count.sum(axis=1) ** 2 / 2
    if not cells or not (others := [other for other in errors if other is not queue]):
        return
    # The other queues' errors all at once, at the quotas that this queue has at the
    # same rates.
    scaled = []
    for other in others:
        count, first, last = errors[other]
        scale = (queue.size / np.maximum(other.size, 1))[:, None]
        scaled.append((count, first * scale, last * scale))
    count, start, stop = (np.hstack(parts) for parts in zip(*scaled, strict=True))
    for cell in cells:
        yield (count * queue.deferred_between(cell, start, stop)).sum(axis=1)
