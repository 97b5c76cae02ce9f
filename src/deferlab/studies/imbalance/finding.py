"""What the study found, in a few sentences, from this run's own predictions."""

from collections.abc import Sequence

import pandas as pd

from deferlab.predictions import Predictions
from deferlab.report.wording import cohort_title, percent
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import PROPOSED

_RARE = 0.2

PROBLEM = (
    "A model can defer its most uncertain patients to a clinician. Entropy, the usual "
    "measure of uncertainty, peaks at even odds, so when the outcome is rare it can "
    "defer most of the sick. Class-conditioned rejection (CCR) instead defers the same "
    "share on each side of the decision threshold. Where no score is named with it, "
    "CCR uses H_tau, which is entropy that has been moved to peak at the threshold."
)


def of_the_grid(conditions: Sequence[Predictions], rate: float) -> list[str]:
    """Say what deferral does to the sensitivity, in the rare conditions of the largest
    size.
    """
    rare = [pooled for pooled in largest(conditions) if round(pooled.tau, 2) <= _RARE]
    if not rare:
        return []
    before, entropy, ccr = (means["sensitivity"] for means in _means(rare, rate))
    return [
        "On average over the largest synthetic data sets with a prevalence of up to "
        f"{percent(_RARE)}, the model's sensitivity is {before:.2f}. With "
        f"{percent(rate)} deferred, that among the kept patients is {entropy:.2f} "
        f"under entropy, and {ccr:.2f} under CCR."
    ]


def largest(conditions: Sequence[Predictions]) -> list[Predictions]:
    """Give the conditions of the largest sample size."""
    size = max((len(pooled) + pooled.untested for pooled in conditions), default=0)
    return [pooled for pooled in conditions if len(pooled) + pooled.untested == size]


def of_the_cohorts(cohorts: Sequence[Predictions], rate: float) -> list[str]:
    """Say how many positives each method defers, in the cohort with the rarest
    outcome.
    """
    if not cohorts:
        return []
    rarest = min(cohorts, key=lambda cohort: cohort.y.mean())
    _, entropy, ccr = (
        1 - means["coverage_positive"] for means in _means([rarest], rate)
    )
    which = ", the cohort with the rarest outcome" if len(cohorts) > 1 else ""
    return [
        f"To defer {percent(rate)} of {cohort_title(rarest.name)}{which}, entropy "
        f"defers {entropy:.0%} of the positives, and CCR defers {ccr:.0%}."
    ]


def _means(datasets: Sequence[Predictions], rate: float) -> list[pd.Series]:
    """With no deferral, and then under entropy and under CCR."""
    curves = pd.concat(
        rejection_curves(pooled, rates=[0, rate], methods=["h_total", PROPOSED])
        for pooled in datasets
    )
    means = curves.groupby(["method", "rate"]).mean(numeric_only=True)
    points = [("h_total", 0), ("h_total", rate), (PROPOSED, rate)]
    return [means.loc[point] for point in points]
