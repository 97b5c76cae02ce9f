"""`deferlab.decompose`: the per-class analysis of anyone's posterior samples."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from deferlab.errors import InputError
from deferlab.perclass import inputs
from deferlab.perclass.advice import Advice, advise
from deferlab.perclass.scores import case_scores
from deferlab.perclass.study import Study, study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.storage import PathLike, write_csv


class Decomposition(pd.DataFrame):
    """A data frame of scores, one row per case, with `advice` and, given labels, a `study`."""

    _metadata = ["advice", "study"]  # noqa: RUF012 (pandas' way to declare attributes)
    advice: Advice
    study: Study | None

    def write(self, folder: PathLike) -> None:
        """`scores.csv` and, given labels, the study's tables and `report.html`."""
        if self.study is not None:
            from deferlab.report.per_class_page import write_page

            self.study.write(folder)
            write_page("Uncertainty by class", self.study, self.advice, Path(folder, "report.html"))
        write_csv(self, Path(folder, "scores.csv"))


def decompose(
    members: ArrayLike,
    *,
    critical: Sequence[int] | None = None,
    labels: ArrayLike | None = None,
    ddof: int = 0,
    resamples: int = 1000,
    seed: int = 42,
) -> Decomposition:
    """Split each case's epistemic uncertainty by class, from members x cases x classes.

    The scores of critical classes appear only if `critical` names some. A warning says when a
    class's probabilities are too skewed for its C_k to be trusted.

    >>> scores = decompose([[[0.8, 0.2]], [[0.6, 0.4]]], critical=[1])
    >>> round(1 / scores["c_sum"].item()), scores.advice.policy
    (42, 'c_crit_max')
    """
    array = inputs.member_array(members)
    _, n_cases, n_classes = array.shape
    chosen = inputs.critical_classes(critical, n_classes)
    label = None if labels is None else inputs.class_labels(labels, n_cases, n_classes)
    bootstrap = Bootstrap(resamples, seed)
    if ddof not in (0, 1):
        raise InputError(f"ddof must be 0 or 1, not {ddof}")

    scores = case_scores(array, chosen, ddof)
    result = Decomposition(scores)
    result.advice = advise(scores, chosen, [str(k) for k in range(n_classes)])
    result.study = None if label is None else study(scores, label, chosen, bootstrap)
    for warning in result.advice.warnings:
        warnings.warn(warning, stacklevel=2)
    return result
