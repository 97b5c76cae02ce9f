"""The deferral methods: a score, and either one queue or a queue per predicted class
(CCR).
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks, extensions
from deferlab.checks import Floats, Integers
from deferlab.errors import InputError, UndefinedScoreError, listing, suggestion
from deferlab.predictions import Predictions
from deferlab.selective.ranking import TIE_DECIMALS, Ranking, without_noise
from deferlab.selective.scores import CLASS_SCORES, SCORES, miss_risk

RATES = tuple(step / 20 for step in range(17))
HEADLINE_RATE = 0.3
# With a queue for each class, a resample's cost grows with the square of their number.
MOST_QUEUES = 10


@dataclass(frozen=True, eq=False)
class Method:
    """A way to choose whom to defer: the highest scores go first.

    Parameters
    ----------
    name : str
        Names the method in tables.
    score : array, str or callable
        One value for each patient, or a function that makes them from a `Predictions`.
        A string is one of the paper's scores (`h_total`, `margin`, `h_tau`, `random`),
        a name in `Predictions.scores`, or a reference to a function, as
        `"module:function"`. A function is not shown the outcomes. If it returns a
        Series whose index is named `id`, the values are matched to the patients by
        their IDs.
    class_conditioned : bool, default=False
        Whether each predicted class is a queue of its own, and defers the same share.
    label : str, default=None
        Names the method in figures. If None, `name` does.

    Raises
    ------
    InputError
        If `name` is not text. A faulty score is refused when it is first used.

    Examples
    --------
    >>> from deferlab import defer
    >>> spread = Method("spread", [0.3, 0.1, 0.2, 0.4])
    >>> defer([0.01, 0.09, 0.12, 0.5], tau=0.1, rate=0.5, method=spread).tolist()
    [True, False, False, True]
    """

    name: str
    score: ArrayLike | str | Callable[[Predictions], ArrayLike]
    class_conditioned: bool = False
    label: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(
                "a Method takes its name first, as text, and then its score"
            )

    def scores(self, predictions: Predictions) -> Floats:
        """Give each patient's score. One that is NaN for anyone is refused."""
        if isinstance(self.score, str) and self.score in SCORES:
            return SCORES[self.score](predictions)
        place = f"the score of method {self.name!r}"
        values = checks.numbers(self._unchecked(predictions), place)
        values = checks.per_case(values, len(predictions), place)
        if (missing := np.isnan(values)).any():
            is_variance = isinstance(self.score, str) and self.score == "variance"
            raise UndefinedScoreError(
                f"{place} is NaN for {missing.sum()} patients, first in row "
                f"{missing.argmax()}"
                + (
                    ": a variance needs two predictions, so use more models"
                    if is_variance
                    else ""
                )
            )
        return values

    def sort_keys(self, predictions: Predictions) -> Floats:
        """Give the scores as they are compared, without the noise in computed ones.

        The paper's scores tie at 12 decimals, and other computed ones at 12 significant
        digits. An array ties only where it is equal.
        """
        scores = self.scores(predictions)
        if isinstance(self.score, str) and self.score in SCORES:
            return scores.round(TIE_DECIMALS)
        is_computed = isinstance(self.score, str) or callable(self.score)
        return without_noise(scores) if is_computed else scores

    def queues(self, predictions: Predictions) -> Integers:
        """Give the number of each patient's queue."""
        if self.class_conditioned:
            return predictions.predicted
        return np.zeros(len(predictions), np.int64)

    def ranking(
        self, predictions: Predictions, classes: Sequence[int] = (0, 1)
    ) -> Ranking:
        """Put the patients in order of deferral, to be counted by their true class.

        With one class, all are counted together.
        """
        place = np.searchsorted(classes, predictions.y).clip(max=len(classes) - 1)
        is_error = predictions.predicted != predictions.y
        # Each true class has two cells, which `CORRECT` and `ERRORS` pick from the
        # counts.
        cell = 2 * place + is_error
        keys = self.sort_keys(predictions)
        return Ranking(
            keys, self.queues(predictions), cell=cell, n_cells=2 * len(classes)
        )

    def _unchecked(self, predictions: Predictions) -> ArrayLike:
        if callable(self.score):
            return _in_order(self.score(predictions.without_outcomes()), predictions)
        if not isinstance(self.score, str):
            return self.score
        if self.score in predictions.scores:
            return predictions.scores[self.score]
        if self.score in CLASS_SCORES:
            return CLASS_SCORES[self.score](predictions)
        if self.score in POOLED_SCORES:
            raise UndefinedScoreError(f"these predictions have no {self.score}")
        check_score(self.name, self.score, predictions.scores)
        return _in_order(
            extensions.call(self.score, predictions.without_outcomes()), predictions
        )


def _in_order(values: ArrayLike, predictions: Predictions) -> ArrayLike:
    """Put scores that are indexed by ID in the patients' order, since `groupby` sorts
    the IDs.
    """
    if (
        not isinstance(values, pd.Series)
        or values.index.name != "id"
        or predictions.ids is None
    ):
        return values
    ids = pd.Index(predictions.ids)
    if values.index.equals(ids):
        return values
    if not (ids.is_unique and values.index.is_unique):
        raise InputError(
            "a score is indexed by `id`, and several rows share an ID: group the "
            "members by `case` instead"
        )
    return values.reindex(ids)


METHODS = {
    method.name: method
    for method in (
        Method("h_total", "h_total"),
        Method("margin", "margin"),
        Method("h_tau", "h_tau"),
        Method("random_ccr", "random", class_conditioned=True),
        Method("h_total_ccr", "h_total", class_conditioned=True),
        Method("h_tau_ccr", "h_tau", class_conditioned=True),
        Method("margin_ccr", "margin", class_conditioned=True),
    )
}
PROPOSED = "h_tau_ccr"
# These stand beside the methods in tables of decisions, so no added method may take
# their names.
NO_DEFERRAL = "none"
CUTOFFS = "cutoffs"
FLAG_ALL = "flag_all"
CLEAR_ALL = "clear_all"
RESERVED = (*METHODS, NO_DEFERRAL, CUTOFFS, FLAG_ALL, CLEAR_ALL)
# margin_ccr defers the same patients as h_tau_ccr.
COMPARED = tuple(name for name in METHODS if name != "margin_ccr")
# The scores that pooling stores beside the mean.
POOLED_SCORES = ("variance", "c_sum", "n_predictions")
_CLASS_METHODS = {
    method.name: method
    for method in (
        *(Method(name, score) for name, score in CLASS_SCORES.items()),
        *(
            Method(f"{name}_ccr", score, class_conditioned=True)
            for name, score in CLASS_SCORES.items()
        ),
        Method("miss_risk", miss_risk),
    )
}


def class_methods(predictions: Predictions, own: Sequence[Method] = ()) -> list[Method]:
    """List the methods that suit any number of classes, with the user's `own` among
    them.
    """
    methods = [*(_CLASS_METHODS[name] for name in CLASS_SCORES), *own]
    if predictions.n_classes <= MOST_QUEUES:
        methods += [
            Method(f"{method.name}_ccr", method.score, class_conditioned=True)
            for method in methods
        ]
    if predictions.critical:
        methods.append(_CLASS_METHODS["miss_risk"])
    return methods


def methods_for(
    predictions: Predictions, methods: Iterable[str | Method] | None
) -> list[Method]:
    """Give the methods that a caller chose, or else the usual ones for this many
    classes.
    """
    if methods is not None:
        return as_methods(methods)
    return (
        as_methods(COMPARED)
        if predictions.n_classes == 2
        else class_methods(predictions)
    )


def divide_by_defined(
    methods: Iterable[Method], predictions: Predictions
) -> tuple[list[Method], dict[str, str]]:
    """Give the methods that can score these predictions, and why each of the others
    cannot.
    """
    defined = []
    reasons = {}
    for method in methods:
        try:
            method.scores(predictions)
        except UndefinedScoreError as error:
            reasons[method.name] = str(error)
        else:
            defined.append(method)
    return defined, reasons


def as_method(method: str | Method) -> Method:
    """Look up a method's name. An unknown one is refused."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        raise InputError(f"a method is a name or a Method, not {type(method).__name__}")
    known = METHODS | _CLASS_METHODS
    if method not in known:
        raise InputError(f"unknown method {method!r}: choose from {', '.join(known)}")
    return known[method]


def as_methods(methods: Iterable[str | Method] | Method) -> list[Method]:
    """Look up several methods, each once. Two with one name are refused."""
    listed = [methods] if isinstance(methods, str | Method) else methods
    chosen = list(dict.fromkeys(map(as_method, listed)))
    names = [method.name for method in chosen]
    if not names:
        raise InputError("give at least one method")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two methods are named {repeated[0]!r}")
    return chosen


def named_methods(
    names: Iterable[str], added: Iterable[Mapping[str, Any]]
) -> list[Method]:
    """Look up some methods among the paper's and the entries of the config's
    `methods`.
    """
    known = METHODS | {entry["name"]: Method(**entry) for entry in added}
    return [known[name] for name in dict.fromkeys(names)]


def check_score(method: str, score: str, stored: Iterable[str]) -> None:
    """Refuse a score that is not the paper's, a stored one, or a function that can be
    imported.
    """
    known = [*SCORES, *CLASS_SCORES, *stored]
    if score in known:
        return
    if ":" not in score:
        raise InputError(
            f"method {method!r} has the unknown score "
            f"{score!r}{suggestion(score, known)}: choose from {listing(known)}, or "
            "name a function as 'module:function'"
        )
    if not callable(extensions.load(score)):
        raise InputError(
            f"the score of method {method!r}, {score!r}, is not a function"
        )
