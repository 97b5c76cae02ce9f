"""`deferlab.decompose`: the per-class analysis of anyone's posterior samples."""

import warnings
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.errors import InputError
from deferlab.perclass import inputs
from deferlab.perclass.scores import Advice, advise, case_scores, decomposed
from deferlab.perclass.study import Study, study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.class_order import refuse_misordered
from deferlab.storage import PathLike, write_csv, written_together

# All that a run with labels writes, beside scores.csv.
STUDY_FILES = (
    "report.html",
    *(f"{field.name}.csv" for field in fields(Study)),
    *(f"tables/{name}.{x}" for name in ("policies", "areas") for x in ("md", "tex")),
    *(
        f"figures/{n}.{x}"
        for n in ("policy_curves", "signatures", "cbec_pairs")
        for x in ("pdf", "png")
    ),
)


class Decomposition(pd.DataFrame):
    """A data frame of scores, one row per case, with `advice` and, given labels, a `study`."""

    _metadata = ["advice", "study"]  # noqa: RUF012 (pandas' way to declare attributes)
    advice: Advice
    study: Study | None

    @property
    def _constructor(self) -> type["Decomposition"]:
        """Makes pandas pass `advice` and `study` on to the frames that it derives."""
        return Decomposition

    def write(self, folder: PathLike) -> None:
        """`scores.csv` and, given labels, the study's tables and `report.html`."""
        earlier = STUDY_FILES if Path(folder, "scores.csv").exists() else ()
        with written_together(folder, outdated=earlier) as scratch:
            write_csv(self, scratch / "scores.csv")
            if self.study is not None:
                from deferlab.report.per_class_page import write_page

                self.study.write(scratch)
                write_page("Uncertainty by class", self.study, self.advice, scratch / "report.html")


def decompose(
    members: ArrayLike,
    *,
    critical: Sequence[int] | None = None,
    labels: ArrayLike | None = None,
    ddof: int = 0,
    resamples: int = 1000,
    seed: int = 42,
) -> Decomposition:
    """Split each case's epistemic uncertainty by class.

    A warning says when a class's probabilities are too skewed for its C_k to be trusted.

    Parameters
    ----------
    members : array of shape (members, cases, classes)
        Probabilities, from an ensemble or from samples of a posterior.
    critical : sequence of int, default=None
        The classes that must not be missed. One boolean for each class will also do.
    labels : array of shape (cases,), default=None
        The true classes, counted from 0. They add a comparison of the deferral policies.
    ddof : 0 or 1, default=0
        Of the variance over the members.
    resamples : int, default=1000
    seed : int, default=42
        Seeds the bootstrap of that comparison.

    Returns
    -------
    DataFrame
        One row for each case, with the columns that docs/decompose.md defines. Its `advice` names
        a policy, its `study` holds the comparison, and `write(folder)` saves them all.

    Examples
    --------
    >>> scores = decompose([[[0.8, 0.2]], [[0.6, 0.4]]], critical=[1])
    >>> round(1 / scores["c_sum"].item()), scores.advice.policy
    (42, 'c_crit_max')
    """
    array = inputs.member_array(members)
    _, n_cases, n_classes = array.shape
    chosen = inputs.critical_classes(critical, n_classes)
    swapped = inputs.swapped_axes(array)
    if labels is not None and np.shape(labels) == (len(array),) != (n_cases,):
        raise InputError(
            f"there are {len(array)} labels, {len(array)} members and {n_cases} cases, so the axes "
            "look swapped: they must be members x cases x classes"
        )
    label = None if labels is None else checks.class_labels(labels, n_cases, n_classes)
    bootstrap = Bootstrap(resamples, seed)
    if ddof not in (0, 1):
        raise InputError(f"ddof must be 0 or 1, not {ddof}")

    scores = case_scores(array, chosen, ddof)
    predictions = decomposed(scores, n_classes, label=label, critical=tuple(chosen))
    result = Decomposition(scores)
    result.advice = advise(predictions)
    if label is not None:
        refuse_misordered(predictions.probabilities, label)
    result.advice.warnings[:0] = swapped
    result.study = None if label is None else study(predictions, bootstrap)
    for warning in result.advice.warnings:
        warnings.warn(warning, stacklevel=2)
    return result
