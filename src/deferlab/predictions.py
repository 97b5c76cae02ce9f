"""The one form that predictions take, whether an ensemble's, a user's or a
network's.
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.errors import InputError, UndefinedScoreError
from deferlab.pooled_sources import PooledSources
from deferlab.storage import PathLike, read_parquet, stored_notes, write_parquet


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each case's class probabilities, with all else that is known of the cases.

    With two classes, `Predictions.binary` builds one from the positive class's
    probability. `Predictions.read` opens a file in the workflow's `pooled` folder. The
    arrays are read-only. Besides its fields it has `predicted` and, with two classes,
    `p` and `tau`. Pooled predictions also have `members` and `features`, which are read
    when they are first used.

    Parameters
    ----------
    probabilities : array of shape (cases, classes)
        Each case's probability of each class.
    thresholds : array of shape (classes,), default=None
        A case is given the class whose probability is highest relative to its
        threshold. They sum to 1, and with two classes are `1 - tau` and `tau`. If None,
        a case is given its most probable class.
    label : array of shape (cases,), default=None
        The true classes, counted from 0.
    scores : dict of arrays, default={}
        Named values, one for each case, by which a `Method` can defer.
    ids : array of shape (cases,), default=None
        What each case is called.
    groups : array of shape (cases,), default=None
        Cases of one group, such as one patient's rows, are resampled together.
    name : str, default=""
        The name of the data set.
    classes : tuple of str, default=()
        The names of the classes.
    critical : tuple of int, default=()
        The classes that must not be missed.
    notes, warnings : tuple of str, default=()
        Sentences about the data, for a report.
    untested : int, default=0
        How many cases of the data set have no prediction, because they fell in no test
        set.
    subgroups : dict of arrays, default={}
        Each case's level in the columns, such as sex, that results are reported by.
    load_members, load_features : callable, default=None
        Functions without arguments that give the frames `members` and `features`.

    Raises
    ------
    InputError
        If a row of `probabilities` does not sum to 1, or if another array does not fit.

    Examples
    --------
    >>> Predictions.binary([0.05, 0.1, 0.4], tau=0.1).predicted.tolist()
    [0, 1, 1]
    >>> Predictions([[0.6, 0.3, 0.1]], thresholds=[0.8, 0.15, 0.05]).predicted.tolist()
    [2]
    """

    probabilities: Floats
    thresholds: Floats | None = None
    label: Integers | None = None
    scores: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    ids: NDArray[Any] | None = None
    groups: NDArray[Any] | None = None
    name: str = ""
    classes: tuple[str, ...] = ()
    critical: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    untested: int = 0
    subgroups: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    load_members: Callable[[], pd.DataFrame] | None = field(default=None, repr=False)
    load_features: Callable[[], pd.DataFrame] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        probabilities = checks.class_probabilities(self.probabilities)
        n_cases, n_classes = probabilities.shape
        checked: dict[str, Any] = {"probabilities": probabilities}
        if self.thresholds is not None:
            checked["thresholds"] = checks.class_thresholds(self.thresholds, n_classes)
        if self.label is not None:
            checked["label"] = checks.class_labels(self.label, n_cases, n_classes)
        for name in ("ids", "groups"):
            if (values := getattr(self, name)) is not None:
                checked[name] = checks.per_case(values, n_cases, name)
        for name, array in checked.items():
            object.__setattr__(self, name, _read_only(array))
        for named, kind in (("scores", "score"), ("subgroups", "subgroup column")):
            columns = {
                name: _read_only(
                    checks.per_case(values, n_cases, f"the {kind} {name!r}")
                )
                for name, values in getattr(self, named).items()
            }
            object.__setattr__(self, named, columns)

    @classmethod
    def binary(
        cls, p: ArrayLike, tau: float, y: ArrayLike | None = None, **fields: Any
    ) -> Self:
        """Make predictions of two classes, from the positive class's probabilities.

        Parameters
        ----------
        p : array
            Probabilities of the positive class.
        tau : float
            The decision threshold.
        y : array of 0 and 1, default=None
            The outcomes.
        **fields
            Any other parameters of `Predictions`.

        Returns
        -------
        Predictions

        Raises
        ------
        InputError
            If `p` does not hold probabilities, or if `y` does not fit it.
        """
        p = checks.predictions(p)
        tau = checks.threshold(tau)
        label = None if y is None else checks.outcomes(y, len(p))
        return cls(
            np.column_stack([1 - p, p]), np.array([1 - tau, tau]), label, **fields
        )

    def __len__(self) -> int:
        return len(self.probabilities)

    @property
    def n_classes(self) -> int:
        """The number of classes."""
        return self.probabilities.shape[1]

    @property
    def p(self) -> Floats:
        """The probability of the positive class."""
        self._require_two_classes()
        return self.probabilities[:, 1]

    @property
    def tau(self) -> float:
        """The probability from which a case is predicted positive."""
        self._require_two_classes()
        return 0.5 if self.thresholds is None else float(self.thresholds[1])

    @property
    def y(self) -> Integers:
        """The true classes, for work that cannot do without them."""
        if self.label is None:
            raise InputError("these predictions have no outcomes: give `y` or `label`")
        return self.label

    @property
    def relative(self) -> Floats:
        """Each probability over its class's threshold.

        A class whose threshold is 0 gets 0.
        """
        if self.thresholds is None:
            return self.probabilities
        return self.probabilities / np.where(
            self.thresholds > 0, self.thresholds, np.inf
        )

    @cached_property
    def predicted(self) -> Integers:
        """Each case's predicted class."""
        if self.thresholds is None:
            return _read_only(self.probabilities.argmax(axis=1))
        # A tie goes to the higher class, which makes the rule for two classes exactly p
        # >= tau.
        return _read_only(self.n_classes - 1 - self.relative[:, ::-1].argmax(axis=1))

    @property
    def members(self) -> pd.DataFrame:
        """A row for each prediction of each member: its `id`, `model`, `split` and
        `probability`.

        The frame's index, `case`, is the patient's place in these predictions.
        """
        if self.load_members is None:
            raise UndefinedScoreError("these predictions have no members")
        return self.load_members()

    @property
    def features(self) -> pd.DataFrame:
        """A row of features for each patient, in order. Blanks are not filled in."""
        if self.load_features is None:
            raise UndefinedScoreError("these predictions have no features")
        return self.load_features()

    def without_outcomes(self) -> Predictions:
        """Give these predictions as a score may see them, which is without the true
        classes.
        """
        hidden = object.__new__(_WithoutOutcomes)
        vars(hidden).update(
            {name: value for name, value in vars(self).items() if name != "label"}
        )
        return hidden

    def by_class(self, score: str) -> Floats:
        """Give a score that each class has, such as `c`, as cases x classes."""
        return np.array([self.scores[f"{score}_{k}"] for k in range(self.n_classes)]).T

    def write(self, path: PathLike, tau: float, **metadata: Any) -> None:
        """Store an ensemble's pooled predictions, with their data set's threshold."""
        # The scores of a per-class study hold each class's mean already.
        mean = {} if "mean_0" in self.scores else {"mean": self.p}
        group = {} if self.groups is None else {"group": self.groups}
        columns = {"id": self.ids, "label": self.label, **mean, **self.scores, **group}
        described = {
            "name": self.name,
            "tau": tau,
            "classes": list(self.classes),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
            "critical": list(self.critical),
            "untested": self.untested,
        }
        if self.subgroups:
            described["subgroups"] = list(self.subgroups)
        write_parquet(
            pd.DataFrame({**columns, **self.subgroups}), path, described | metadata
        )

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Open a file that the workflow pooled.

        Parameters
        ----------
        path : path
            A Parquet file in the folder `pooled` of some results.

        Returns
        -------
        Predictions

        Raises
        ------
        InputError
            If the file holds something else, or if a later release wrote it.
        """
        table, stored = read_parquet(path)
        if "untested" not in stored:
            raise InputError(f"{path} is not a file of pooled predictions")
        columns = {name: column.to_numpy() for name, column in table.items()}
        notes, warnings = stored_notes(stored)
        label = columns.pop("label")
        fields = {
            "ids": columns.pop("id"),
            "groups": columns.pop("group", None),
            "name": stored["name"],
            "classes": tuple(stored["classes"]),
            "critical": tuple(stored["critical"]),
            "notes": notes,
            "warnings": warnings,
            "untested": stored["untested"],
            "subgroups": {
                name: columns.pop(name) for name in stored.get("subgroups", [])
            },
        }
        if "mean" not in table:
            means = table[[f"mean_{k}" for k in range(len(stored["classes"]))]]
            return cls(means.to_numpy(), label=label, scores=columns, **fields)
        p = columns.pop("mean")
        if "n_predictions" in columns:
            columns["c_sum"] = binary_c_sum(
                p, columns["variance"], columns["n_predictions"]
            )
        if "sources" in stored:
            sources = PooledSources(path, stored["sources"], table)
            fields |= {
                "load_members": sources.members,
                "load_features": sources.features,
            }
        return cls.binary(p, stored["tau"], label, scores=columns, **fields)

    def _require_two_classes(self) -> None:
        if self.n_classes != 2:
            raise InputError(
                f"this needs two classes, and the predictions have {self.n_classes}"
            )


class _WithoutOutcomes(Predictions):
    @property
    def label(self) -> Integers:
        raise InputError(
            "a score cannot use the outcomes (`label` or `y`): they are unknown when a "
            "patient is deferred, so a score that saw them would win unfairly"
        )

    def __repr__(self) -> str:
        return f"Predictions of {len(self)} cases, without their outcomes"


def as_predictions(
    p: ArrayLike | Predictions | None,
    tau: float | None,
    y: ArrayLike | Predictions | None = None,
) -> Predictions:
    """Take a public function's arrays, or one `Predictions` in their place."""
    if isinstance(y, Predictions) and p is None and tau is None:
        return y
    if isinstance(p, Predictions) and y is None and tau is None:
        return p
    if isinstance(p, Predictions) or isinstance(y, Predictions) or p is None:
        raise InputError(
            "give either the arrays and tau, or one Predictions in their place"
        )
    if tau is None and np.ndim(p) == 2 and np.shape(p)[1] > 2:
        return Predictions(np.asarray(p), label=None if y is None else np.asarray(y))
    return Predictions.binary(p, checks.threshold(tau), y)


def binary_c_sum(p: Floats, variance: Floats, n_predictions: Integers) -> Floats:
    """Give the sum of C for two classes: var / (2 p (1 - p)), with var at ddof 0."""
    scale = 2 * p * (1 - p)
    spread = variance * (n_predictions - 1) / n_predictions
    return np.nan_to_num(spread / np.where(scale > 0, scale, np.nan))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Give a view that cannot be written, so the caller's own array stays writable."""
    view = array.view()
    view.flags.writeable = False
    return view
