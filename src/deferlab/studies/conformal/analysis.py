"""Conformal prediction and guaranteed cut-offs against the paper's methods, at equal
reviews.

The patients are split in two, many times. One half calibrates, and every method is
judged on the other. The paper's methods have no use for the first half.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Flags, Floats, Integers
from deferlab.data.synthetic import Condition
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.decisions import Policy
from deferlab.selective.methods import CUTOFFS, HEADLINE_RATE, PROPOSED, Method
from deferlab.selective.ranking import quotas, without_noise
from deferlab.selective.rejection import defer_to_capacity
from deferlab.selective.umbrella import set_cutoffs

HALVINGS = 100
MISSED = 0.10
FALSE_ALARM = 0.25
CONFIDENCE = 0.95
# The number of reviews is either the headline rate's, or whatever the cut-offs need.
RATE = "rate"
MEASURES = ["reviewed_share", "missed_share", "false_alarm_share", "cost"]


def compared(
    cohorts: Iterable[Predictions], grid: Mapping[Condition, Predictions], seed: int
) -> pd.DataFrame:
    """Give the summary of each cohort, and of each prior of the grid over its
    separations.
    """
    halves = defaultdict(list)
    for cohort in cohorts:
        halves[cohort.name, False].append(on_halves(cohort, seed))
    for condition, predictions in grid.items():
        halves[f"Grid, prevalence {condition.prior:g}", True].append(
            on_halves(predictions, seed)
        )
    summaries = {key: summarise(pd.concat(tables)) for key, tables in halves.items()}
    keys = ["title", "is_synthetic"]
    return pd.concat(summaries, names=keys).reset_index(keys).reset_index(drop=True)


def on_halves(
    predictions: Predictions, seed: int, halvings: int = HALVINGS
) -> pd.DataFrame:
    """Measure each method under each budget of reviews, in each halving."""
    rng = np.random.default_rng(seed)
    y = predictions.y
    p = predictions.p
    tau = predictions.tau
    groups = np.arange(len(y)) if predictions.groups is None else predictions.groups
    rows = []
    for halving in range(halvings):
        first = first_half(y, groups, rng)
        test = Predictions.binary(p[~first], tau, y[~first])
        for budget, method, policy in _policies(
            y[first], p[first], groups=groups[first], test=test, seed=halving
        ):
            found = policy.counts(test.y).measures(tau)
            rows.append(
                (halving, budget, method, *(float(found[name]) for name in MEASURES))
            )
    return pd.DataFrame(rows, columns=["halving", "budget", "method", *MEASURES])


def summarise(halves: pd.DataFrame) -> pd.DataFrame:
    """Average over the halvings, and give the middle 95% of each cost less CCR's.

    Half of a sample varies around the whole about as the whole does around its
    population, so that range is a rough interval. Several data sets are first averaged
    within each halving.
    """
    keys = ["budget", "method"]
    means = halves.groupby([*keys, "halving"], sort=False)[MEASURES].mean()
    means["difference"] = means["cost"].sub(means["cost"].xs(PROPOSED, level="method"))
    by_method = means.groupby(keys, sort=False)
    low, high = (by_method["difference"].quantile(q) for q in (0.025, 0.975))
    return (
        by_method.mean().assign(difference_low=low, difference_high=high).reset_index()
    )


def p_values(y: Integers, p: Floats, new: Floats) -> tuple[Floats, Floats]:
    """Give new probabilities' Mondrian conformal p-values, as negatives and as
    positives.

    >>> y = np.array([0, 0, 0, 1])
    >>> p_values(y, np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.2]))
    (array([0.75]), array([0.5]))
    """
    negatives = np.sort(p[y == 0])
    positives = np.sort(p[y == 1])
    at_or_above = len(negatives) - np.searchsorted(negatives, new, side="left")
    at_or_below = np.searchsorted(positives, new, side="right")
    return (1 + at_or_above) / (len(negatives) + 1), (1 + at_or_below) / (
        len(positives) + 1
    )


def mondrian(
    y: Integers, p: Floats, test: Predictions, reviews: int, seed: int = 0
) -> Policy:
    """Review those for whom both classes are most plausible, and give the rest the
    likelier.
    """
    as_negative, as_positive = p_values(y, p, test.p)
    method = Method("mondrian", without_noise(np.minimum(as_negative, as_positive)))
    return Policy(
        _kept(test, reviews, method=method, seed=seed), as_positive >= as_negative
    )


def first_half(
    y: Integers, groups: NDArray[np.generic], rng: np.random.Generator
) -> Flags:
    """Mark half of the patients who have a positive row, and half of the others."""
    patient = pd.factorize(groups)[0]
    has_positive = np.bincount(patient, y) > 0
    order = np.lexsort((rng.random(len(has_positive)), has_positive))
    return np.isin(patient, order[::2])


def _policies(
    y: Integers, p: Floats, groups: NDArray[np.generic], test: Predictions, seed: int
) -> Iterator[tuple[str, str, Policy]]:
    asked = Request.checked(
        missed=MISSED, false_alarm=FALSE_ALARM, confidence=CONFIDENCE
    )
    cutoffs = set_cutoffs(asked, y, p, groups=groups, tau=test.tau)
    guaranteed = Policy.by_cutoffs(cutoffs, test)
    budgets = {
        RATE: quotas([HEADLINE_RATE], len(test))[0],
        CUTOFFS: (guaranteed.kept == 0).sum(),
    }
    for budget, reviews in budgets.items():
        yield (
            budget,
            "mondrian",
            mondrian(y, p, test=test, reviews=int(reviews), seed=seed),
        )
        for method in ("h_tau", PROPOSED):
            kept = _kept(test, int(reviews), method=method, seed=seed)
            yield budget, method, Policy(kept, test.predicted == 1)
    yield CUTOFFS, CUTOFFS, guaranteed


def _kept(test: Predictions, reviews: int, method: str | Method, seed: int) -> Floats:
    return np.where(
        defer_to_capacity(test, reviews, method=method, seed=seed), 0.0, 1.0
    )
