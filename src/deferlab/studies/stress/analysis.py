"""Each method's performance when one assumption of the paper is changed, without any
training.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from deferlab.checks import Floats
from deferlab.ensemble.pooling import each_learner_alone, each_member_alone
from deferlab.errors import UndefinedScoreError
from deferlab.predictions import Predictions
from deferlab.selective.curves import ratio
from deferlab.selective.methods import Method
from deferlab.selective.ranking import kept_at_rates

KEYS = ["dataset", "axis", "value", "method"]
MEASURES = ["sensitivity", "specificity", "missed_share", "false_alarm_share"]
# The values of the axis `pooling`, besides the learners' names.
ALL_MEMBERS = "all"
ONE_MEMBER = "member"


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One value on one axis."""

    axis: str
    value: str
    # Each is deferred from separately, and their counts are summed.
    samples: Sequence[Predictions]
    # How many times a negative's row counts, and how many times a positive's.
    repeats: tuple[int, int] = (1, 1)
    # Whether it has only some of the members, so that a score may have nothing to go
    # by.
    is_partial: bool = False


class Stressed(NamedTuple):
    """The measures, and the `reason` for each method that a scenario leaves out."""

    measures: pd.DataFrame
    left_out: pd.DataFrame


def stress(
    datasets: Mapping[str, Predictions],
    factors: Mapping[str, Sequence[float]],
    *,
    methods: Sequence[Method],
    rate: float,
) -> Stressed:
    """Measure each method in each scenario of each data set.

    `factors` is the config's `stress`.
    """
    measured = []
    left_out = []
    for name, pooled in datasets.items():
        for scenario in scenarios(pooled, factors):
            for method in methods:
                keys = [name, scenario.axis, scenario.value, method.name]
                try:
                    measured.append(keys + _measures(scenario, method, rate))
                except UndefinedScoreError as error:
                    if not scenario.is_partial:
                        raise
                    left_out.append([*keys, str(error)])
    return Stressed(
        pd.DataFrame(measured, columns=KEYS + MEASURES),
        pd.DataFrame(left_out, columns=[*KEYS, "reason"]),
    )


def scenarios(
    pooled: Predictions, factors: Mapping[str, Sequence[float]]
) -> Iterator[Scenario]:
    """Yield the data set under each value of each axis, with the other axes at rest."""
    for factor in sorted(factors["threshold"]):
        moved = with_threshold_odds(pooled, factor)
        yield Scenario(axis="threshold", value=f"{factor:g}", samples=[moved])
    for factor in sorted(factors["prevalence"]):
        odds = Fraction(factor).limit_denominator(1000)
        repeats = (odds.denominator, odds.numerator)
        yield Scenario(
            axis="prevalence", value=f"{factor:g}", samples=[pooled], repeats=repeats
        )
    for factor in sorted(factors["slope"]):
        yield Scenario(
            axis="slope", value=f"{factor:g}", samples=[with_slope(pooled, factor)]
        )
    yield Scenario(axis="pooling", value=ALL_MEMBERS, samples=[pooled])
    for model, alone in each_learner_alone(pooled).items():
        yield Scenario(axis="pooling", value=model, samples=[alone], is_partial=True)
    members = each_member_alone(pooled)
    yield Scenario(axis="pooling", value=ONE_MEMBER, samples=members, is_partial=True)


def with_threshold_odds(pooled: Predictions, factor: float) -> Predictions:
    """Multiply the odds of tau by a factor.

    >>> with_threshold_odds(Predictions.binary([0.3], tau=0.2), 4).tau
    0.5
    """
    tau = factor * pooled.tau / (1 + (factor - 1) * pooled.tau)
    return replace(pooled, thresholds=np.array([1 - tau, tau]))


def with_slope(pooled: Predictions, factor: float) -> Predictions:
    """Multiply each probability's log-odds by a factor.

    >>> with_slope(Predictions.binary([0.1], tau=0.2), 0.5).p.round(6).tolist()
    [0.25]
    """
    p = expit(factor * logit(pooled.p))
    return replace(pooled, probabilities=np.column_stack([1 - p, p]))


def _measures(scenario: Scenario, method: Method, rate: float) -> list[float]:
    counts = np.sum(
        [
            _kept_counts(sample, method, repeats=scenario.repeats, rate=rate)
            for sample in scenario.samples
        ],
        axis=0,
    )
    everyone, kept = counts.T
    negatives = everyone[:2].sum()
    positives = everyone[2:].sum()
    tn, fp, tp, fn = kept
    shares = [ratio(tp, tp + fn), ratio(tn, tn + fp), fn / positives, fp / negatives]
    return list(map(float, shares))


def _kept_counts(
    sample: Predictions, method: Method, repeats: tuple[int, int], rate: float
) -> Floats:
    """Count the kept TN, FP, TP and FN: with no one deferred, and then at the rate."""
    weights = np.array(repeats)[sample.y]
    queues = method.ranking(sample).weighted(weights[None])
    return kept_at_rates(queues, [0, rate])[:, 0]
