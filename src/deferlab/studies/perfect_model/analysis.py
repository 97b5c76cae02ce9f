"""The perfect model: what each method does with the true probabilities of the paper's
Gaussians.

The true log-odds are normal in each class, and every method defers a band of them. So a
curve is a matter of one root and a few normal areas, with no training and no sampling.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import pandas as pd
from scipy.optimize import brentq

from deferlab.data.synthetic import SIGNAL, Condition
from deferlab.predictions import Predictions
from deferlab.selective.curves import ratio
from deferlab.selective.decisions import Counts, Policy
from deferlab.selective.methods import COMPARED, HEADLINE_RATE, METHODS
from deferlab.studies.imbalance.summaries import KEYS, phase_diagram

# From Cohen's d of the first feature to the distance between the classes over all
# features.
DISTANCE_PER_D = math.hypot(*SIGNAL)

# An interval of log-odds.
Span = tuple[float, float]
# The span that a score defers, which grows with its argument, a width of 0 or more.
Band = Callable[[float], Span]


class KeptShares(NamedTuple):
    """The kept patients, as shares of all negatives and of all positives."""

    tn: float
    fp: float
    fn: float
    tp: float


class Errors(NamedTuple):
    """The shares of all positives and of all negatives that are decided wrongly."""

    missed: float
    false_alarm: float
    cost: float


def population_curves(
    priors: Sequence[float], separations: Sequence[float], rates: Sequence[float]
) -> pd.DataFrame:
    """Give each method's exact curves, for each prior and separation.

    `missed` and `false_alarm` are shares of all positives and of all negatives.
    """
    keys = list(product(sorted(priors), sorted(separations), COMPARED, sorted(rates)))
    table = pd.DataFrame(keys, columns=["prior", "d", "method", "rate"])
    tn, fp, fn, tp = pd.DataFrame([kept_shares(*key) for key in keys]).to_numpy().T
    prior = table["prior"].to_numpy()
    counts = Counts(prior, 1 - prior, missed=prior * fn, false_alarms=(1 - prior) * fp)
    kept = {"sensitivity": ratio(tp, tp + fn), "specificity": ratio(tn, tn + fp)}
    return table.assign(
        missed=fn, false_alarm=fp, **kept, cost=counts.measures(tau=prior)["cost"]
    )


def population_phase_diagram(
    priors: Sequence[float], separations: Sequence[float], rate: float
) -> pd.DataFrame:
    """Give Fig. 3 at an infinite sample size, with each prior's `boundary`."""
    summary = population_curves(priors, separations, [rate])
    table = phase_diagram(summary.assign(n=math.inf))
    return table.assign(boundary=table["prior"].map(boundary))


def boundary(prior: float) -> float:
    """Give the d below which the median positive has p < 1/2, so that entropy's
    sensitivity tends to 0.

    >>> round(boundary(0.1), 3), boundary(0.5)
    (1.667, 0.0)
    """
    return math.sqrt(2 * max(0.0, math.log((1 - prior) / prior))) / DISTANCE_PER_D


def kept_shares(prior: float, d: float, method: str, rate: float) -> KeptShares:
    """Give the exact shares that a method keeps in each cell."""
    if d == 0:
        # Everyone's probability is tau, so all are predicted positive, and all tie.
        return KeptShares(tn=0, fp=1 - rate, fn=0, tp=1 - rate)
    if prior > 0.5:
        mirrored = kept_shares(1 - prior, d, method=method, rate=rate)
        return KeptShares(
            tn=mirrored.tp, fp=mirrored.fn, fn=mirrored.fp, tp=mirrored.tn
        )

    population = _Population(prior, DISTANCE_PER_D * d)
    chosen = METHODS[method]
    cleared = (-math.inf, population.threshold)
    flagged = (population.threshold, math.inf)
    kept = []
    for queue in (cleared, flagged):
        if chosen.score == "random":
            kept.append([(1 - rate) * population.share(k, queue) for k in (0, 1)])
            continue
        ranked = queue if chosen.class_conditioned else (-math.inf, math.inf)
        deferred = population.deferred(str(chosen.score), ranked, rate)
        kept.append([population.share_outside(k, queue, deferred) for k in (0, 1)])
    (tn, fn), (fp, tp) = kept
    return KeptShares(tn=tn, fp=fp, fn=fn, tp=tp)


@dataclass(frozen=True)
class _Population:
    """The threshold is the prior, which is at most 1/2."""

    prior: float
    distance: float

    @property
    def threshold(self) -> float:
        return _log_odds(math.log(self.prior))

    def share(self, k: int, span: Span) -> float:
        """Of class k."""
        mean = self.threshold + (k - 0.5) * self.distance**2
        low, high = ((end - mean) / self.distance / math.sqrt(2) for end in span)
        # Measured in the nearer tail, where small areas keep their digits.
        low, high = (low, high) if low > 0 else (-high, -low)
        return max(0.0, math.erfc(low) - math.erfc(high)) / 2

    def share_outside(self, k: int, queue: Span, deferred: Span) -> float:
        below = queue[0], min(deferred[0], queue[1])
        above = max(deferred[1], queue[0]), queue[1]
        return self.share(k, below) + self.share(k, above)

    def deferred(self, score: str, queue: Span, rate: float) -> Span:
        """Give the span that holds the given share of the queue, and its highest
        scores.
        """

        def kept(span: Span) -> float:
            negatives, positives = (self.share_outside(k, queue, span) for k in (0, 1))
            return (1 - self.prior) * negatives + self.prior * positives

        # No one lies more than 40 standard deviations from the mean of their class.
        widest = self.distance * (self.distance / 2 + 40) + 2 * abs(self.threshold) + 1
        bands = self._bands(score)
        wanted = (1 - rate) * kept(bands[0](0))
        band = next(band for band in bands if kept(band(widest)) <= wanted)
        return band(brentq(lambda width: kept(band(width)) - wanted, 0, widest))

    def _bands(self, score: str) -> Sequence[Band]:
        """The score's bands. Each takes over where the one before can grow no more."""
        tau = self.prior
        log_tau = math.log(self.prior)

        def entropy(width: float) -> Span:
            return -width, width

        def h_tau(width: float) -> Span:
            """Where min(p / tau, (1 - p) / (1 - tau)) is at least exp(-width)."""
            return _log_odds(log_tau - width), -_log_odds(math.log1p(-tau) - width)

        def margin(width: float) -> Span:
            high = 2 * tau - tau * math.exp(-width)
            return _log_odds(log_tau - width), _log_odds(math.log(high))

        def margin_beyond_tau(width: float) -> Span:
            return -math.inf, self.threshold + width

        # At a threshold of 1/2 the margin ranks as entropy does.
        margins = [margin, margin_beyond_tau] if tau < 0.5 else [entropy]
        return {"h_total": [entropy], "h_tau": [h_tau], "margin": margins}[score]


def _log_odds(log_p: float) -> float:
    return log_p - math.log(-math.expm1(log_p))


# With true probabilities, it reviews the patients whose expected cost is highest.
OPTIMAL = "h_tau"


def costs(pooled: Mapping[Condition, Predictions]) -> pd.DataFrame:
    """Give the ensemble's cost at the headline rate, the perfect model's, and the
    optimum.
    """
    rows = [
        (n, prior, d, method, *shares_and_cost(predictions, method))
        for (n, prior, d, _), predictions in pooled.items()
        for method in COMPARED
    ]
    table = pd.DataFrame(
        rows, columns=[*KEYS, "method", "missed", "false_alarm", "cost"]
    )
    cells = table["prior"].unique(), table["d"].unique()
    perfect = population_curves(*cells, [HEADLINE_RATE]).set_index(
        ["method", "prior", "d"]
    )["cost"]
    table = table.join(perfect.rename("perfect_cost"), on=["method", "prior", "d"])
    table = table.join(perfect[OPTIMAL].rename("optimum"), on=["prior", "d"])
    return table.assign(perfect_ratio=ratio(table["perfect_cost"], table["optimum"]))


def shares_and_cost(predictions: Predictions, method: str) -> Errors:
    """Give the missed share, the false-alarm share and the cost, at the headline
    rate.
    """
    policy = Policy.by_method(METHODS[method], predictions, [HEADLINE_RATE] * 2)
    found = policy.counts(predictions.y).measures(predictions.tau)
    return Errors(
        float(found["missed_share"]),
        float(found["false_alarm_share"]),
        float(found["cost"]),
    )
