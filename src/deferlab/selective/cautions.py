"""Warnings that a user's predictions may not bear the analysis."""

import re

import numpy as np

from deferlab.checks import Floats, Integers
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import too_few_groups
from deferlab.selective.headcount import Headcount
from deferlab.selective.methods import Method
from deferlab.selective.minority import SMALLEST_MINORITY
from deferlab.selective.model_quality import auroc, calibration_error

_OF_ANSWERS = re.compile(
    r"(?<![a-z])(correct|confidence|conf|msp|max.?prob)(?![a-z])", re.I
)


def cautions(predictions: Predictions, columns: str = "") -> list[str]:
    """List the warnings about some predictions, the gravest first.

    A wrong column is no case for recalibration, so that advice is then left out.
    """
    found = wrong_column(predictions, columns) or backwards(predictions)
    found = found or _miscalibrated(predictions)
    minority = Headcount.of(predictions.y, predictions.groups).minority
    if minority < SMALLEST_MINORITY:
        unit = "patients" if predictions.groups is None else "patients (groups of rows)"
        found.append(
            f"The minority class is too small for firm conclusions: {minority} {unit}, "
            f"where {SMALLEST_MINORITY} is a bare minimum. One patient more or less "
            "moves every figure, so differences get no intervals or p-values."
        )
    return found + too_few_groups(predictions.groups) + empty_queues(predictions)


def wrong_column(predictions: Predictions, columns: str = "") -> list[str]:
    """Warn if the probabilities look like a model's confidence in its own answer.

    `columns` has the names of the outcome and of the probability, if they are known.
    """
    p = predictions.p
    flags = "give `evaluate` the flags --correct and --confidence"
    if len(p) >= 5 and p.min() >= 0.5:
        return [
            "No probability is below 0.5, so this column is probably the confidence in "
            "the predicted class, and these results are then wrong. Give the positive "
            "class's probability: the confidence where the prediction is positive, and "
            "1 minus it elsewhere. If the outcome says whether the answer was right, "
            f"{flags}."
        ]
    # The largest of up to five probabilities is at least a fifth.
    has_floor = len(p) >= 100 and p.min() >= 0.2 and p.max() >= 0.99
    if has_floor or _OF_ANSWERS.search(columns):
        return [
            "This column looks like a model's confidence in its answer. If the outcome "
            "says whether it was right, these results are not the usual risk and "
            f"coverage: {flags}."
        ]
    return []


def empty_queues(predictions: Predictions) -> list[str]:
    """Warn of each class that no one is predicted to be."""
    return [
        f"No one is predicted {name} at tau = {predictions.tau:.3g}, so that queue is "
        "empty and class-conditioned rejection works on one queue only."
        for k, name in enumerate(("negative", "positive"))
        if k not in predictions.predicted
    ]


def worse_than_chance(method: Method, cases: Predictions) -> list[str]:
    """Name a method whose score is clearly higher for the right answers than for the
    wrong.
    """
    is_wrong = (cases.predicted != cases.y).astype(np.int64)
    if (area := _backward_area(is_wrong, method.scores(cases))) is None:
        return []
    return [
        f"{method.name} ranks clearly worse than chance (AUROC {area:.2f}): it defers "
        "the right answers first. If the column runs the other way, reverse its sign."
    ]


def _backward_area(y: Integers, score: Floats) -> float | None:
    """Give the AUROC, if it is clearly under a half."""
    negatives, positives = np.bincount(y, minlength=2)
    if not (negatives and positives):
        return None
    area = auroc(y, score)
    # The standard error of the area for a model that knows nothing.
    noise = np.sqrt((len(y) + 1) / (12 * negatives * positives))
    return None if area > min(0.45, 0.5 - 2 * noise) else area


def backwards(predictions: Predictions) -> list[str]:
    """Warn if the positives clearly have the lower probabilities."""
    if (area := _backward_area(predictions.y, predictions.p)) is None:
        return []
    return [
        f"The ranking is backwards (AUROC {area:.2f}): the positives have the lower "
        "probabilities, and these results are wrong. The column is probably the other "
        "class's probability, or the positive label is the other one."
    ]


def _miscalibrated(predictions: Predictions) -> list[str]:
    if (error := calibration_error(predictions)) is None:
        return []
    y = predictions.y
    p = predictions.p
    return [
        "The probabilities are miscalibrated: they miss the observed rate by "
        f"{error:.2f} on average (mean prediction {p.mean():.2f}, prevalence "
        f"{y.mean():.2f}). Setting tau to the prevalence assumes calibration, so "
        "recalibrate, or give your own threshold. That would not mend cut-offs: if "
        "these patients differ from those who set them, set the cut-offs on local "
        "patients."
    ]
