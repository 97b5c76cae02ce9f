"""`deferlab.fit`: from a table of past patients to a model that holds its own rule."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.config import cohort_entry, resolve
from deferlab.config.cohort import HELD_BACK
from deferlab.data.cases import MAX_ROWS
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import feature_schema
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import InputError
from deferlab.files.reading import check_size, from_frame
from deferlab.files.table import Table
from deferlab.model.examination import Examination
from deferlab.model.fitted_model import FittedModel
from deferlab.model.kept_copies import save_and_keep_earlier
from deferlab.model.own_estimator import OwnEstimator
from deferlab.model.training import fit_model, plan_fit
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.verdicts import why_refused
from deferlab.storage import PathLike

Names = str | Sequence[str]


@dataclass(frozen=True, repr=False, kw_only=True)
class NewModel(FittedModel):
    """A model that was just fitted, and so still has its cohort at hand."""

    examination: Examination

    def save(self, path: PathLike) -> None:
        """Write the model, and beside it the private file of its patients.

        Parameters
        ----------
        path : path
            The model's file. Another model that is there is kept under a new name.

        Raises
        ------
        InputError
            If a step of your own estimator keeps patients. The step is named.
        """
        if earlier := save_and_keep_earlier(self, Path(path).expanduser()):
            warnings.warn(
                f"The model that was there is kept as {earlier}.", stacklevel=2
            )

    def report(self, path: PathLike) -> None:
        """Write the page for a hospital's board.

        Parameters
        ----------
        path : path
            The HTML file to write, which needs no network to be read.
        """
        # A model that is only used need not wait for matplotlib.
        from deferlab.report.assessment.board_page import board_page

        board_page(self.examination, file_name=None).write(Path(path).expanduser())


def default_recipes(*, search: bool) -> list[Recipe]:
    """Give the learners of the preset `paper` if they are to be tuned, and else of
    `quick`.
    """
    config = resolve({"preset": "paper" if search else "quick"})
    return [Recipe.of(config.training(), model) for model in config.models]


def fit(
    table: pd.DataFrame,
    outcome: str,
    *,
    missed: float | None = None,
    false_alarm: float | None = None,
    confidence: float = 0.95,
    by: str | None = None,
    share: float = HELD_BACK,
    positive: Any = (),
    negative: Any = (),
    time: str | None = None,
    horizon: float | None = None,
    competing: Any = (),
    id: str | None = None,
    group: str | None = None,
    drop: Names = (),
    keep: Names = (),
    categorical: Names = (),
    missing: Any = (),
    external: pd.DataFrame | Mapping[str, Any] | None = None,
    search: bool = False,
    estimator: Any = None,
    name: str = "the cohort",
) -> NewModel:
    """Fit a model on past patients, and set cut-offs that keep its errors within
    limits.

    Some patients are held back from training, and set the cut-offs. The same settings
    give the same model as the command `deferlab fit` does, in any order of rows.

    Parameters
    ----------
    table : DataFrame
        A row for each patient. Every column that has no other role is a feature.
    outcome : str
        The column of outcomes.
    missed, false_alarm : float, default=None
        The largest share of positives that may be cleared, and of negatives that may be
        flagged. With neither, the model only gives probabilities.
    confidence : float, default=0.95
        The probability, over cohorts like this one, that both limits hold for new
        patients.
    by : str, default=None
        A column in whose every level the limits must hold.
    share : float, default=0.33
        The share of the patients to hold back.
    positive, negative : label or list of labels, default=()
        The outcome's labels. 0/1, yes/no and true/false need neither.
    time : str, default=None
        The column of times, for an outcome with censoring. `outcome` then says how
        follow-up ended: its positive labels are the event, and its negative ones are
        censored.
    horizon : float, default=None
        With `time`, the time by which the event counts.
    competing : label or list of labels, default=()
        With `time`, the labels of competing events.
    id : str, default=None
        The column that names each row.
    group : str, default=None
        The column that joins one patient's rows.
    drop : str or list of str, default=()
        Columns that are not features.
    keep : str or list of str, default=()
        Features that look like an ID, a date or a leak of the outcome, but are sound.
    categorical : str or list of str, default=()
        Columns whose numbers are codes.
    missing : list or dict, default=()
        Codes for a missing value, in all columns or as in `{"chol": 0}`.
    external : DataFrame or dict, default=None
        Patients who test the rule: a second table, or rows chosen as in
        `{"site": "west"}`.
    search : bool, default=False
        Whether to tune each learner as the paper does, which takes minutes.
    estimator : classifier or pipeline, default=None
        Takes the place of the ensemble. A copy is fitted on a data frame of the
        features, so it must do its own encoding.
    name : str, default="the cohort"
        What the page calls these patients.

    Returns
    -------
    NewModel
        It has `predict(patients)` and the rest of what `load_model` gives, and also
        `save(path)` and `report(path)`.

    Raises
    ------
    InputError
        Before any training, for a fault in the table, for too few patients of an
        outcome, for repeated patients without `group`, and for a suspect feature.

    Examples
    --------
    >>> import numpy as np
    >>> died = np.arange(900) % 4 == 0
    >>> marker = np.random.default_rng(0).normal(size=900) + 2 * died
    >>> table = pd.DataFrame({"marker": marker, "died": died})
    >>> model = fit(table, outcome="died", missed=0.10, false_alarm=0.25)
    >>> model.predict(pd.DataFrame({"marker": [-1.0, 3.0]}))["decision"].tolist()
    ['clear', 'flag']
    """
    if search and estimator is not None:
        raise InputError(
            "search tunes deferlab's own learners: give it or estimator, not both"
        )
    source = _as_table(table, "the data frame")
    second = None
    if isinstance(external, pd.DataFrame):
        second = _as_table(external, "the external data frame")
    declared = table.select_dtypes("category").columns.map(str)
    keys = {
        "name": name,
        "file": source.source,
        **outcome_keys(
            outcome, time=time, horizon=horizon, competing=_as_list(competing)
        ),
        "positive": _as_list(positive),
        "negative": _as_list(negative),
        "id": id,
        "group": group,
        "drop": _as_list(drop),
        "keep": _as_list(keep),
        "categorical": [*_as_list(categorical), *declared],
        "missing": _missing_codes(missing),
        "external": second.source if second else _chosen_rows(external),
        "limits": limits_of(
            missed, false_alarm, confidence=confidence, share=share, by=by
        ),
    }
    cohort = CohortData.of(source, cohort_entry(keys), second)
    own = None
    if estimator is not None:
        own = OwnEstimator.of(
            estimator, feature_schema(cohort.dataset, cohort.entry), source
        )
    recipes = default_recipes(search=search)
    division = plan_fit(cohort, recipes)
    model = fit_model(cohort, recipes, estimator=own)
    examination = Examination(model, cohort, division)
    refusals = (
        [why_refused(model.cutoffs.provenance.broken_limits)]
        if model.cutoffs and model.cutoffs.is_broken
        else []
    )
    for warning in [*examination.warnings, *refusals]:
        warnings.warn(warning, stacklevel=2)
    values = {field.name: getattr(model, field.name) for field in fields(model)}
    return NewModel(**values, examination=examination)


def outcome_keys(
    outcome: str, *, time: str | None, horizon: float | None, competing: Sequence[Any]
) -> dict[str, Any]:
    """Give the keys of a cohort's entry that define its outcome."""
    if time is None and horizon is None and not competing:
        return {"outcome": outcome}
    if time is None or horizon is None:
        raise InputError(
            "`time` and `horizon` are needed together, and `competing` needs both"
        )
    return {
        "event": outcome,
        "time": time,
        "horizon": [float(horizon)],
        "competing": competing,
    }


def limits_of(
    missed: float | None,
    false_alarm: float | None,
    *,
    confidence: float,
    share: float,
    by: str | None,
) -> dict[str, Any] | None:
    """Give a cohort's key `limits`, or None if no limit was asked for."""
    if missed is None and false_alarm is None and by is None:
        return None
    Request.checked(missed=missed, false_alarm=false_alarm, confidence=confidence)
    return {
        "missed": missed and float(missed),
        "false_alarm": false_alarm and float(false_alarm),
        "confidence": float(confidence),
        "share": share,
        "by": by,
    }


def _as_table(frame: pd.DataFrame, source: str) -> Table:
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InputError("give the patients as a DataFrame with rows and named columns")
    check_size(source, len(frame), MAX_ROWS)
    return from_frame(source, frame)


def _as_list(values: Any) -> list[Any]:
    """Give one value or several as a list of plain values, which NumPy's are not."""
    several = values if pd.api.types.is_list_like(values) else [values]
    return [value.item() if hasattr(value, "item") else value for value in several]


def _missing_codes(missing: Any) -> Any:
    if isinstance(missing, Mapping):
        return {column: _as_list(codes) for column, codes in missing.items()}
    return _as_list(missing)


def _chosen_rows(external: Any) -> dict[str, Any] | None:
    if external is None:
        return None
    if isinstance(external, Mapping) and external.keys() == {"column", "values"}:
        return {"column": external["column"], "values": _as_list(external["values"])}
    if not isinstance(external, Mapping) or len(external) != 1:
        raise InputError(
            "external must be a DataFrame, or one column with its values, as in "
            "{'site': 'west'}"
        )
    ((column, values),) = external.items()
    return {"column": column, "values": _as_list(values)}
