"""A list that defers a share or a number of the patients, and promises no limit."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from deferlab.checks import Flags, Floats, Integers
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.selective.cautions import empty_queues, wrong_column
from deferlab.selective.methods import Method
from deferlab.selective.rejection import defer, defer_to_capacity
from deferlab.triage.list_reading import unfamiliar_rows
from deferlab.triage.lists import Decided
from deferlab.triage.promise import Promise


@dataclass(frozen=True, kw_only=True)
class Quota:
    """Whom to defer: a rate for each queue, or else exactly `capacity` patients."""

    tau: float
    method: Method
    rates: Sequence[float]
    capacity: int | None
    # Seeds the draw that breaks ties.
    seed: int


def decide_by_quota(table: Table, column: str, quota: Quota) -> Decided:
    """Defer a quota by a column of probabilities, and any whom the model does not
    know.
    """
    method = quota.method
    predictions = Predictions.binary(probabilities(table, column), quota.tau)
    warnings = wrong_column(predictions)
    if method.class_conditioned:
        warnings += empty_queues(predictions)
    if quota.capacity is None:
        negative, positive = quota.rates
        rate = negative if negative == positive else quota.rates
        deferred = defer(predictions, rate=rate, method=method, seed=quota.seed)
        warnings += _lost_to_rounding(
            method, predictions, rates=quota.rates, deferred=deferred
        )
    else:
        deferred = defer_to_capacity(
            predictions, quota.capacity, method=method, seed=quota.seed
        )

    predicted = predictions.predicted
    lines = [_counts(deferred, predicted)]
    if method.score != "random":
        lines += _band(predictions.p, deferred)
    is_guarded = unfamiliar_rows(table) & (predicted == 0) & ~deferred
    if is_guarded.any():
        lines.append(
            f"Another {is_guarded.sum():,} predicted negative are deferred beyond the "
            "quota, because the model does not know them."
        )
    columns = {
        "predicted": predicted,
        "score": method.scores(predictions),
        "deferred": deferred | is_guarded,
    }
    return Decided(columns, Promise([], []), lines=lines, warnings=warnings)


def _counts(deferred: Flags, predicted: Integers) -> str:
    negatives = deferred[predicted == 0]
    positives = deferred[predicted == 1]
    return (
        f"Deferred {deferred.sum():,} of {len(deferred):,}: "
        f"{negatives.sum():,} of {len(negatives):,} predicted negative, and "
        f"{positives.sum():,} of {len(positives):,} predicted positive."
    )


def _band(p: Floats, deferred: Flags) -> list[str]:
    """Name each run of deferred probabilities. Entropy with CCR can have two."""
    if not deferred.any():
        return []
    by_value = pd.Series(deferred).groupby(p).agg(["any", "all"])
    inside = by_value["any"]
    run = (~by_value["any"]).cumsum()
    ends = by_value.index.to_series()[inside].groupby(run[inside]).agg(["min", "max"])
    bands = " and ".join(
        f"from {low:.4g} to {high:.4g}" for low, high in ends.to_numpy()
    )
    lines = [f"The band of deferred probabilities runs {bands}."]
    if (inside & ~by_value["all"]).any():
        lines.append(
            "At its edge, a seeded draw chose among patients with equal scores."
        )
    return lines


def _lost_to_rounding(
    method: Method, predictions: Predictions, rates: Sequence[float], deferred: Flags
) -> list[str]:
    queues = ("predicted negatives", "predicted positives")
    names = queues if method.class_conditioned else ("patients",)
    queue = method.queues(predictions)
    return [
        f"None of the {name} is deferred, because {rates[k]:g} of "
        f"{(queue == k).sum():,} rounds down to 0. For so few patients, use --capacity "
        "or --cutoffs."
        for k, name in enumerate(names)
        if rates[k] > 0 and k in queue and not deferred[queue == k].any()
    ]
