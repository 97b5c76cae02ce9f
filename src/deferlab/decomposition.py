"""`deferlab.decompose`: the per-class analysis of anyone's posterior samples."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.errors import InputError, about
from deferlab.perclass import inputs
from deferlab.perclass.findings import Findings, confusion_if_drawn
from deferlab.perclass.scores import Advice, advise, case_scores, decomposed
from deferlab.perclass.shift import Shift
from deferlab.perclass.study import Study, study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.class_order import refuse_misordered
from deferlab.storage import PathLike, write_csv, written_together

_FIGURES = (
    "agreement",
    "skewness",
    "confusion",
    "policy_curves",
    "signatures",
    "profiles",
    # Before release 0.3.0, this figure stood in the place of `confusion`.
    "cbec_pairs",
    "shift_scores",
    "shift_terms",
)
_TABLES = ("policies", "areas", "shift_detection")
# All that a folder of results may hold. None may outlast the run that made it.
FILES = (
    "scores.csv",
    "report.html",
    "confusion.csv",
    "shift.csv",
    *(f"{field.name}.csv" for field in fields(Study)),
    *(f"tables/{name}.{suffix}" for name in _TABLES for suffix in ("md", "tex")),
    *(f"figures/{name}.{suffix}" for name in _FIGURES for suffix in ("pdf", "png")),
)


class Decomposition(pd.DataFrame):
    """A data frame of scores, with one row for each case, and what was found from
    them.
    """

    _metadata = ["_findings"]  # noqa: RUF012 (pandas' way to declare attributes)
    _findings: Findings

    @property
    def _constructor(self) -> type[Decomposition]:
        """Make pandas pass the findings on to the frames that it derives."""
        return Decomposition

    @property
    def advice(self) -> Advice:
        """The recommended `policy`, its `reason`, and any `warnings`."""
        return self._findings.advice

    @property
    def study(self) -> Study | None:
        """The tables that compare the policies, or None without labels."""
        return self._findings.study

    @property
    def detection(self) -> pd.DataFrame | None:
        """Each score's `auroc` and `ratio` for the shifted cases, or None without
        any.
        """
        shift = self._findings.shift
        return None if shift is None else shift.table

    def write(self, folder: PathLike) -> None:
        """Write `scores.csv`, the tables that were found, and `report.html`.

        Parameters
        ----------
        folder : path
            It is made if it is absent. An earlier decomposition in it is replaced.

        Raises
        ------
        InputError
            If the folder holds a report of something else.
        """
        from deferlab.report.per_class_page import write_page

        refuse_another_report(folder)
        findings = self._findings
        earlier = FILES if Path(folder, "scores.csv").exists() else ()
        with written_together(folder, outdated=earlier) as scratch:
            write_csv(self, scratch / "scores.csv")
            write_csv(findings.confusion, scratch / "confusion.csv")
            if findings.study:
                findings.study.write(scratch)
            if findings.shift:
                write_csv(findings.shift.table, scratch / "shift.csv")
            write_page("Uncertainty by class", findings, scratch / "report.html")


def refuse_another_report(folder: PathLike) -> None:
    """Refuse a folder whose `report.html` is not a decomposition's."""
    if Path(folder, "report.html").exists() and not Path(folder, "scores.csv").exists():
        raise InputError(
            f"{folder} holds another report.html, which would be lost: choose another "
            "folder"
        )


def decompose(
    members: ArrayLike,
    *,
    critical: Sequence[int] | None = None,
    labels: ArrayLike | None = None,
    shifted: ArrayLike | None = None,
    ddof: int = 0,
    resamples: int = 1000,
    seed: int = 42,
) -> Decomposition:
    """Split each case's epistemic uncertainty by class.

    A warning says when a class's probabilities are too skewed for its C_k to be
    trusted.

    Parameters
    ----------
    members : array of shape (members, cases, classes)
        Probabilities, from an ensemble or from samples of a posterior.
    critical : sequence of int, default=None
        The classes that must not be missed. One boolean for each class will also do.
    labels : array of shape (cases,), default=None
        The true classes, counted from 0. They add a comparison of the deferral
        policies.
    shifted : array of shape (members, other cases, classes), default=None
        The same members' probabilities for other cases, such as a new site's. They add
        how well each score tells those cases from the first ones.
    ddof : 0 or 1, default=0
        Of the variance over the members.
    resamples : int, default=1000
        The number of bootstrap resamples, which give the intervals and the p-values.
    seed : int, default=42
        Seeds the bootstrap of that comparison.

    Returns
    -------
    DataFrame
        One row for each case, with the columns that docs/decompose.md defines. Its
        `advice` names a policy, its `study` holds the comparison, and its `detection`
        has the result for the shifted cases. `write(folder)` saves them all.

    Raises
    ------
    InputError
        If an array does not hold probabilities, or the arrays and the labels do not
        fit.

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
            f"there are {len(array)} labels, {len(array)} members and {n_cases} cases, "
            "so the axes look swapped: they must be members x cases x classes"
        )
    label = None if labels is None else checks.class_labels(labels, n_cases, n_classes)
    bootstrap = Bootstrap(resamples, seed)
    if ddof not in (0, 1):
        raise InputError(f"ddof must be 0 or 1, not {ddof}")

    scores = case_scores(array, chosen, ddof)
    predictions = decomposed(scores, n_classes, label=label, critical=tuple(chosen))
    if label is not None:
        refuse_misordered(predictions.probabilities, label)
    shift = None
    if shifted is not None:
        with about("the shifted array"):
            of_shifted = case_scores(inputs.shifted_array(shifted, array), [], ddof)
        shift = Shift.of([(scores, of_shifted)], n_classes)
    advice = advise(predictions)
    result = Decomposition(scores)
    result._findings = Findings(
        cases=predictions,
        advice=advice._replace(warnings=swapped + advice.warnings),
        confusion=confusion_if_drawn([array], n_classes, ddof),
        study=None if label is None else study(predictions, bootstrap),
        shift=shift,
    )
    for warning in result.advice.warnings:
        warnings.warn(warning, stacklevel=2)
    return result
