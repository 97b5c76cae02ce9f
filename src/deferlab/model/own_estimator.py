"""A user's own classifier or pipeline, which is given a data frame and does its own
encoding.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.data.feature_schema import Feature
from deferlab.errors import InputError, listing, one_line
from deferlab.files.table import Table
from deferlab.model.stored_rows import find_stored_rows, forget_weights


@dataclass(frozen=True, kw_only=True)
class FrameColumn:
    """How to turn one feature back into a column like that of the user's own frame."""

    name: str
    # For a category, the user's own value for each code, and the type of their column.
    values: Sequence[Any] | None = None
    dtype: str = "float64"
    # An estimator may fail on what it never met, so that is replaced by `fill`.
    met_blanks: bool = False
    met_codes: Sequence[int] = ()
    fill: float = 0.0

    @classmethod
    def of(cls, feature: Feature, table: Table) -> Self:
        """Learn how the user's table writes a feature."""
        if feature.levels is None:
            return cls(name=feature.name)
        cells = table.cells[table.find(feature.name)]
        codes = feature.read(table)
        spellings = cells.astype(object).map(_plain, na_action="ignore").astype(object)
        values = [
            _commonest(spellings[codes == code], default=level)
            for code, level in enumerate(feature.levels)
        ]
        dtype = str(cells.dtype) if cells.dtype.kind in "Obiuf" else "str"
        if cells.dtype.kind in "biu" and np.isnan(codes).any():
            # Such a column has no way to write a blank.
            dtype = "object"
        return cls(name=feature.name, values=values, dtype=dtype)

    def having_met(self, column: Floats) -> Self:
        """Record what the training rows hold, and their median or mode."""
        filled = pd.Series(column).dropna()
        met = replace(self, met_blanks=len(filled) < len(column))
        if filled.empty:
            return met
        if self.values is None:
            return replace(met, fill=float(filled.median()))
        codes = sorted(filled.astype(int).unique().tolist())
        return replace(met, met_codes=codes, fill=float(filled.mode()[0]))

    def restore(self, column: Floats) -> pd.Series:
        """Give the column as the estimator expects it."""
        is_blank = np.isnan(column)
        is_met = (
            np.isin(column, self.met_codes) if self.values is not None else ~is_blank
        )
        column = np.where(is_met | (is_blank & self.met_blanks), column, self.fill)
        if self.values is None:
            return pd.Series(column)
        # The code -1 takes the last place, which is the blank.
        codes = np.nan_to_num(column, nan=-1).astype(int)
        cells = np.array([*self.values, np.nan], object)[codes]
        dtype = (
            pd.CategoricalDtype(self.values) if self.dtype == "category" else self.dtype
        )
        return pd.Series(cells, dtype=object).astype(dtype)


@dataclass(frozen=True, eq=False)
class OwnEstimator:
    """An estimator, with the columns of the frame that it takes."""

    estimator: Any
    columns: Sequence[FrameColumn]
    n_trained: int = 0

    @classmethod
    def of(cls, estimator: Any, schema: Sequence[Feature], table: Table) -> Self:
        """Take a classifier that has yet to be fitted. Anything else is refused."""
        from sklearn.base import is_classifier
        from sklearn.frozen import FrozenEstimator

        if not hasattr(estimator, "get_params") or isinstance(estimator, type):
            raise InputError(
                "estimator must be a scikit-learn classifier or pipeline, not "
                f"{estimator!r}"
            )
        if not is_classifier(estimator):
            raise InputError(
                f"estimator must be a classifier, and {estimator!r} is none"
            )
        if any(
            isinstance(each, FrozenEstimator)
            for each in [estimator, *estimator.get_params().values()]
        ):
            raise InputError(
                "a frozen estimator may have trained on the patients who are held "
                "back, so no limit would hold: pass it unfitted, or give its "
                "predictions to `find_cutoffs`"
            )
        return cls(estimator, [FrameColumn.of(feature, table) for feature in schema])

    @classmethod
    def from_record(cls, estimator: Any, columns: Sequence[Mapping[str, Any]]) -> Self:
        """Join a stored estimator with what `as_record` gave."""
        return cls(estimator, [FrameColumn(**column) for column in columns])

    def as_record(self) -> list[dict[str, Any]]:
        """Give the columns as they are stored."""
        return [asdict(column) for column in self.columns]

    def fitted_on(self, values: Floats, label: Integers, *, seed: int) -> Self:
        """Fit a copy of the estimator.

        One that gives no probabilities is calibrated.
        """
        from sklearn.base import clone
        from sklearn.calibration import CalibratedClassifierCV

        estimator = clone(self.estimator)
        unseeded = [
            key
            for key, value in estimator.get_params().items()
            if key.rpartition("__")[2] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        if not hasattr(estimator, "predict_proba"):
            estimator = CalibratedClassifierCV(estimator, cv=3, ensemble=False)
        columns = [
            column.having_met(each)
            for column, each in zip(self.columns, values.T, strict=True)
        ]
        fitted = replace(
            self, estimator=estimator, columns=columns, n_trained=len(label)
        )
        try:
            estimator.fit(fitted.frame(values), label)
        except Exception as error:
            raise InputError(
                "your estimator failed on the features "
                f"{listing(each.name for each in columns)}: {one_line(error)}"
            ) from error
        forget_weights(estimator)
        return fitted

    def frame(self, values: Floats) -> pd.DataFrame:
        """Give rows of features as a data frame."""
        pairs = zip(self.columns, values.T, strict=True)
        return pd.DataFrame(
            {column.name: column.restore(each) for column, each in pairs}
        )

    def predict_proba(self, values: Floats) -> Floats:
        """Give the probabilities of the two classes."""
        return np.asarray(self.estimator.predict_proba(self.frame(values)), float)

    def refuse_stored_rows(self) -> None:
        """Refuse an estimator of which any step keeps patients."""
        if part := find_stored_rows(self.estimator, self.n_trained):
            raise InputError(
                f"the model is not saved, because {part} keeps the training patients, "
                "whom its file would give away: replace it with one that does not"
            )


def _plain(cell: Any) -> Any:
    """Give a cell as a value that JSON can hold."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return cell if isinstance(cell, str | int | float) else str(cell)


def _commonest(spellings: pd.Series, default: str) -> Any:
    counts = spellings.value_counts()
    winners = counts.index[counts == counts.max()].tolist()
    return min(winners, key=str, default=default)
