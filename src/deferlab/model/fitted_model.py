"""A cohort's fitted ensemble, which scores new patients and may hold its own cut-offs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from warnings import warn

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from deferlab import checks
from deferlab.checks import Floats, Integers
from deferlab.data.feature_schema import Feature, read_features
from deferlab.errors import InputError
from deferlab.files.reading import from_frame
from deferlab.files.table import Table
from deferlab.model.arrays import ArrayClassifier
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows, short_digest
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.origin import Origin
from deferlab.triage import lists
from deferlab.triage.promise import promise


class Headcount(NamedTuple):
    """A patient with rows of both outcomes is among both the positives and the negatives."""

    patients: int
    positives: int
    negatives: int

    @classmethod
    def of(cls, label: Integers, groups: Integers | None) -> Self:
        patient = checks.groups(groups, len(label))
        kinds = label >= 0, label == 1, label == 0
        return cls(*(len(np.unique(patient[rows])) for rows in kinds))


@dataclass(frozen=True)
class FittedModel:
    name: str
    tau: float
    schema: Sequence[Feature]
    # For each learner, its arrays, or else a calibrated scikit-learn classifier.
    classifiers: Mapping[str, Any] = field(repr=False)
    cutoffs: Cutoffs | None = None
    id: str | None = None
    # A model of format version 1 has none of the rest.
    run: str | None = None
    id_column: str | None = None
    training_rows: KnownRows | None = field(default=None, repr=False)
    trained_on: Headcount | None = None
    warnings: Sequence[str] = ()
    # The learners that were asked for, and would have stored patients' rows.
    left_out: Sequence[str] = ()

    @property
    def origin(self) -> Origin:
        return Origin("probability", self.name, self.id, self.run)

    def predict(self, patients: pd.DataFrame, cutoffs: Cutoffs | None = None) -> pd.DataFrame:
        """Each patient's `probability`, its `variance` over the learners, and `predicted`.

        With cut-offs, the model's own or those given, it has all the columns that `deferlab
        predict` adds, and what they promise is in its `attrs["promise"]`.
        """
        if not isinstance(patients, pd.DataFrame) or patients.empty:
            raise InputError("give the patients as a DataFrame with rows and named columns")
        table = from_frame("the data frame", patients)
        # Counted from 0, like the rows of every array.
        scored = self.score(replace(table, cells=table.cells.reset_index(drop=True)))
        columns, warnings = lists.scores(scored), list(scored.warnings)
        lines: list[str] = []
        if cutoffs := cutoffs or self.cutoffs:
            lines, doubts = promise(cutoffs, self.origin, scored.scores[lists.TRAINED].sum())
            decided, unseen = lists.decisions(cutoffs, scored.p, table)
            columns |= decided | lists.labels(self.origin, cutoffs, scored)
            warnings += doubts + unseen
        for warning in warnings:
            warn(warning, stacklevel=2)
        listed = pd.DataFrame(columns, patients.index)
        listed.attrs["promise"] = " ".join(lines)
        return listed

    def score(self, table: Table) -> Predictions:
        values, warnings, notes = read_features(table, self.schema)
        by_learner = self.probabilities(values)
        is_trained = np.zeros(len(values), bool)
        if self.training_rows:
            named = self.id_column if self.id_column and table.has(self.id_column) else None
            is_trained = self.training_rows.among(values, table.keys(named) if named else None)
        variance = pd.DataFrame(by_learner).var(axis=1).to_numpy()
        scores = {"variance": variance, lists.NOTE: notes, lists.TRAINED: is_trained}
        fields = {"scores": scores, "name": self.name, "warnings": tuple(warnings)}
        return Predictions.binary(by_learner.mean(axis=1), self.tau, None, **fields)

    def probabilities(self, values: Floats) -> Floats:
        """Rows x learners."""
        with threadpool_limits(1):
            return np.column_stack(
                [classifier.predict_proba(values)[:, 1] for classifier in self.classifiers.values()]
            ).astype(float)


def model_id(model: FittedModel, others: Sequence[Floats] = ()) -> str:
    """A digest of all that the model predicts with. `others` stand for any objects."""
    features = [(f.name, f.missing, list(map(Table.key, f.levels or ()))) for f in model.schema]
    stored = [each for each in model.classifiers.values() if isinstance(each, ArrayClassifier)]
    described = json.dumps([model.tau, features, [each.kind for each in stored]]).encode()
    arrays = [fold[name] for each in stored for fold in each.folds for name in sorted(fold)]
    return short_digest(described, *arrays, *others)
