"""Class-conditioned rejection as a scikit-learn estimator, for patients who come one at
a time.
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn import model_selection
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.config.cohort import HELD_BACK
from deferlab.errors import InputError
from deferlab.predictions import Predictions
from deferlab.rows import copied_rows
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW, Request
from deferlab.selective.holding_back import held_back
from deferlab.selective.ranking import TIE_DECIMALS, quotas
from deferlab.selective.scores import h_tau
from deferlab.selective.umbrella import find_cutoffs

# Ties can keep a cut-off from meeting its rate; a miss beyond this is worth a warning.
_RATE_TOLERANCE = 0.05


class SelectiveClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A binary classifier that predicts at the threshold tau, and says whom to defer.

    Parameters
    ----------
    estimator : classifier, default=None
        Logistic regression if None. One without `predict_proba` is Platt-calibrated.
    rate : float or (float, float), default=0.3
        The share to defer from each queue, or from the negative and from the positive
        one.
    tau : float, default=None
        The decision threshold. If None, the prevalence of the positive class.
    cv : int or splitter, default=5
        How the held-out predictions that meet `rate` are made. Limits do not use it.
    pos_label : default=None
        The positive class. If None, `classes_[1]`.
    random_state : int, default=0
        Seeds the folds, when `cv` is a number, and the choice of who is held back.
    missed, false_alarm : float, default=None
        Limits on the share of positives cleared and of negatives flagged, as in
        `find_cutoffs`. If either is given, they take the place of `rate`. A third of
        the patients of each class are then held back from training, and set the
        cut-offs.
    confidence : float, default=0.95
        The probability, over samples like this one, that both limits hold for new
        patients.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the data or, with limits, on the patients who were not held back.
    tau_ : float
        The decision threshold in use.
    cutoffs_ : ndarray of shape (2,)
        For the negative and the positive queue, the `h_tau` above which a patient is
        deferred.
    held_out_rates_ : ndarray of shape (2,)
        The share of each queue that its cut-off deferred; NaN for an empty queue.
    band_ : Cutoffs or None
        With limits, the probabilities `low` and `high` between which a patient is
        deferred. It then takes the place of the last two attributes.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(1000, weights=[0.9], flip_y=0, random_state=0)
    >>> model = SelectiveClassifier(rate=0.2).fit(X, y)
    >>> bool(model.tau_ == y.mean()), model.held_out_rates_.round(1).tolist()
    (True, [0.2, 0.2])
    """

    # For a pickle that lacks them.
    missed: float | None = None
    false_alarm: float | None = None
    confidence: float = 0.95

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        rate: float | tuple[float, float] = 0.3,
        tau: float | None = None,
        cv: Any = 5,
        pos_label: Any = None,
        random_state: int | None = 0,
        missed: float | None = None,
        false_alarm: float | None = None,
        confidence: float = 0.95,
    ) -> None:
        self.estimator = estimator
        self.rate = rate
        self.tau = tau
        self.cv = cv
        self.pos_label = pos_label
        self.random_state = random_state
        self.missed = missed
        self.false_alarm = false_alarm
        self.confidence = confidence

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train the estimator, and find where deferral starts.

        Parameters
        ----------
        X : array or DataFrame
            The features, as the wrapped estimator takes them.
        y : array
            Each row's class, of which there must be two.
        groups : array, default=None
            Each row's patient, whose rows then stay together.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `y` does not have two classes, or if there are too few patients to hold
            some out. With limits and without `groups`, also if rows are copies of
            others.
        """
        # X is the wrapped estimator's to check: it may want a data frame, text or NaN.
        validate_data(self, X, y, skip_check_array=True)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        self._check_classes()
        rates = checks.rate_per_queue(self.rate)
        prevalence = counts[self._positive] / counts.sum()
        self.tau_ = checks.threshold(prevalence if self.tau is None else self.tau)
        self.band_: Cutoffs | None = None
        if self.missed is not None or self.false_alarm is not None:
            self._fit_to_limits(X, y, groups)
            return self

        folds = self._folds(X, y, groups)
        self._fit_estimator(X, y)
        held_out = cross_val_predict(
            self._calibrated(), X, y, cv=folds, method="predict_proba"
        )
        queue, score = self._queue_and_score(held_out)
        cuts = [_cut(score[queue == k], rate) for k, rate in enumerate(rates)]
        self.cutoffs_, self.held_out_rates_ = np.array(cuts).T
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give the wrapped estimator's probabilities.

        Parameters
        ----------
        X : array or DataFrame
            The features, as the wrapped estimator takes them.

        Returns
        -------
        ndarray of shape (patients, 2)
            In the order of `classes_`.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give each patient's class.

        Parameters
        ----------
        X : array or DataFrame
            The features, as the wrapped estimator takes them.

        Returns
        -------
        ndarray
            The class that a decision stands for or, for the deferred, the class at tau.
        """
        probabilities = self.predict_proba(X)
        queue, _ = self._queue_and_score(probabilities)
        decision = self._decisions(probabilities)
        is_positive = np.where(decision == REVIEW, queue, decision == FLAG)
        return self.classes_[np.where(is_positive, self._positive, 1 - self._positive)]

    def defer(self, X: ArrayLike) -> Flags:
        """Choose whom to send to a clinician. No answer depends on the other patients.

        Parameters
        ----------
        X : array or DataFrame
            The features, as the wrapped estimator takes them.

        Returns
        -------
        ndarray of bool
            True for each patient who is deferred.
        """
        return self.decide(X) == REVIEW

    def decide(self, X: ArrayLike) -> NDArray[np.str_]:
        """Decide for each patient.

        Parameters
        ----------
        X : array or DataFrame
            The features, as the wrapped estimator takes them.

        Returns
        -------
        ndarray of str
            `clear`, `flag` or `review`.
        """
        return self._decisions(self.predict_proba(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self._estimator()).input_tags
        return tags

    @property
    def _positive(self) -> int:
        return (
            1
            if self.pos_label is None
            else self.classes_.tolist().index(self.pos_label)
        )

    def _estimator(self) -> BaseEstimator:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _calibrated(self) -> BaseEstimator:
        estimator = self._estimator()
        if hasattr(estimator, "predict_proba"):
            return estimator
        return CalibratedClassifierCV(estimator)

    def _fit_estimator(self, X: ArrayLike, y: Any) -> None:
        try:
            self.estimator_ = clone(self._calibrated()).fit(X, y)
        except ValueError:
            # Some estimators, such as XGBoost's, take no labels but 0 and 1.
            if self.classes_.tolist() == [0, 1]:
                raise
            self.estimator_ = clone(self._calibrated()).fit(
                X, np.searchsorted(self.classes_, y)
            )

    def _fit_to_limits(self, X: ArrayLike, y: Any, groups: ArrayLike | None) -> None:
        """Train on some of the patients, and set the cut-offs on the others."""
        Request.checked(
            missed=self.missed, false_alarm=self.false_alarm, confidence=self.confidence
        )
        X, y = indexable(X, y)
        label = (y == self.classes_[self._positive]).astype(np.int64)
        if groups is None and (copies := copied_rows(_as_table(X), label)):
            raise InputError(
                f"{copies:,} of the {len(y):,} rows are copies of others, so the "
                "limits would not hold: remove the copies, or pass each row's patient "
                "to `fit` as `groups`"
            )
        patient = checks.groups(groups, len(y))
        shuffled = check_random_state(self.random_state).permutation(patient.max() + 1)
        patient = shuffled[patient]
        is_held = held_back(label, patient, share=HELD_BACK)
        if len(set(label[is_held])) < 2 or len(set(label[~is_held])) < 2:
            raise InputError(
                "limits need at least two patients of each class, to hold some back"
            )

        self._fit_estimator(_safe_indexing(X, np.flatnonzero(~is_held)), y[~is_held])
        held = self.estimator_.predict_proba(_safe_indexing(X, np.flatnonzero(is_held)))
        self.band_ = find_cutoffs(
            label[is_held],
            held[:, self._positive],
            missed=self.missed,
            false_alarm=self.false_alarm,
            confidence=self.confidence,
            groups=patient[is_held],
            tau=self.tau_,
        )

    def _check_classes(self) -> None:
        if (count := len(self.classes_)) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {count} class(es)."
            )
        if self.pos_label is not None and self.pos_label not in self.classes_.tolist():
            raise InputError(
                f"pos_label {self.pos_label!r} is not one of {self.classes_.tolist()}"
            )

    def _folds(self, X: ArrayLike, y: Any, groups: ArrayLike | None) -> list[Any]:
        """Make the folds, and refuse any that would train on one class."""
        unit = (
            np.arange(len(y))
            if groups is None
            else checks.per_case(groups, len(y), "groups")
        )
        counts = [len(set(unit[y == label])) for label in self.classes_]
        sizes = zip(self.classes_.tolist(), counts, strict=True)
        held = " and ".join(f"{n} of class {k!r}" for k, n in sizes)
        units = "samples" if groups is None else "groups"
        cause = f"there are too few {units} to hold some out: {held}"
        splitter = self.cv
        if isinstance(self.cv, int | np.integer):
            kind = StratifiedKFold if groups is None else StratifiedGroupKFold
            splitter = kind(self.cv, shuffle=True, random_state=self.random_state)
            n_splittable = max(counts) if groups is None else len(set(unit))
            if min(counts) < 2 or n_splittable < self.cv:
                raise InputError(f"{cause}, for {self.cv} folds")
        folds = list(
            model_selection.check_cv(splitter, y, classifier=True).split(X, y, groups)
        )
        if any(len(np.unique(y[train])) < 2 for train, _ in folds):
            raise InputError(f"{cause}, and one fold would train on a single class")
        return folds

    def _decisions(self, probabilities: Floats) -> NDArray[np.str_]:
        if band := getattr(self, "band_", None):
            return band.decide(probabilities[:, self._positive])
        queue, score = self._queue_and_score(probabilities)
        return np.select(
            [score > self.cutoffs_[queue], queue == 1], [REVIEW, FLAG], CLEAR
        )

    def _queue_and_score(self, probabilities: Floats) -> tuple[Integers, Floats]:
        predictions = Predictions.binary(probabilities[:, self._positive], self.tau_)
        return predictions.predicted, h_tau(predictions.p, self.tau_).round(
            TIE_DECIMALS
        )


def _as_table(X: Any) -> pd.DataFrame:
    """Give whatever the estimator takes as a table, in which equal rows are equal."""
    if issparse(X):
        rows = X.tolil()
        return pd.DataFrame({"columns": rows.rows, "values": rows.data}).map(str)
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(np.asarray(X).reshape(len(X), -1))
    return X.apply(lambda column: column.map(str) if column.dtype == object else column)


def _cut(scores: Floats, rate: float) -> tuple[float, float]:
    """Give the cut-off nearest the quota that parts no equal scores, and its rate."""
    if not len(scores):
        warnings.warn(
            "A queue was empty in the held-out folds, so it defers everyone",
            stacklevel=3,
        )
        return -np.inf, np.nan
    values, counts = np.unique(scores, return_counts=True)
    cutoffs = np.r_[np.inf, (values[:0:-1] + values[-2::-1]) / 2, -np.inf]
    deferred = np.r_[0, counts[::-1].cumsum()]
    miss = np.abs(deferred - quotas([rate], len(scores)))
    reached = deferred[miss.argmin()] / len(scores)
    if miss.min() > _RATE_TOLERANCE * len(scores):
        warnings.warn(
            f"Tied scores make a queue defer {reached:.0%}, not {rate:.0%}",
            stacklevel=3,
        )
    return cutoffs[miss.argmin()], reached
