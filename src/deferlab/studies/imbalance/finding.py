"""What the study found, in a few sentences, from this run's own predictions."""

from collections.abc import Sequence

import pandas as pd

from deferlab.predictions import Predictions
from deferlab.report.wording import cohort_title, percent
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import PROPOSED

_RARE = 0.2

PROBLEM = (
    "A model can defer its most uncertain patients to a clinician. Entropy, the usual measure of "
    "uncertainty, peaks at a probability of 50%, so when the outcome is rare it can defer most of "
    "the sick. Class-conditioned rejection (CCR) instead defers the same share on each side of the "
    "decision threshold."
)


def of_the_grid(conditions: Sequence[Predictions], rate: float) -> list[str]:
    """Means over the data sets of the largest sample size, where a positive was kept."""
    size = max((len(pooled) + pooled.untested for pooled in conditions), default=0)
    largest = [pooled for pooled in conditions if len(pooled) + pooled.untested == size]
    rare = [pooled for pooled in largest if round(pooled.tau, 2) <= _RARE]
    balanced = [pooled for pooled in largest if abs(round(pooled.tau, 2) - 0.5) < 0.06]
    lines = []
    if rare:
        before, entropy, ccr = _means(rare, rate)
        lines.append(
            f"In synthetic data with at most {_RARE:.0%} positives, the sensitivity among the kept "
            f"patients averages {before['sensitivity']:.2f} with no deferral. With "
            f"{percent(rate)} deferred it is {entropy['sensitivity']:.2f} under entropy and "
            f"{ccr['sensitivity']:.2f} under CCR, at specificities of {entropy['specificity']:.2f} "
            f"and {ccr['specificity']:.2f}."
        )
    if balanced:
        _, entropy, ccr = _means(balanced, rate)
        lines.append(
            f"With about half positive, the sensitivity is "
            f"{entropy['sensitivity']:.2f} under entropy and {ccr['sensitivity']:.2f} under CCR."
        )
    return lines


def of_the_cohorts(cohorts: Sequence[Predictions], rate: float) -> list[str]:
    if not cohorts:
        return []
    deferred = [[1 - row["coverage_positive"] for row in _means([c], rate)[1:]] for c in cohorts]
    columns = zip(*deferred, strict=True)
    by_entropy, by_ccr = (_in_a_row([f"{share:.0%}" for share in each]) for each in columns)
    names = _in_a_row([cohort_title(cohort.name) for cohort in cohorts])
    return [
        f"To defer {percent(rate)} of the cohort{'s' if cohorts[1:] else ''} {names}, entropy "
        f"defers {by_entropy} of the positives, and CCR defers {by_ccr}."
    ]


def _in_a_row(words: Sequence[str]) -> str:
    """
    >>> _in_a_row(["a", "b", "c"]), _in_a_row(["a"])
    ('a, b and c', 'a')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _means(datasets: Sequence[Predictions], rate: float) -> list[pd.Series]:
    """With no deferral, and then under entropy and under CCR."""
    curves = pd.concat(
        rejection_curves(pooled, rates=[0, rate], methods=["h_total", PROPOSED])
        for pooled in datasets
    )
    means = curves.groupby(["method", "rate"]).mean(numeric_only=True)
    points = [("h_total", 0), ("h_total", rate), (PROPOSED, rate)]
    return [means.loc[point] for point in points]
